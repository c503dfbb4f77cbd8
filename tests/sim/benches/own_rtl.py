"""The independent implementation in examples/own_rtl, and faults to plant in it."""

import shutil

from tests.support import ROOT

FILES = ("serial_adaline.v", "serial_step.v")
PORTS = [
    *("--clock", "aclk", "--reset", "aresetn", "--reset-low"),
    *("--prefix", "s_axis=pattern", "--prefix", "m_axis=result"),
    *("--prefix", "s_axis_weight=access", "--prefix", "m_axis_weight=reply"),
]

# Each replaces one piece of text.
FAULTS = {
    "a wrapping weight": ("<= clamped[", "<= moved["),
    "≥ at the dead-zone edge": ("verdict = sum > band", "verdict = sum >= band"),
    "a floor in place of the rounding": ("margin + HALF", "margin"),
    "a result dropped under back-pressure": ("ANSWER: if (result_tready)", "ANSWER:"),
    "≥ at the edge of training": ("margin > DEAD_ZONE", "margin >= DEAD_ZONE"),
    "≤ at the lower edge": ("sum < -band", "sum <= -band"),
    "a dead zone for new patterns": ("BY_SIGN && !train", "1'b0"),
    "a symmetric lower limit": ("LOWEST = -HIGHEST - 1", "LOWEST = -HIGHEST"),
    "recognition that trains": ("train ? step : 64'sd0", "step"),
    "a weight that outlives reset": ("cleared <= INPUTS", "cleared < INPUTS"),
    "a result that outlives reset": (
        "state <= TAKE;\n            beat",
        "if (state !== ANSWER) state <= TAKE;\n            beat",
    ),
    "a valid that waits for ready": ("= state == ANSWER;", "= state == ANSWER && result_tready;"),
    "a repeated reply": (
        "default: if (reply_tready)",
        "default: if (reply_tready && pattern_tdata[0])",
    ),
    "a hang": ("if (index == INPUTS) state <= DECIDE;", ""),
    "a loop with no delay": ("DECIDE: begin", "DECIDE: begin while (state == DECIDE) cleared = 0;"),
    "an early end": ("DECIDE: begin", "DECIDE: begin $finish;"),
    "an end before the start": ("reg label", "initial $finish;\nreg label"),
    "a failed assertion": (
        "REPLY;\n            end",
        "REPLY; assert (wanted < 5);\n            end",
    ),
    "a fatal error": ("DECIDE: begin", 'DECIDE: begin $fatal(1, "no");'),
    "an update that outlives reset": ("if (!aresetn)", "if (!aresetn && state !== ADAPT)"),
    "an X": ("result_tuser <= beat != BEATS - 1", "result_tuser <= 1'bx"),
}


def own_rtl(folder, fault=None):
    """Copy it into `folder`, with a `fault` if one is named, and return verify's arguments."""
    paths = [folder / name for name in FILES]
    for path in paths:
        shutil.copy(ROOT / "examples" / "own_rtl" / path.name, path)
    if fault:
        right, wrong = FAULTS[fault]
        assert sum(path.read_text().count(right) for path in paths) == 1
        for path in paths:
            path.write_text(path.read_text().replace(right, wrong))
    return [*(word for path in paths for word in ("--rtl", path)), *PORTS]
