"""The register map. The hardware, both drivers and the table in the docs are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from adaline_model import limits
from adaline_model.parameters import Geometry, Rule

ADDRESS_BITS = 12
WORD_BITS = 32
WORD_BYTES = 4
WORD_MASK = (1 << WORD_BITS) - 1

IDENTITY = int.from_bytes(b"ADAL")
MAP_VERSION = 1
# A bank has more registers, so a driver that knows only elements must refuse it.
BANK_MAP_VERSION = 2
MADALINE_MAP_VERSION = 3
SAMPLES_MAP_VERSION = 4


class Action(IntEnum):
    """What a write to COMMAND does."""

    RECOGNISE = 1
    TRAIN = 2
    STORE = 3
    FORGET = 4
    RUN = 5
    STOP = 6
    CLEAR = 7
    RESET = 8


ACTIONS = {
    Action.RECOGNISE: "Recognise PATTERN. The response waits for the result",
    Action.TRAIN: "Train on PATTERN with `label`. The response waits for the result",
    Action.STORE: "Add PATTERN and `label` to the pattern memory. Illegal when it is full",
    Action.FORGET: "Empty the pattern memory",
    Action.RUN: "Start training on the stored patterns, in order, until an epoch makes no update "
    "or for EPOCH_LIMIT epochs. Illegal when none are stored",
    Action.STOP: "End a run with its present epoch. Does nothing when idle",
    Action.CLEAR: "Set the counters to 0",
    Action.RESET: "Reset the peripheral and the core, also in a run. PATTERN keeps its contents",
}


class Refusal(IntEnum):
    """Why an access got an error response. Where several apply, the lowest is given."""

    NONE = 0
    UNMAPPED = 1
    DIRECTION = 2
    BUSY = 3
    ILLEGAL = 4
    MALFORMED = 5


REFUSALS = {
    Refusal.UNMAPPED: "no register is there, or the address is not a multiple of 4",
    Refusal.DIRECTION: "the register is read-only or write-only",
    Refusal.BUSY: "a run is going on",
    Refusal.ILLEGAL: "the value is out of range, or not all four bytes were written",
    Refusal.MALFORMED: "a serial frame ends inside an access, or its reply would not fit",
}


@dataclass(frozen=True)
class BitField:
    offset: int
    width: int

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1 << self.offset


@dataclass(frozen=True)
class Register:
    """`access` is R, W or RW. A `wide` register has its upper word, read-only, at the next address.

    An array has `words` words, of which a core maps those that its inputs need.
    """

    name: str
    address: int
    access: str
    meaning: str
    fields: Mapping[str, BitField] = field(default_factory=dict, compare=False)
    wide: bool = False
    signed: bool = False
    words: int = 1

    @property
    def high(self) -> int:
        """The address of the upper word."""
        return self.address + WORD_BYTES

    def pack(self, **values: int) -> int:
        return sum(int(value) << self.fields[name].offset for name, value in values.items())

    def unpack(self, word: int) -> dict[str, int]:
        return {name: (word & part.mask) >> part.offset for name, part in self.fields.items()}


def words_for(bits: int) -> int:
    return -(-bits // WORD_BITS)


_RULES = ", ".join(f"{rule.code} `{rule}`" for rule in Rule)

ID = Register("ID", 0x000, "R", f"0x{IDENTITY:08X}, the letters ADAL")
VERSION = Register(
    "VERSION",
    0x004,
    "R",
    f"The version of this map: {MAP_VERSION}, or {BANK_MAP_VERSION} for a bank, or "
    f"{MADALINE_MAP_VERSION} for a MADALINE, or {SAMPLES_MAP_VERSION} for samples",
)
SIZES = Register(
    "SIZES",
    0x008,
    "R",
    "The core's geometry",
    {"inputs": BitField(0, 16), "lanes": BitField(16, 16)},
)
WIDTHS = Register(
    "WIDTHS",
    0x00C,
    "R",
    "The rest of the geometry",
    {
        "weight_bits": BitField(0, 8),
        "level_bits": BitField(8, 8),
        "stages": BitField(16, 8),
        "quadratic": BitField(24, 1),
        "answers_by_sign": BitField(25, 1),
    },
)
WEIGHT_COUNT = Register("WEIGHT_COUNT", 0x010, "R", "N, the threshold weight included")
CAPACITY = Register("CAPACITY", 0x014, "R", "Patterns that the pattern memory holds")
STATUS = Register(
    "STATUS",
    0x018,
    "R",
    "Whether a run is going on, and whether the last one ended on an epoch with no update",
    {"busy": BitField(0, 1), "converged": BitField(1, 1)},
)
COMMAND = Register(
    "COMMAND",
    0x01C,
    "W",
    "Carries out an action. The label is 1 for +1 and 0 for −1; other bits must be 0",
    {"action": BitField(0, 4), "label": BitField(8, 1)},
)
RULE = Register("RULE", 0x020, "RW", f"The adaptation rule: {_RULES}")
SHIFT = Register("SHIFT", 0x024, "RW", f"The shift k, 0 to {limits.MAX_SHIFT}")
DEAD_ZONE = Register("DEAD_ZONE", 0x028, "RW", "The dead zone d, below TARGET", wide=True)
TARGET = Register(
    "TARGET", 0x030, "RW", "The target level T, above DEAD_ZONE and within `level_bits`", wide=True
)
EPOCH_LIMIT = Register("EPOCH_LIMIT", 0x038, "RW", "The most epochs in a run, 1 or more")
WEIGHT_INDEX = Register(
    "WEIGHT_INDEX", 0x03C, "RW", "Chooses a weight that exists: 0 is the threshold weight"
)
WEIGHT = Register(
    "WEIGHT", 0x040, "RW", "The chosen weight, within `weight_bits`", wide=True, signed=True
)
SUM = Register("SUM", 0x048, "R", "S of the latest pattern", wide=True, signed=True)
DELTA = Register("DELTA", 0x050, "R", "δ of the latest pattern", wide=True, signed=True)
VERDICT = Register(
    "VERDICT", 0x058, "R", "V of the latest pattern: +1, −1, or 0 for unidentified", signed=True
)
STORED = Register("STORED", 0x05C, "R", "Patterns in the pattern memory")
PATTERNS = Register("PATTERNS", 0x060, "R", "Counts patterns trained on or recognised")
UPDATES = Register("UPDATES", 0x064, "R", "Counts patterns with δ ≠ 0")
UNIDENTIFIED = Register("UNIDENTIFIED", 0x068, "R", "Counts patterns with V = 0, or a bank's ties")
EPOCHS = Register("EPOCHS", 0x06C, "R", "Counts the epochs of runs")
CYCLES = Register("CYCLES", 0x070, "R", "Counts the clocks that the core spent on patterns")
CHECKSUM = Register("CHECKSUM", 0x074, "R", "Adds up every S, so that a model can check a run")
UPPER = Register(
    "UPPER", 0x078, "RW", "Bits 63:32 for writes to a level or weight of more than 32 bits"
)
INTERRUPT_ENABLE = Register(
    "INTERRUPT_ENABLE", 0x07C, "RW", "1 lets INTERRUPT_PENDING raise `irq`, and 0 does not"
)
INTERRUPT_PENDING = Register(
    "INTERRUPT_PENDING", 0x080, "RW", "1 from the end of a run until 1 is written or a run begins"
)
ELEMENTS = Register("ELEMENTS", 0x084, "R", "Several classes only. One for each, after any HIDDEN")
ELEMENT = Register(
    "ELEMENT",
    0x088,
    "RW",
    "Several classes only. Chooses the element of WEIGHT, SUM, DELTA and VERDICT",
)
LABEL = Register(
    "LABEL",
    0x08C,
    "RW",
    "Several classes only. The class for TRAIN and STORE; COMMAND's `label` must be 0",
)
WINNER = Register(
    "WINNER",
    0x090,
    "R",
    "Several classes only. The first with the latest largest sum, and whether others share it",
    {"winner": BitField(0, 16), "tie": BitField(16, 1)},
)
HIDDEN = Register(
    "HIDDEN",
    0x094,
    "R",
    "MADALINE only. Its hidden elements; a class has one weight more than this",
)
SAMPLES = Register(
    "SAMPLES",
    0x098,
    "R",
    "Samples only. PATTERN then takes one in each word, and the desired response in two more; "
    "`label` 0 trains towards the verdict, and SUM is the output",
    {"input_bits": BitField(0, 8), "output_bits": BitField(8, 8)},
)
ERROR = Register("ERROR", 0x0A0, "R", "Samples only. The latest error", wide=True, signed=True)
PATTERN = Register(
    "PATTERN",
    0x200,
    "W",
    "The inputs, ⌈n / 32⌉ words with x₁ in bit 0 of the first; 1 is +1. Bits past xₙ are ignored",
    words=words_for(limits.MAX_INPUTS),
)

COUNTERS = (PATTERNS, UPDATES, UNIDENTIFIED, EPOCHS, CYCLES, CHECKSUM)
INTERRUPTS = (INTERRUPT_ENABLE, INTERRUPT_PENDING)
SETTINGS = (RULE, SHIFT, DEAD_ZONE, TARGET)
OF_A_BANK = (ELEMENTS, ELEMENT, LABEL, WINNER)
REGISTERS = (
    *(ID, VERSION, SIZES, WIDTHS, WEIGHT_COUNT, CAPACITY, STATUS, COMMAND),
    *(*SETTINGS, EPOCH_LIMIT, WEIGHT_INDEX, WEIGHT),
    *(SUM, DELTA, VERDICT, STORED, *COUNTERS, UPPER, *INTERRUPTS, *OF_A_BANK, HIDDEN),
    *(SAMPLES, ERROR, PATTERN),
)

_BY_ADDRESS = {
    register.address + WORD_BYTES * word: (register, word)
    for register in REGISTERS
    for word in range(register.words + register.wide)
}


def mapped(elements: int, hidden: int = 0, *, samples: bool = False) -> tuple[Register, ...]:
    """The registers of a peripheral with so many elements. A MADALINE's settings are built in."""
    absent = (*OF_A_BANK * (elements == 1), *(SETTINGS if hidden else [HIDDEN]))
    absent += (RULE, TARGET) if samples else (SAMPLES, ERROR)
    return tuple(register for register in REGISTERS if register not in absent)


