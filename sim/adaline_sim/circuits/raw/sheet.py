"""What the terminal and the datasheet say of a circuit behind its encoder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from adaline_hdl.export.markdown import escaped, table
from adaline_model.raw import c_header
from adaline_model.raw.c_header import SUFFIX
from adaline_model.raw.fields import Field
from adaline_model.raw.scales import decimals_of_cuts
from adaline_model.support.wording import counted
from adaline_model.tables.cells import MISSING
from adaline_model.tables.encoding import ColumnKind, Encoding
from adaline_sim.circuits.sheet import Sheet

if TYPE_CHECKING:
    from adaline_sim.circuits.raw.circuit import RawCircuit


# Longer numbers are written with an exponent.
_MOST_DIGITS = 24

_NUMBERS = (
    "Drive a number as value × scale, in two's complement. **Clamp it to the range**: that changes "
    "no answer, but a code that wraps round does. The one code below the range means a missing "
    "value. Round a value with more decimals down, towards −∞. Under *Exact for*, *every value* "
    "says that this too changes no answer; otherwise it can, within one step of a cut."
)
_SCALED = (
    "Drive a number as value × scale, rounded, in two's complement. **Clamp it to the range**: "
    "that changes no answer, but a code that wraps round does. Where a column may be missing, the "
    "one code below the range says so."
)
_CONVERTED = "Wire a converter straight to its field. A code stands for zero + code × step."
_SAMPLES_IN_C = (
    f"The header `NAME{SUFFIX}` has this encoder in C, and names each column and category. "
    "`NAME_raw_encode` takes these codes, with two differences: nothing needs clamping, and a "
    "missing value is `NAME_RAW_MISSING` in every column. It gives the same samples as the gates, "
    "as the C driver takes them."
)
_IN_C = (
    f"The header `NAME{SUFFIX}` has this encoder in C, and names each column and category. "
    "`NAME_raw_encode` takes these codes, with two differences: nothing needs clamping, and a "
    "missing value is `NAME_RAW_MISSING` in every column. `NAME_raw_encode_real` takes numbers as "
    "they are, in doubles, and is exact for every value. Each gives the words of a pattern, as "
    "`adaline_recognise` and `adaline_train` of the C driver take them."
)


@dataclass(frozen=True, eq=False)
class RawSheet(Sheet):
    circuit: "RawCircuit"

    @property
    def _inner(self) -> Sheet:
        return self.circuit.inner.sheet

    @property
    def meanings(self) -> Mapping[str, str]:
        names = enumerate(field.column.name for field in self.circuit.fields)
        return {
            **self._inner.meanings,
            **{f"i.x.{place}": escaped(name) for place, name in names},
            "o.misframed": "Always 0, since a row is one beat",
        }

    @property
    def title(self) -> str:
        return self._inner.title

    @property
    def reset_weights(self) -> str:
        return self._inner.reset_weights

    def words(self) -> list[str]:
        columns, inputs = len(self.circuit.fields), len(self.circuit.encoding.input_names)
        return [
            *self._inner.words(),
            f"An encoder makes its {counted(inputs, 'input')} from {counted(columns, 'column')}; "
            "the datasheet gives the scale or the codes of each.",
            *self._differences,
        ]

    @property
    def _differences(self) -> list[str]:
        if self.circuit.is_exact:
            return []
        if differences := self.circuit.differences:
            return [differences.words()]
        return ["It rounds, so answers may differ from the host's; --raw DATA counts them."]

    def facts(self) -> dict[str, Any]:
        differences = self.circuit.differences
        return self._inner.facts() | {
            "raw": list(map(field_facts, self.circuit.fields)),
            "differs_from_host": differences and asdict(differences),
        }

    def figures(self) -> dict[str, object]:
        return {
            "Columns of the encoder": len(self.circuit.fields),
            **self._inner.figures(),
        }

    def sections(self) -> dict[str, str]:
        circuit = self.circuit
        said = [
            "A pattern is one beat, with a field `x.N` for each column. No register stands between "
            "these and the encoder."
        ]
        if circuit.data and (file := circuit.differences):
            rows = f"the {counted(file.rows, 'row')} of {escaped(file.file)}"
            if len(circuit.data.rows) < file.rows:
                rows = f"{len(circuit.data.rows):,} of {rows}, evenly spread"
            said.append(f"The bench's first vectors are {rows}, in order.")
        said += map(escaped, self._differences)
        sections = {
            "Columns": " ".join(said) + "\n\n" + columns_section(circuit.fields, circuit.encoding),
            **self._inner.sections(),
            "Timing": super().sections()["Timing"],
            "Inputs": inputs_section(circuit.fields),
            **self._inner.output_sections(),
        }
        # These are about the samples, which no port now carries.
        sections.pop("Values", None)
        if circuit.encoding.class_names:
            sections["Classes"] = classes_section(circuit.encoding)
        return sections

    def host_sections(self) -> dict[str, str]:
        columns = columns_section(self.circuit.fields, self.circuit.encoding)
        return {**self._inner.host_sections(), "Columns": columns}

    def host_files(self, name: str) -> dict[str, str]:
        circuit = self.circuit
        header = c_header.c_header(name, circuit.fields, circuit.encoding, circuit.input_bits)
        return {name + SUFFIX: header}

    @property
    def least_cells(self) -> int:
        return self._inner.least_cells

    def remedy(self, resource: str, share: float) -> str:
        in_software = "" if resource == "block RAMs" else ", or leave out --raw and encode in C"
        return self._inner.remedy(resource, share) + in_software


def field_facts(field: Field) -> dict[str, Any]:
    facts = {"name": field.column.name, "bits": field.bits, "missing": field.missing}
    if field.converter:
        scale = {"step": float(field.step), "zero": float(field.zero)}
        return facts | {"signed": field.is_signed, **scale}
    return facts | (
        {"decimals": field.decimals} if field.is_number else {"codes": field.categories}
    )


def columns_section(fields: Sequence[Field], encoding: Encoding) -> str:
    """A table for each way of driving a column that some column has."""
    cut, scaled, converted, coded = [], [], [], list[Sequence[object]]()
    for place, field in enumerate(fields):
        own = f"`x.{place}`", escaped(field.column.quantity)
        if field.converter:
            converted.append((*own, *converter_cells(field)))
        elif field.ramp:
            scaled.append((*own, *_number_cells(field), _unclamped(field)))
        elif field.is_number:
            cut.append((*own, *_number_cells(field), _exact_for(field)))
        else:
            coded += [(*own, *code) for code in _codes(field, encoding)]
    said = []
    for words, headings, rows in (
        ([_NUMBERS], ("Scale", "Range", "Missing", "Exact for"), cut),
        ([_SCALED], ("Scale", "Range", "Missing", "Not clamped for"), scaled),
        ([_CONVERTED], ("Codes", "Step", "Zero", "Not clamped for"), converted),
        ([], ("Code", "Stands for"), coded),
    ):
        if rows:
            said += [*words, table(("Field", "Column", *headings), rows)]
    takes_samples = any(field.ramp or field.levels for field in fields)
    return "\n\n".join([*said, _SAMPLES_IN_C if takes_samples else _IN_C])


def inputs_section(fields: Sequence[Field]) -> str:
    rows = [
        (escaped(name), way)
        for place, field in enumerate(fields)
        for name, way in zip(field.column.input_names, ways_of(f"`x.{place}`", field), strict=True)
    ]
    numbered = ((number, *row) for number, row in enumerate(rows, 1))
    if any(field.ramp or field.levels for field in fields):
        words = "The encoder makes the samples xᵢ. Each is rounded down, and clamped to its bits."
        return f"{words}\n\n" + table(("i", "Input", "Sample"), numbered)
    return "The encoder makes the inputs xᵢ.\n\n" + table(("i", "Input", "+1 where"), numbered)


def ways_of(code: str, field: Field) -> list[str]:
    """How each of its inputs comes from the field's `code`."""
    ways = [f"{code} {'≥' if test.and_above else '='} {test.code}" for test in field.tests]
    if field.levels:
        tests = zip(ways, field.levels, strict=True)
        ways = [f"{high} where {test}, else {low}" for test, (low, high) in tests]
    if ramp := field.ramp:
        missing = "" if field.missing is None else f", or {field.fill} if it is missing"
        ways.insert(0, f"({ramp.gain} × {code} {ramp.bias:+}) / 2^{ramp.shift}{missing}")
    return ways


