"""The register map. The hardware, both drivers and the table in the docs are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, IntEnum, auto

from adaline_model import limits
from adaline_model.rules import sign_rules

ADDRESS_BITS = 12
WORD_BITS = 32
WORD_BYTES = 4
WORD_MASK = (1 << WORD_BITS) - 1

IDENTITY = int.from_bytes(b"ADAL")


class Feature(Flag):
    """What a peripheral may have. Their order is that of the bits of FEATURES."""

    MEMORY = auto()
    STREAMS = auto()
    RULE = auto()
    SHIFT = auto()
    DEAD_ZONE = auto()
    TARGET = auto()
    CLASSES = auto()
    HIDDEN = auto()
    ENTRIES = auto()
    SAMPLES = auto()
    DESIRED = auto()
    LIVE = auto()
    COMPLEX = auto()
    BLIND = auto()
    FIXED = auto()
    KERNELS = auto()


FEATURE_MEANINGS = {
    Feature.MEMORY: "Patterns come through PATTERN, and there is a pattern memory",
    Feature.STREAMS: "Patterns and results stay on the core's streams",
    Feature.RULE: "The rule is a register, and is not built in",
    Feature.SHIFT: "The shift is a register",
    Feature.DEAD_ZONE: "The dead zone is a register",
    Feature.TARGET: "The target is a register",
    Feature.CLASSES: "There is an element for each class, and the largest sum wins",
    Feature.HIDDEN: "Hidden elements come before those of the classes",
    Feature.ENTRIES: "There are several entries, and each pattern goes to one",
    Feature.SAMPLES: "An input is a signed number, and not +1 or −1",
    Feature.DESIRED: "A pattern ends with a desired response",
    Feature.LIVE: "The streams lead to an audio codec, which does not wait",
    Feature.COMPLEX: "Samples, weights and the desired response are pairs: I, and then Q",
    Feature.BLIND: "It can train with no desired response, by the constant-modulus rule",
    Feature.FIXED: "The weights are built in, so it only recognises, and has no pattern memory",
    Feature.KERNELS: "The hidden elements are kernels, which slide over the pattern",
}

NO_FEATURES = Feature(0)
STEP_SETTINGS = Feature.SHIFT | Feature.DEAD_ZONE
ALL_SETTINGS = STEP_SETTINGS | Feature.RULE | Feature.TARGET

# Each of the first four versions stands for one set of features. Any other set is in FEATURES,
# under a version that drivers which know only those four refuse.
MAP_VERSION = 1
BANK_MAP_VERSION = 2
MADALINE_MAP_VERSION = 3
SAMPLES_MAP_VERSION = 4
FEATURES_MAP_VERSION = 5
FEATURES_OF_VERSION = {
    MAP_VERSION: Feature.MEMORY | ALL_SETTINGS,
    BANK_MAP_VERSION: Feature.MEMORY | ALL_SETTINGS | Feature.CLASSES,
    MADALINE_MAP_VERSION: Feature.MEMORY | Feature.CLASSES | Feature.HIDDEN,
    SAMPLES_MAP_VERSION: Feature.MEMORY | STEP_SETTINGS | Feature.SAMPLES | Feature.DESIRED,
}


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

# All that is left of them where patterns stay on streams.
ACTIONS_ON_STREAMS = (Action.CLEAR, Action.RESET)
# And where they do not, but the weights are built in.
ACTIONS_WHEN_FIXED = (Action.RECOGNISE, *ACTIONS_ON_STREAMS)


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


@dataclass(frozen=True, eq=False)
class Register:
    """`access` is R, W or RW. A `wide` register has its upper word, read-only, at the next address.

    An array has `words` words, of which a core maps those that its inputs need. A register
    is there only in a peripheral with every feature that it `needs`, with one of `needs_any`, and
    with none that it is `not_with`.
    """

    name: str
    address: int
    access: str
    meaning: str
    fields: Mapping[str, BitField] = field(default_factory=dict)
    wide: bool = False
    signed: bool = False
    words: int = 1
    needs: Feature = NO_FEATURES
    needs_any: Feature = NO_FEATURES
    not_with: Feature = NO_FEATURES

    @property
    def key(self) -> str:
        """Its name as a field of a stream, or as an attribute."""
        return self.name.lower()

    @property
    def high(self) -> int:
        """The address of the upper word."""
        return self.address + WORD_BYTES

    def goes_with(self, features: Feature) -> bool:
        has_one = bool(self.needs_any & features or not self.needs_any)
        return self.needs in features and has_one and not self.not_with & features

    def pack(self, **values: int) -> int:
        return sum(int(value) << self.fields[name].offset for name, value in values.items())

    def unpack(self, word: int) -> dict[str, int]:
        return {name: (word & part.mask) >> part.offset for name, part in self.fields.items()}


def words_for(bits: int) -> int:
    return -(-bits // WORD_BITS)


_RULES = ", ".join(f"{rule.code} `{rule}`" for rule in sign_rules())

ID = Register("ID", 0x000, "R", f"0x{IDENTITY:08X}, the letters ADAL")
VERSION = Register(
    "VERSION",
    0x004,
    "R",
    f"{MAP_VERSION} for an element, {BANK_MAP_VERSION} for a bank, {MADALINE_MAP_VERSION} for a "
    f"MADALINE, {SAMPLES_MAP_VERSION} for one element on samples; else {FEATURES_MAP_VERSION}",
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
    "Carries out an action. The label is 1 for +1 and 0 for −1. With a desired response, 1 trains "
    "towards that and 0 towards the verdict. Where it can train blind, `blind` sets the label "
    "aside for that. Other bits must be 0",
    {"action": BitField(0, 4), "label": BitField(8, 1), "blind": BitField(9, 1)},
)
RULE = Register("RULE", 0x020, "RW", f"The adaptation rule: {_RULES}", needs=Feature.RULE)
SHIFT = Register("SHIFT", 0x024, "RW", f"The shift k, 0 to {limits.MAX_SHIFT}", needs=Feature.SHIFT)
DEAD_ZONE = Register(
    "DEAD_ZONE",
    0x028,
    "RW",
    "The dead zone d, below any TARGET",
    wide=True,
    needs=Feature.DEAD_ZONE,
)
TARGET = Register(
    "TARGET",
    0x030,
    "RW",
    "The target level T, above DEAD_ZONE and within `level_bits`",
    wide=True,
    needs=Feature.TARGET,
)
EPOCH_LIMIT = Register(
    "EPOCH_LIMIT", 0x038, "RW", "The most epochs in a run, 1 or more", needs=Feature.MEMORY
)
WEIGHT_INDEX = Register(
    "WEIGHT_INDEX",
    0x03C,
    "RW",
    "Chooses a weight that exists: 0 is the threshold weight",
    not_with=Feature.FIXED,
)
WEIGHT = Register(
    "WEIGHT",
    0x040,
    "RW",
    "The chosen weight, within `weight_bits`",
    wide=True,
    signed=True,
    not_with=Feature.FIXED,
)
SUM = Register("SUM", 0x048, "R", "S of the latest pattern, or its output", wide=True, signed=True)
DELTA = Register(
    "DELTA",
    0x050,
    "R",
    "δ of the latest pattern; in a MADALINE, how many elements adapted",
    wide=True,
    signed=True,
)
VERDICT = Register(
    "VERDICT",
    0x058,
    "R",
    "V of the latest pattern: +1, −1, or 0 for unidentified; or the level that a slicer chose",
    signed=True,
)
STORED = Register("STORED", 0x05C, "R", "Patterns in the pattern memory", needs=Feature.MEMORY)
PATTERNS = Register("PATTERNS", 0x060, "R", "Counts patterns trained on or recognised")
UPDATES = Register("UPDATES", 0x064, "R", "Counts patterns with δ ≠ 0")
UNIDENTIFIED = Register(
    "UNIDENTIFIED", 0x068, "R", "Counts patterns with V = 0, or with a tie of classes"
)
EPOCHS = Register("EPOCHS", 0x06C, "R", "Counts the epochs of runs", needs=Feature.MEMORY)
CYCLES = Register(
    "CYCLES",
    0x070,
    "R",
    "Counts the clocks that the core spent on patterns",
    not_with=Feature.STREAMS,
)
CHECKSUM = Register("CHECKSUM", 0x074, "R", "Adds up every S, so that a model can check a run")
UPPER = Register(
    "UPPER",
    0x078,
    "RW",
    "Bits 63:32 for writes to a level or weight of more than 32 bits",
    not_with=Feature.FIXED,
)
INTERRUPT_ENABLE = Register(
    "INTERRUPT_ENABLE",
    0x07C,
    "RW",
    "1 lets INTERRUPT_PENDING raise `irq`, and 0 does not",
    needs=Feature.MEMORY,
)
INTERRUPT_PENDING = Register(
    "INTERRUPT_PENDING",
    0x080,
    "RW",
    "1 from the end of a run until 1 is written or a run begins",
    needs=Feature.MEMORY,
)
_SEVERAL = Feature.CLASSES | Feature.FIXED
ELEMENTS = Register(
    "ELEMENTS",
    0x084,
    "R",
    "One for each class, after any HIDDEN; or each sum of a fixed circuit",
    needs_any=_SEVERAL,
)
ELEMENT = Register(
    "ELEMENT",
    0x088,
    "RW",
    "Chooses the element of WEIGHT, SUM, DELTA and VERDICT",
    needs_any=_SEVERAL,
)
LABEL = Register(
    "LABEL",
    0x08C,
    "RW",
    "The class for TRAIN and STORE; COMMAND's `label` must be 0",
    needs=Feature.CLASSES | Feature.MEMORY,
)
WINNER = Register(
    "WINNER",
    0x090,
    "R",
    "The first class with the latest largest sum, and whether others share it",
    {"winner": BitField(0, 16), "tie": BitField(16, 1)},
    needs=Feature.CLASSES,
)
HIDDEN = Register(
    "HIDDEN",
    0x094,
    "R",
    "The hidden elements; a class has one weight more than this, or than this times any REGIONS",
    needs=Feature.HIDDEN,
)
SAMPLES = Register(
    "SAMPLES",
    0x098,
    "R",
    "The widths of a sample and of the output",
    {"input_bits": BitField(0, 8), "output_bits": BitField(8, 8)},
    needs=Feature.SAMPLES,
)
FEATURES = Register(
    "FEATURES", 0x09C, "R", f"Version {FEATURES_MAP_VERSION} only. A bit for each feature"
)
ERROR = Register(
    "ERROR",
    0x0A0,
    "R",
    "The latest desired response less the output",
    wide=True,
    signed=True,
    needs=Feature.DESIRED,
)
FLOW = Register(
    "FLOW",
    0x0A8,
    "RW",
    "With `hold` no new pattern is taken from the stream, and with `freeze` none trains",
    {"hold": BitField(0, 1), "freeze": BitField(1, 1)},
    needs=Feature.STREAMS,
)
DESIGN = Register(
    "DESIGN", 0x0AC, "R", "Boards only. A checksum of the parameters that are built in"
)
OVERRUNS = Register(
    "OVERRUNS",
    0x0B0,
    "R",
    "Counts the codec's frames for which no result was ready",
    needs=Feature.LIVE,
)


def _q_part(register: Register, address: int) -> Register:
    meaning = f"The Q part, where {register.name} has the I part"
    name = f"{register.name}_Q"
    return replace(register, name=name, address=address, meaning=meaning, needs=Feature.COMPLEX)


Q_PARTS = {
    SUM: _q_part(SUM, 0x0B8),
    DELTA: _q_part(DELTA, 0x0C0),
    ERROR: _q_part(ERROR, 0x0C8),
    VERDICT: _q_part(VERDICT, 0x0D0),
}
REGIONS = Register(
    "REGIONS", 0x0D4, "R", "How many verdicts each kernel gives", needs=Feature.KERNELS
)
ENTRIES = Register("ENTRIES", 0x0D8, "R", "How many entries there are", needs=Feature.ENTRIES)
ENTRY = Register(
    "ENTRY",
    0x0DC,
    "RW",
    "Chooses the entry of WEIGHT, and of any pattern that does not come on a stream",
    needs=Feature.ENTRIES,
)
PATTERN = Register(
    "PATTERN",
    0x200,
    "W",
    "The inputs, ⌈n / 32⌉ words with x₁ in bit 0 of the first; 1 is +1. Samples take a word each, "
    "and each part of a desired response two more. Bits past those of the core are ignored",
    words=words_for(limits.MAX_INPUTS),
    not_with=Feature.STREAMS,
)
DESIRED_WORDS = 2

COUNTERS = (PATTERNS, UPDATES, UNIDENTIFIED, EPOCHS, CYCLES, CHECKSUM)
INTERRUPTS = (INTERRUPT_ENABLE, INTERRUPT_PENDING)
SETTINGS = (RULE, SHIFT, DEAD_ZONE, TARGET)
REGISTERS = (
    ID,
    VERSION,
    SIZES,
    WIDTHS,
    WEIGHT_COUNT,
    CAPACITY,
    STATUS,
    COMMAND,
    *SETTINGS,
    EPOCH_LIMIT,
    WEIGHT_INDEX,
    WEIGHT,
    SUM,
    DELTA,
    VERDICT,
    STORED,
    *COUNTERS,
    UPPER,
    *INTERRUPTS,
    ELEMENTS,
    ELEMENT,
    LABEL,
    WINNER,
    HIDDEN,
    SAMPLES,
    FEATURES,
    ERROR,
    FLOW,
    DESIGN,
    OVERRUNS,
    *Q_PARTS.values(),
    REGIONS,
    ENTRIES,
    ENTRY,
    PATTERN,
)

# The register that shows each field of a result. A field with a value for each element has a
# plural name, and ELEMENT chooses among those.
RESULT_FIELDS = {
    "sum": SUM,
    "sums": SUM,
    "output": SUM,
    "outputs": SUM,
    "verdict": VERDICT,
    "verdicts": VERDICT,
    "delta": DELTA,
    "deltas": DELTA,
    "adapted": DELTA,
    "error": ERROR,
    "winner": WINNER,
    "tie": WINNER,
}

_BY_ADDRESS = {
    register.address + WORD_BYTES * word: (register, word)
    for register in REGISTERS
    for word in range(register.words + register.wide)
}


def locate(address: int) -> tuple[Register, int] | None:
    """The register that spans this address, and which of its words lies there."""
    return _BY_ADDRESS.get(address)


def as_signed(word: int, bits: int) -> int:
    """The lowest `bits` of `word`, in two's complement."""
    sign = 1 << bits - 1
    return (word + sign) % (2 * sign) - sign
