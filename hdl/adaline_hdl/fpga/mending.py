"""Ways round faults in nextpnr. Each rewrites Yosys's JSON, and keeps every function."""

import json
from itertools import count


def untied(netlist: str) -> str:
    """For the iCE40: no LUT takes one net at both I1 and I2.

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


def timeable(netlist: str) -> str:
    """For Gowin: every LUT is a LUT4, and every flip-flop has one of its own.

    nextpnr 0.11 times no path through a narrower LUT, nor through the one that it puts before a
    lone flip-flop after placing. It would report a clock rate that the design does not reach.
    """
    parsed = json.loads(netlist)
    for module in parsed["modules"].values():
        cells, unpaired = module["cells"], set()
        nets = (net for named in module["netnames"].values() for net in named["bits"])
        fresh = count(1 + max((net for net in nets if isinstance(net, int)), default=1))
        for lut in (cell for cell in cells.values() if cell["type"].startswith("LUT")):
            rows = 1 << int(lut["type"][3:])
            lut["parameters"]["INIT"] = lut["parameters"]["INIT"][-rows:] * (16 // rows)
            lut["type"] = "LUT4"
            unpaired.add(lut["connections"]["F"][0])
        for name in [name for name, cell in cells.items() if cell["type"].startswith("DFF")]:
            pins = cells[name]["connections"]
            if pins["D"][0] in unpaired:
                unpaired.remove(pins["D"][0])
                continue
            through = {"I0": pins["D"], "F": [next(fresh)]}
            pins["D"] = through["F"]
            cells[f"{name}_through"] = {
                "type": "LUT4",
                "parameters": {"INIT": "10" * 8},
                "port_directions": {"I0": "input", "F": "output"},
                "connections": through,
            }
    return json.dumps(parsed)
