"""What the terminal and the datasheet say of several lines, complex samples and symbols."""

from collections.abc import Iterator
from itertools import product

from adaline_hdl.export import markdown
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.constellations import AXIS_SLOPE, AXIS_SLOPE_POINT
from adaline_model.combiner.parameters import GAP_POINT, CombinerGeometry
from adaline_model.support.wording import counted

_PARTS = ("I", "Q")
_LISTED_WEIGHTS = 8


def meanings(geometry: CombinerGeometry) -> dict[str, str]:
    """Those of the fields that differ from a plain filter's."""
    said: dict[str, str] = {}
    if geometry.tapped and geometry.beat_inputs > 1:
        said |= {f"i.x.{at}": _capital(name) for at, name in enumerate(input_names(geometry))}
    if geometry.terms > geometry.inputs and geometry.tapped:
        said["access.index"] = 'The weight, as "Weights" below orders them'
    if geometry.slicer:
        said["i.by_verdict"] = "In training, 1 takes the symbol of V as the desired response"
        said["o.verdict"] = 'V: the nearest symbol, as "Symbols" below gives it'
    if geometry.blind:
        said["i.by_modulus"] = "In training, 1 adapts blind, whatever `by_verdict` is"
        said["o.error"] = "e: the desired response less y; or, blind, y times its gap"
    return said


def with_parts(geometry: CombinerGeometry, said: dict[str, str]) -> dict[str, str]:
    """Says which member of a complex field is which."""
    fields = ("i.desired", "o.output", "o.error", "o.verdict", "o.delta")
    return said | {
        f"{field}.{at}": f"{said[field]}. Its {part} part"
        for field, (at, part) in product(fields, enumerate(_PARTS))
        if geometry.complex_samples
    }


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def input_names(geometry: CombinerGeometry) -> list[str]:
    """What each input of a filter's pattern is."""
    count, names = geometry.samples_per_symbol, []
    for sample, reference, part in product(
        range(count), range(geometry.references), _PARTS[: geometry.parts]
    ):
        name = f"reference {reference + 1}" if geometry.references > 1 else "the input"
        if count > 1:
            name += f", sample {sample + 1} of {count}" + ("" if sample else " (the oldest)")
        names.append(f"{part} of {name}" if geometry.complex_samples else name)
    return names


def patterns(geometry: CombinerGeometry, count: int) -> str:
    """So many patterns of a filter, each of which is one sample unless it is a whole symbol's."""
    return counted(count, "symbol" if geometry.samples_per_symbol > 1 else "sample")