def locate(address: int) -> tuple[Register, int] | None:
    """The register that spans this address, and which of its words lies there."""
    return _BY_ADDRESS.get(address)


def spans_two_words(register: Register, geometry: Geometry) -> bool:
    """Whether the register's value has more than 32 bits in this core."""
    if not register.wide or register is ERROR:
        return False
    bits = {
        DEAD_ZONE.name: geometry.level_bits,
        TARGET.name: geometry.level_bits,
        WEIGHT.name: geometry.weight_bits,
        SUM.name: geometry.sum_bits,
        DELTA.name: geometry.delta_bits,
    }
    return bits[register.name] > WORD_BITS


def constants(
    geometry: Geometry, capacity: int, elements: int, hidden: int = 0
) -> dict[Register, int]:
    """The registers that say what a peripheral is."""
    of_several = MADALINE_MAP_VERSION if hidden else BANK_MAP_VERSION
    return {
        ID: IDENTITY,
        VERSION: of_several if elements > 1 else MAP_VERSION,
        SIZES: SIZES.pack(**{name: getattr(geometry, name) for name in SIZES.fields}),
        WIDTHS: WIDTHS.pack(**{name: getattr(geometry, name) for name in WIDTHS.fields}),
        WEIGHT_COUNT: geometry.weight_count,
        CAPACITY: capacity,
        ELEMENTS: elements,
        HIDDEN: hidden,
    }


def as_signed(word: int, bits: int) -> int:
    return word - (word >> bits - 1 << bits)
