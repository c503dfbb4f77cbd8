"""What the datasheet says of a threshold element."""

from collections.abc import Iterator

from adaline_hdl.export.markdown import escaped, table
from adaline_model.element import Element
from adaline_model.limits import MAX_SHIFT
from adaline_model.networks.entries import LikeElements
from adaline_model.parameters import Geometry, Rule, weight_range
from adaline_model.tables.encoding import ColumnKind, Encoding
from adaline_model.wording import counted

MEANINGS = {
    "i.x": "Inputs, the first in the lowest bit; 1 is +1 and 0 is −1",
    "i.label": "The class t: 1 is +1 and 0 is −1",
    "i.train": "1 to train, 0 to recognise only",
    "i.last": "High on a pattern's last beat; ignored if a pattern is one beat",
    "i.settings.rule": ", ".join(f"{rule.code} `{rule}`" for rule in Rule),
    "i.settings.dead_zone": "d",
    "i.settings.target": "T, which must be above d",
    "i.settings.shift": f"k, up to {MAX_SHIFT}",
    "o.sum": "S = Σ wᵢxᵢ, with x₀ = +1, from before the pattern's own update",
    "o.verdict": "+1 if S > d, −1 if S < −d, otherwise 0 (unidentified). Where the table above "
    "says so, d counts only in training",
    "o.delta": "The step δ, even if a weight stops short of it; 0 for recognition",
    "o.misframed": "`tlast` came early or late; the other fields are 0 and no weight has changed",
    "access.value": "The new weight",
    "access.index": "0 for w₀, i for wᵢ; past the last weight, the reply is 0 and nothing changes",
    "access.write": "1 to write, 0 to read",
    "reply.value": "The weight as it was before the access; writes are answered too",
}

_STEPS = {
    Rule.LMS: "q",
    Rule.GATED: "max(1, q) if m ≤ d, else 0",
    Rule.INCREMENT: "1 if m ≤ d, else 0",
}


def title(geometry: Geometry) -> str:
    terms = counted(geometry.inputs, "input") + " and their products" * geometry.quadratic
    return f"A learning threshold element (ADALINE) of {terms}."


def figures(element: Element, *, setting_ports: bool) -> dict[str, object]:
    geometry, settings = element.geometry, element.settings
    source = " (to drive on cfg_*)" * setting_ports
    return {
        "Inputs": geometry.inputs,
        "Weights": f"{geometry.weight_count} of {geometry.weight_bits} bits, in "
        + ("block RAM" if geometry.folded else "registers"),
        "Weights after reset": "as saved" if any(element.weights) else "zero",
        "Lanes": geometry.lanes,
        "Stages": geometry.stages,
        **({"Delay D": geometry.delay} if geometry.delay else {}),
        f"Rule{source}": settings.rule,
        f"Dead zone d{source}": settings.dead_zone,
        "Verdict of a pattern that is only recognised": "the sign of its sum"
        if geometry.answers_by_sign
        else "as in training",
        f"Target T{source}": settings.target,
        f"Shift k{source}": settings.shift,
    }


def core_words(element: Element) -> str:
    geometry, settings = element.geometry, element.settings
    shape = [
        f"{geometry.weight_count:,} weights of {geometry.weight_bits} bits",
        *["quadratic"] * geometry.quadratic,
        counted(geometry.lanes, "lane"),
        *[counted(geometry.stages, "stage")] * bool(geometry.stages),
        *[f"delay {geometry.delay}"] * bool(geometry.delay),
    ]
    return (
        f"{', '.join(shape)}; rule {settings.rule}, dead zone {settings.dead_zone:,}, "
        f"target {settings.target:,}, shift {settings.shift}."
    )


def figures_of_many(like: LikeElements) -> dict[str, object]:
    """Of each element, where they are the entries of one table."""
    return figures(like.element(0), setting_ports=False) | {
        "Weights": f"{like.geometry.weight_count} of {like.geometry.weight_bits} bits in each "
        "element, in block RAM",
        "Weights after reset": "as saved" if any(map(any, like.weights)) else "zero",
    }


def input_order(geometry: Geometry) -> str:
    bits = geometry.beat_bits
    return (
        f"Input xᵢ is bit (i − 1) mod {bits} of `s_axis_tdata`, in beat ⌊(i − 1) / {bits}⌋ of "
        f"beats 0 to {geometry.beats - 1}. Bits past the last input are ignored. A pattern "
        "always ends at `s_axis_tlast`, however many beats came before."
        if geometry.beats > 1
        else "Input xᵢ is bit i − 1 of `s_axis_tdata`."
    )


def inputs_section(element: Element) -> str:
    """Which column drives which bit."""
    geometry, encoding = element.geometry, element.encoding
    bits, paragraphs = geometry.beat_bits, [input_order(geometry)]
    if geometry.quadratic and geometry.inputs > 1:
        paragraphs.append(
            f"The weights from index {geometry.inputs + 1} on belong to the products, in the order "
            "x₁x₂, x₁x₃, …, x₂x₃, …"
        )
    if encoding:
        negative, positive = map(escaped, encoding.class_names[:2])
        rows = (
            [index + 1, index // bits, index % bits, *meaning, element.weights[index + 1]]
            for index, meaning in enumerate(_drivers(encoding))
        )
        paragraphs += [
            f"The label is the column {escaped(encoding.label_name)}: +1 stands for {positive}, "
            f"and −1 for {negative}.",
            table(["i", "Beat", "Bit", "Column", "The bit is 1 for", "wᵢ"], rows),
            f"The threshold weight w₀ is {element.weights[0]}. These are the weights after reset.",
        ]
    return "\n\n".join(paragraphs)


def _drivers(encoding: Encoding) -> Iterator[tuple[str, str]]:
    for column in encoding.columns:
        for name in column.input_names:
            test = name.removeprefix(column.name).replace(" >= ", "≥ ", bool(column.cuts))
            when = "1, yes or true" if column.kind is ColumnKind.BIT else test.removeprefix(" = ")
            yield escaped(column.name), escaped(when)


def operation(element: Element, *, setting_ports: bool) -> str:
    low, high = weight_range(element.geometry.weight_bits)
    rules = list(Rule) if setting_ports else [element.settings.rule]
    read_last = "`s_axis_tuser` and the `cfg_` ports are" if setting_ports else "`s_axis_tuser` is"
    paragraphs = [
        "Each pattern on `s_axis` gives one result on `m_axis`, and each access on `s_axis_weight` "
        f"gives one reply on `m_axis_weight`. {read_last} read with a pattern's last beat.",
        "Patterns and accesses take effect in the order accepted. A pattern counts from its first "
        "beat, and goes before an access accepted in the same clock. If you need no access, tie "
        "`s_axis_weight_tvalid` low.",
        f"Training moves each weight by δ·t·xᵢ, and stops it at {low} and {high}. With the margin "
        "m = t·S and `q = (T - m + (2**k >> 1)) >> k`, where `>>` rounds down:",
        table(["Rule", "δ"], ([f"`{rule}`", _STEPS[rule]] for rule in rules)),
    ]
    if delay := element.geometry.delay:
        paragraphs.append(
            f"A pattern sees all updates but those of the {counted(delay, 'pattern')} before it, "
            "whether they trained or not, and however many clocks lay between. An access first "
            "makes the updates that are waiting: read a weight to finish training."
        )
    return "\n\n".join(paragraphs)
