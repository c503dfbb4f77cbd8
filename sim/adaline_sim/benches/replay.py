"""The command line that repeats a run of the benches."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from adaline_sim.benches.job import Options, Rtl
from adaline_sim.benches.port_map import PortNames


def arguments(rtl: Rtl | None, options: Options) -> list[str]:
    """Those after the circuit's options, but for the choice of tests."""
    words: list[str] = []
    if rtl:
        names = _changed(asdict(rtl.names), asdict(PortNames()))
        words += _spelt(
            {
                "rtl": rtl.sources,
                "top": rtl.top,
                "parameter": rtl.parameters,
                "define": rtl.defines,
                "include": rtl.includes,
                "map": rtl.map,
                "prefix": names.pop("prefixes", None),
                **names,
            }
        )
    run = _changed(asdict(options), asdict(Options())) | {"tests": None, "waves": None}
    return [*words, *_spelt(run | {"seed": options.seed})]


def _changed(values: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value != defaults[name]}


def _spelt(options: Mapping[str, object]) -> Iterator[str]:
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={text}" for key, text in value.items()]
        if value is True:
            yield option
        elif value is not None and value is not False:
            for each in value if isinstance(value, list | tuple) else [value]:
                yield from (option, str(each))