def classes_section(encoding: Encoding) -> str:
    names = encoding.class_names
    signs = (
        " Where a result is a verdict, −1 is class 0 and +1 is class 1." if len(names) == 2 else ""
    )
    return f"The label is the column {escaped(encoding.label_name)}.{signs}\n\n" + table(
        ("Number", "Class"), enumerate(map(escaped, names))
    )


def _number_cells(field: Field) -> Sequence[object]:
    limit = _shifted(field.highest, -field.decimals)
    missing = "none" if field.missing is None else field.missing
    return _shifted(1, field.decimals), f"±{limit}", missing


def converter_cells(field: Field) -> Sequence[object]:
    codes = f"{field.lowest} to {field.highest}"
    return codes, f"{float(field.step):.15g}", f"{float(field.zero):.15g}", _unclamped(field)


def _exact_for(field: Field) -> str:
    if field.decimals >= decimals_of_cuts(field.column):
        return "every value"
    return f"steps of {_shifted(1, -field.decimals)}"


def _unclamped(field: Field) -> str:
    codes = field.ramp.unclamped if field.ramp else (field.lowest, field.highest)
    low, high = (float(field.value(field.nearest_number(code))) for code in codes)
    return f"{low:.12g} to {high:.12g}"


def _shifted(number: int, places: int) -> str:
    value = Decimal(f"{number}e{places}")
    return f"{value:f}" if len(f"{value:f}") <= _MOST_DIGITS else f"{value:e}"


def _codes(field: Field, encoding: Encoding) -> Iterator[tuple[object, str]]:
    if field.is_number:
        return
    meanings = ["a missing value" if c == MISSING else escaped(c) for c in field.categories]
    if field.column.kind is ColumnKind.BIT:
        meanings = ["0, −1, no or false", "1, yes or true"]
    if encoding.ordered_bits and {*field.categories} - {MISSING} in ({"0", "1"}, {"-1", "1"}):
        for code, category in enumerate(field.categories):
            if category != MISSING:
                side = "from 0.5 up" if category == "1" else "below 0.5"
                meanings[code] += f", or any number {side}"
    others = "anything else" if MISSING in field.categories else "anything else, or a missing value"
    if field.column.kind is ColumnKind.CATEGORIES:
        yield from enumerate(meanings)
        yield f"{len(meanings)} to {field.highest}", others
    else:
        yield from enumerate([f"{meanings[0]}; also {others}", meanings[1]])
