"""`adaline regions`: a network for polygons and half-spaces, checked and drawn from its RTL."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from adaline_hdl.networks.layered import LayeredNetwork
from adaline_model.files import write_file
from adaline_model.limits import whole_number
from adaline_model.networks.exact_numbers import exact, whole_multiples
from adaline_model.networks.fixed_point import FixedPoint, Floats
from adaline_model.networks.layered import Network
from adaline_model.networks.network_file import save_network
from adaline_model.networks.plain_tables import read_points
from adaline_model.networks.regions.layers import network_of
from adaline_model.networks.regions.reading import load_region
from adaline_model.networks.regions.shapes import Region
from adaline_model.networks.regions.window import Window, grid
from adaline_model.networks.saved import FILE_NAMES
from adaline_model.patterns import Flags, Integers
from adaline_model.tables.cells import counted, listed
from adaline_model.tables.loading import Source
from adaline_model.tables.selection import Selection
from adaline_sim.commands.network import network_summary
from adaline_sim.networks.answered import Answered
from adaline_sim.networks.bench import open_recogniser
from adaline_sim.networks.later_files import NetworkData
from adaline_sim.networks.picture import Picture, format_of
from adaline_sim.progress import Progress, silent
from adaline_sim.reports.destination import check_destination
from adaline_sim.scoreboard import Scoreboard

PICTURE_NAME = "region.png"
USUAL_POINTS = 200
# Points drawn from the whole window, where the picture shows only one plane of it.
_OFF_PLANE = 4096
# Past this, it is worth saying why the weights are wide.
_WIDE_WEIGHTS = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class RegionsRun:
    """`verdicts` are the RTL's at the input codes `points`, which begin with the `picture`'s.

    `differing` marks the points at which they are not what exact geometry says.
    """

    region: Region
    network: Network
    fixed_point: FixedPoint
    engine: str
    points: Integers
    verdicts: Integers
    differing: Flags
    picture: Picture
    held_out: Answered | None
    cycles: int
    scoreboard: Scoreboard
    notes: tuple[str, ...]
    written: tuple[Path, ...] = ()

    @property
    def inside(self) -> int:
        return int((self.verdicts > 0).sum())

    @property
    def agrees(self) -> bool:
        return not (self.scoreboard.mismatches or self.differing.any())

    def summary(self) -> dict[str, Any]:
        return {
            **network_summary(self.network),
            "input_bits": self.fixed_point.bits,
            "fraction_bits": self.fixed_point.fraction_bits,
            "hyperplanes": self.network.shape[0],
            "pieces": self.network.shape[1],
            "patterns": len(self.points),
            "inside": self.inside,
            "differs_from_geometry": int(self.differing.sum()),
            "engine": self.engine,
            "cycles": self.cycles,
            **({"test": self.held_out.summary()} if self.held_out else {}),
            **self.scoreboard.summary(),
            "agrees": self.agrees,
            "notes": self.notes,
            "files": [str(path) for path in self.written],
        }


def regions(
    source: Region | Path | str,
    selection: Selection = Selection(),
    *,
    input_bits: int | None = None,
    fraction_bits: int | None = None,
    stages: int | None = None,
    points: int = USUAL_POINTS,
    engine: str | None = None,
    test: Source | None = None,
    picture: Path | str | None = None,
    out: Path | str | None = None,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> RegionsRun:
    """The arguments are the options of `adaline regions`; `selection` is for `test`.

    The picture is always written; the network is saved to `out` only if every check agrees.
    """
    whole_number("--points", points, 2, 1024)
    if out is not None:
        check_destination(Path(out) / FILE_NAMES["network"], source, test)
        picture = picture or Path(out) / PICTURE_NAME
    if picture is not None:
        format_of(picture := Path(picture))
    check_destination(picture, source, test, out)
    check_destination(vcd, source, test, out, picture)
    region = source if isinstance(source, Region) else load_region(source)
    window = Window.around(region)
    asked = None if test is None else read_points(region.dimensions, test, selection)
    farthest = np.abs(asked.x).max() if asked else 0
    point = window.input_format(input_bits, fraction_bits, farthest)
    progress("Covering the region with convex pieces")
    network = network_of(region, point, stages or 0)
    later = None
    if asked:
        later = NetworkData.quantised(asked, point)
        moved = _moved(region, asked.x, later, point)
        later = replace(later, notes=(*asked.encoding.describe(), *later.notes, *moved))

    axes, codes = grid(point, window.padded, points)
    drawn = len(codes)
    if region.dimensions > 2:
        codes = _with_depth(region, window, point, codes)
    with open_recogniser(
        LayeredNetwork(network), network, engine, patterns=len(codes), vcd=vcd, progress=progress
    ) as bench:
        verdicts = bench.recognise(codes).verdicts[:, 0]
        held_out = later.answered(bench.recognise(later.x, later.rows)) if later else None
    x, y = map(point.values, axes)
    result = RegionsRun(
        region=region,
        network=network,
        fixed_point=point,
        engine=bench.engine.name,
        points=codes,
        verdicts=verdicts,
        differing=verdicts != np.where(region.contains(codes, point.one), 1, -1),
        picture=Picture(x, y, verdicts[:drawn].reshape(len(y), len(x))),
        held_out=held_out,
        cycles=bench.engine.cycle,
        scoreboard=bench.scoreboard,
        notes=(*_notes(window, point, network), *filter(None, [bench.engine.advice])),
    )
    written = [save_network(network, out)] if out is not None and result.agrees else []
    if picture is not None:
        wrong = point.values(codes[:drawn][result.differing[:drawn]])
        write_file(picture, result.picture.image(format_of(picture), _title(result), wrong))
        written.append(picture)
    return replace(result, written=tuple(written))


def _with_depth(region: Region, window: Window, point: FixedPoint, plane: Integers) -> Integers:
    """The `plane`, moved into the region if it misses it, and then points from the whole window."""
    low, high = window.padded
    draws = np.random.default_rng(0).uniform(low, high, (_OFF_PLANE, region.dimensions))
    anywhere = point.quantise(draws)[0]
    codes = np.vstack([plane, anywhere])
    inside = region.contains(codes, point.one)
    codes[: len(plane), 2:] = codes[inside.argmax(), 2:]
    return codes


def _moved(region: Region, values: Floats, data: NetworkData, point: FixedPoint) -> list[str]:
    """Name the rows whose codes are not on the same side of the boundary as the points written."""
    written = [exact(value, data.name) for value in values.ravel().tolist()]
    one, *scaled = whole_multiples([Fraction(1), *written])
    inside = region.contains(np.array(scaled, object).reshape(values.shape), one)
    rows = data.rows[inside != region.contains(data.x, point.one)].tolist()
    return [
        f"Rounding or clamping takes {counted(len(rows), 'row')} ({listed(rows)}) across the "
        "boundary, and so changes the answer."
    ] * bool(rows)


def _title(result: RegionsRun) -> str:
    picture, others = result.picture, result.fixed_point.values(result.points[0, 2:])
    plane = ", ".join(f"x{axis} = {value:g}" for axis, value in enumerate(others[:4], 3))
    return (
        f"The RTL's verdicts at {len(picture.x)} × {len(picture.y)} points; layers of "
        f"{', '.join(map(str, result.network.shape))} elements"
    ) + (f"\nin the plane {plane}{', …' * (len(others) > 4)}" if plane else "")


def _notes(window: Window, point: FixedPoint, network: Network) -> list[str]:
    notes = [f"The inequalities of {name} appear to leave no point." for name in window.empty]
    if point.quantise([window.low, window.high])[1].any():
        notes.append(
            "Some corners lie outside the range of the inputs; raise --input-bits or lower "
            "--fraction-bits to reach them."
        )
    if min(window.spans.min(), window.detail) * point.one < 16:
        notes.append(
            "The region, or a part or hole of it, is at most a few codes across; give more "
            "fraction bits, or move it to the origin and scale it."
        )
    if network.weight_bits > _WIDE_WEIGHTS:
        notes.append(
            f"Exact weights for these coordinates take {network.weight_bits} bits; coordinates "
            "with fewer digits would give smaller hardware."
        )
    return notes
