"""A way round a fault in nextpnr's iCE40 router."""

import json


def untied(netlist: bytes) -> str:
    """Yosys's JSON, with no LUT that takes one net at both I1 and I2. Every function is kept.

    Yosys leaves such a LUT where both operands of an adder share a bit, and nextpnr can then
    route for ever, ripping up each of the two connections for the other.
    """
    parsed = json.loads(netlist)
    cells = (cell for module in parsed["modules"].values() for cell in module["cells"].values())
    for lut in (cell for cell in cells if cell["type"] == "SB_LUT4"):
        pins = lut["connections"]
        if pins["I1"] == pins["I2"] and isinstance(pins["I1"][0], int):
            table = int(lut["parameters"]["LUT_INIT"], 2)
            # Each row takes the value of the row in which I1 equals its I2.
            rows = (row & ~2 | row >> 1 & 2 for row in reversed(range(16)))
            lut["parameters"]["LUT_INIT"] = "".join(str(table >> row & 1) for row in rows)
            pins["I1"] = ["0"]
    return json.dumps(parsed)
