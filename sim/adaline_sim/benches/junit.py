"""Outcomes as JUnit XML, which CI services read."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from xml.etree import ElementTree

from adaline_hdl.export.markdown import visible
from adaline_sim.benches.job import Outcome

# XML has no way to hold most control characters, which a design's messages may.
_legal = partial(visible, keep="\n")


def junit_xml(
    suite: str,
    outcomes: Sequence[Outcome],
    properties: Mapping[str, object],
    replay: Callable[[str], str],
) -> str:
    """`replay` gives the command that repeats a test."""
    statuses = [outcome.status for outcome in outcomes]
    totals = {
        "tests": str(len(outcomes)),
        "failures": str(statuses.count("failed")),
        "errors": "0",
        "time": f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    skipped = str(statuses.count("skipped"))
    parent = ElementTree.SubElement(root, "testsuite", totals, name=suite, skipped=skipped)
    listed = ElementTree.SubElement(parent, "properties")
    for name, value in properties.items():
        ElementTree.SubElement(listed, "property", name=name, value=str(value))
    for outcome in outcomes:
        time, message = f"{outcome.seconds:.3f}", _legal(outcome.message)
        case = ElementTree.SubElement(
            parent, "testcase", classname=suite, name=outcome.name, time=time
        )
        if outcome.status == "failed":
            failure = ElementTree.SubElement(case, "failure", message=message.partition("\n")[0])
            failure.text = f"{message}\nReplay: {_legal(replay(outcome.name))}"
        elif outcome.status == "skipped":
            ElementTree.SubElement(case, "skipped", message=message)
        elif message:
            ElementTree.SubElement(case, "system-out").text = message
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"