def fewer_lanes(geometry: CombinerGeometry, share: float) -> int:
    """A complex weight takes two."""
    return max(1, int(geometry.lanes * share / 2) // geometry.parts) * geometry.parts


def size(geometry: CombinerGeometry) -> str:
    """As in "7 complex taps and 2 feedback taps"."""
    said = counted(geometry.inputs, "complex tap" if geometry.complex_samples else "tap")
    if geometry.samples_per_symbol > 1:
        said += f" at {geometry.samples_per_symbol} samples a symbol"
    powers = "the powers " + ", ".join(map(str, geometry.powers))
    lines = {f"{geometry.references} references": geometry.references, powers: len(geometry.powers)}
    if several := [name for name, count in lines.items() if count > 1]:
        said += f" for each of {' and '.join(several)}"
    if geometry.feedback_taps:
        said += f", and {counted(geometry.feedback_taps, 'feedback tap')}"
    return said


def noun(geometry: CombinerGeometry, otherwise: str) -> str:
    return f"{geometry.constellation} equaliser" if geometry.slicer else otherwise


def figures(combiner: Combiner) -> dict[str, object]:
    """Those that a plain filter lacks."""
    geometry, modulus = combiner.geometry, combiner.settings.modulus
    used: dict[str, object] = {
        "Samples": geometry.complex_samples and "complex",
        "References": geometry.references > 1 and geometry.references,
        "Powers": geometry.powers != (1,) and ", ".join(map(str, geometry.powers)),
        "Samples a symbol": geometry.samples_per_symbol > 1 and geometry.samples_per_symbol,
        "Feedback taps": geometry.feedback_taps,
        "Constellation": geometry.constellation,
        "Modulus": modulus,
    }
    return {name: value for name, value in used.items() if value}


def terms(geometry: CombinerGeometry, *, learns: bool = True) -> Iterator[str]:
    """Sentences on what the weights multiply, beyond the last samples."""
    if geometry.powers != (1,):
        point = f"2^{geometry.input_point}"
        yield (
            f"A sample's power 1 is x itself. With s = round(|x|² / {point}), each further odd "
            f"power is round(the one before · s / {point}). Both are clamped to B bits."
        )
    if geometry.feedback_taps:
        down = geometry.output_bits - geometry.input_bits
        scaled = f", over 2^{down} and rounded down" if down > 0 else f", times 2^{-down}"
        taught = "`desired` where its pattern trained towards it, and else " if learns else ""
        yield (
            f"The {counted(geometry.feedback_taps, 'feedback tap')} weigh the symbols before this "
            f"one{scaled if down else ''}. Each is {taught}the symbol of its own V."
        )
    if geometry.complex_samples:
        yield "Values are complex, and each part is rounded and clamped by itself."


def blind_error(combiner: Combiner) -> str:
    """Lines for the block of equations."""
    bits = combiner.settings.modulus.bit_length()
    return (
        f"     or with by_modulus, round(y · gap / 2^{GAP_POINT}), where\n"
        f"     gap = floor(max(modulus − |y|², −2^{bits}) · 2^{GAP_POINT - bits})\n"
    )


def blindness(geometry: CombinerGeometry) -> str:
    """How to drive it blind, and what that leaves open."""
    said = "To adapt blind, hold `train` and `by_modulus` at 1; `desired` is then not read. "
    said += "From weights that are all zero it never learns. "
    if not geometry.complex_samples:
        return said + (
            "**A blind result may have either sign, and any delay that its taps allow.** Settle "
            "both with known symbols, or code the data differentially."
        )
    said += (
        "**A blind result has no known phase, and any delay that its taps allow.** The rule sees "
        "only |y|, so the output may be turned by any angle, and V means nothing until that is "
        "taken out. "
    )
    if slicer := geometry.slicer:
        turn = 45 if slicer.is_ring else 90 if slicer.is_complex else 180
        said += (
            "Adapting to verdicts afterwards can pull a small angle in, but never tells turns of "
            f"{turn}° apart. "
        )
    return said + "Settle that with known symbols, or code the data differentially."


def sections(combiner: Combiner) -> dict[str, str]:
    geometry, said = combiner.geometry, {}
    if geometry.slicer:
        said["Symbols"] = _symbols(combiner)
    if geometry.tapped and geometry.terms > geometry.inputs:
        said["Weights"] = _weights(geometry)
    return said


def _symbols(combiner: Combiner) -> str:
    slicer, target = combiner.geometry.slicer, combiner.settings.target
    assert slicer
    if slicer.is_ring:
        rule = (
            f"The symbols lie on a ring of radius T = {target}. A part of V has the sign of that "
            f"part of y, and is positive at 0. Its size is 2 if {1 << AXIS_SLOPE_POINT} · |the "
            f"other part| < {AXIS_SLOPE} · |this part|, 0 if the reverse holds, and else 1."
        )
    else:
        rule = (
            f"With T = {target}, V is 2 · floor(y / 2T) + 1, held within "
            f"±{slicer.highest_verdict}, and its symbol is V · T."
        )
        if combiner.geometry.complex_samples:
            rule += " So it is in each part." if slicer.is_complex else " On Q both are 0."
    verdicts = sorted({on_i for on_i, _ in slicer.verdicts})
    codes = slicer.symbols(verdicts, target).tolist()
    values = (f"{value:.6g}" for value in combiner.output_scale.values(codes))
    table = markdown.table(("V", "Code", "Stands for"), zip(verdicts, codes, values, strict=True))
    return f"{rule} Mapping V to bits is left to you.\n\n{table}"


def weight_names(geometry: CombinerGeometry) -> list[str]:
    references = [f", reference {at + 1}" for at in range(geometry.references)]
    powers = [f", power {power}" for power in geometry.powers]
    lines = product(*(each if len(each) > 1 else [""] for each in (references, powers)))
    names = [f"tap {tap}{''.join(line)}" for tap, line in product(range(geometry.inputs), lines)]
    names += [f"feedback tap {tap + 1}" for tap in range(geometry.feedback_taps)]
    parts = [f", {part}" for part in _PARTS] if geometry.complex_samples else [""]
    return [name + part for name, part in product(names, parts)]


def _weights(geometry: CombinerGeometry) -> str:
    names = list(enumerate(weight_names(geometry)))
    shown = {*range(min(_LISTED_WEIGHTS, geometry.terms)), geometry.terms - 1}
    shown |= {geometry.forward_terms - 1, geometry.forward_terms}
    return (
        f"There are {geometry.terms:,}, in the order that these show. Tap 0 has the newest sample."
        "\n\n" + markdown.table(("Index", "Weight of"), (row for row in names if row[0] in shown))
    )
