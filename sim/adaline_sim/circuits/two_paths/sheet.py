"""What the datasheet says of two paths."""

from adaline_model.combiner.combiner import Combiner


def figures(combiner: Combiner) -> dict[str, object]:
    if combiner.geometry.paths == 1:
        return {}
    settings = combiner.settings
    return {
        "Paths": 2,
        "Probation, in samples": settings.probation,
        "Smoothing s": settings.smoothing,
        "Clearance c": settings.clearance,
        "Follows the background": "yes" if settings.follows else "no",
    }


def sections(combiner: Combiner) -> dict[str, str]:
    if combiner.geometry.paths == 1:
        return {}
    settings, shown = combiner.settings, "`output`, `error` and `verdict` are the foreground's"
    ahead = {
        "L(background) < L(foreground) < L(desired) / 2^c": settings.clearance,
        "2 · L(background) < L(foreground)": settings.follows,
    }
    if conditions := [condition for condition, is_on in ahead.items() if is_on]:
        shown += f", but the background's while {', or '.join(conditions)}"
    late = " Each copy is made with its sample's late update." if combiner.geometry.delay else ""
    return {
        "Two paths": 'The filter under "Operation" is the *background*, and `delta` is its step. '
        "The *foreground* and a *candidate* are copies of its coefficients wᵢ >> (W − C), which "
        f"stand still. {shown}. With each sample that trains:\n\n"
        "```text\n"
        "if L(background) > 4 · L(foreground):\n"
        "    after its update, the background's coefficients ← the foreground's\n"
        "    every L ← 0, and a new probation begins with the next sample\n"
        "else:\n"
        "    L ← L − (L >> s) + |e|, for either path; L(desired) takes |desired|\n"
        f"    in the first of {settings.probation:,} samples: candidate ← background, before its "
        "update\n"
        "    after the last: foreground ← candidate, if 2 · Σ|e| is under the foreground's Σ|e|\n"
        "```\n\n"
        "A sample with `train` at 0 changes none of this. A read gives the foreground's "
        "coefficient, above the background's lower bits. A write or a reset reaches both paths, "
        "makes every L 0, and begins a new probation." + late
    }
