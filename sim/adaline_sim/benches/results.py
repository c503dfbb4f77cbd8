"""The folder of results, which may also hold files of the user's own benches.

results.xml lists a checksum of each other file, so a later run replaces only what one wrote.
"""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree import ElementTree

from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files
from adaline_sim.benches.job import Options
from adaline_sim.benches.launch import SIMULATION_LOG, WAVEFORM

JUNIT, COVERAGE = "results.xml", "coverage.json"
_OTHERS = (COVERAGE, SIMULATION_LOG, *WAVEFORM.values())


def check(out: Path, options: Options) -> dict[str, str]:
    """Refuse if a run would replace someone else's file. Returns the checksums of our own."""
    names = (JUNIT, COVERAGE, SIMULATION_LOG, *[WAVEFORM[options.simulator]] * options.waves)
    for name in names:
        check_writable(out / name)
    listed = _properties(out / JUNIT)
    ours = {}
    if {"simulator", "seed"} <= listed.keys():
        found = {name: _checksum(_read(out / name)) for name in _OTHERS if (out / name).is_file()}
        # Version 0.1.0 listed no checksums.
        ours = {
            n: own for n, own in found.items() if listed.get(n) == own or COVERAGE not in listed
        }
        names = names[1:]
    if foreign := [str(out / name) for name in names if (out / name).exists() and name not in ours]:
        raise InputError(
            f"{' and '.join(foreign)} did not come from `adaline verify` as it is, and would be "
            "lost; move it, or choose another folder with --out"
        )
    return ours


def write(
    out: Path,
    options: Options,
    contents: Mapping[str, bytes],
    junit: Callable[[dict[str, str]], str],
) -> tuple[Path, ...]:
    """`junit` makes results.xml, given properties for it to list."""
    checksums = check(out, options) | {name: _checksum(data) for name, data in contents.items()}
    text = junit({"simulator": options.simulator, "seed": str(options.seed), **checksums})
    files = {out / name: data for name, data in {JUNIT: text.encode(), **contents}.items()}
    write_files(files)
    return tuple(files)


def _properties(junit: Path) -> dict[str, str]:
    try:
        listed = ElementTree.parse(junit).iterfind("testsuite/properties/property")
    except (OSError, ElementTree.ParseError):
        return {}
    return {each.get("name", ""): each.get("value", "") for each in listed}


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
