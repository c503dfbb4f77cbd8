"""The options with which `export`, `verify` and `synth` choose a circuit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import TypedDict

from adaline_model.choices import Choices
from adaline_model.combiner.stated import is_stated, stated_filter
from adaline_model.element import Element
from adaline_model.errors import InputError, NoMeaning
from adaline_model.layers.entries import DEFAULT_TAG_BITS, EntryTable
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_model.storage.saved import NO_RECORD
from adaline_model.support.progress import Progress, silent
from adaline_model.tables.loading import Source
from adaline_model.tables.selection import Selection
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.choice import Saved, load_circuit
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.circuits.in_turn import InTurnCircuit
from adaline_sim.circuits.raw import ConvertedFilter, RawCircuit
from adaline_sim.circuits.table import TableCircuit


class BuildOptions(TypedDict, total=False):
    """The fields of `Build`, as a command's keyword arguments."""

    inputs: int | None
    choices: Choices
    entries: int | None
    tag_bits: int | None
    zero_weights: bool
    setting_ports: bool
    constant: bool
    shrink: Source | None
    raw: Source | bool
    converter: Sequence[str]
    selection: Selection


@dataclass(frozen=True, kw_only=True)
class Build:
    """How to build a saved circuit, or an untrained one.

    inputs: Of an untrained element. For an untrained filter, `choices` gives the taps.
    choices: Parameters that replace the saved or the default ones.
    entries, tag_bits: So many copies behind one datapath, and the width of their tags.
    zero_weights: Reset gives the untrained weights, and not the saved ones.
    setting_ports: The settings of the rule are inputs, and are not built in.
    constant: Recognition only, with the weights in the gates.
    shrink: Data on which the cheapest constant weights found must give the same verdicts.
    raw: Behind its encoder, with scales for this data; or if True, for the encoding alone.
    converter: For each column or signal that a converter drives, [NAME=]CODES:STEP[:ZERO].
    selection: How the data of `shrink` and `raw` is read.
    """

    inputs: int | None = None
    choices: Choices = field(default_factory=Choices)
    entries: int | None = None
    tag_bits: int | None = None
    zero_weights: bool = False
    setting_ports: bool = False
    constant: bool = False
    shrink: Source | None = None
    raw: Source | bool = False
    converter: Sequence[str] = ()
    selection: Selection = field(default_factory=Selection)

    def circuit(self, saved: Saved | None = None, progress: Progress = silent) -> Circuit:
        raw_data = None if isinstance(self.raw, bool) else self.raw
        if self.shrink is None and raw_data is None and self.selection != Selection():
            raise InputError("options that say how data is read need --shrink DATA or --raw DATA")
        if saved is None:
            circuit, record = self._untrained(), NO_RECORD
        else:
            loaded = load_circuit(saved)
            circuit, record = self._changed(loaded), loaded.record
        if (self.entries, self.tag_bits) != (None, None):
            circuit = self._with_entries(circuit)
        if self.shrink is not None:
            progress("Looking for the least weights…")
            circuit = circuit.variants.shrunk(
                partial(circuit.task.read, self.shrink, self.selection)
            )
        if self.setting_ports:
            circuit = circuit.variants.with_setting_ports()
        converters = [self.converter] if isinstance(self.converter, str) else self.converter
        if converters and circuit.task.signals and self.raw is False:
            circuit = ConvertedFilter.behind(circuit, converters)
        elif self._is_raw:
            circuit = RawCircuit.around(circuit, raw_data, self.selection, converters)
        return replace(circuit, record=record)

    def given(self) -> dict[str, object]:
        """The options that repeat it, but for those of the `selection`."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        del own["choices"], own["selection"]
        return {"inputs": self.inputs, **self.choices.given(), **own}

    @property
    def _is_constant(self) -> bool:
        return self.constant or self.shrink is not None

    @property
    def _is_raw(self) -> bool:
        return self.raw is not False or bool(self.converter)

    def _with_entries(self, circuit: Circuit) -> Circuit:
        """Every entry starts as `circuit`. One element on ±1 inputs has a quicker core for it."""
        if self.entries is None:
            raise InputError("--tag-bits is for a table, so it needs --entries")
        if circuit.entries > 1:
            raise NoMeaning.of("--entries", circuit.NOUN, "it has its entries already")
        tag_bits = DEFAULT_TAG_BITS if self.tag_bits is None else self.tag_bits
        if isinstance(circuit, ElementCircuit):
            return TableCircuit(EntryTable.of(circuit.element, self.entries, tag_bits))
        return InTurnCircuit(circuit, self.entries, tag_bits)

    def _untrained(self) -> Circuit:
        choices = self.choices
        if self._is_constant:
            raise InputError("--constant needs trained weights; save them with `adaline run --out`")
        if self._is_raw:
            option = "--converter" if self.raw is False else "--raw"
            raise InputError(f"{option} needs a saved circuit; name its folder before {option}")
        if (self.inputs is None) == (choices.taps is None):
            raise InputError("name a saved element, or give --inputs or --taps (one of them)")
        if self.inputs is not None:
            return ElementCircuit(Element.untrained(self.inputs, choices))
        if is_stated(choices):
            return CombinerCircuit(stated_filter(choices))
        return CombinerCircuit(untrained_filter(choices))

    def _changed(self, circuit: Circuit) -> Circuit:
        if self.inputs not in (None, own := circuit.sheet.facts()["inputs"]):
            raise InputError(f"the saved {circuit.NOUN} has {own} inputs; leave out --inputs")
        if self._is_constant:
            circuit = circuit.variants.constant()
        if self.choices.delay and not circuit.STEP:
            raise NoMeaning.of("--delay", circuit.NOUN, "it makes no update that could be late")
        # The weights go first, so that they cannot stand in the way of a narrower width.
        if self.zero_weights:
            circuit = circuit.variants.zeroed()
        return circuit.changed(self.choices)
