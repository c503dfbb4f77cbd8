"""State that outlasts a pattern, such as weights and delay lines.

A block declares it with `LastingMemory` and `lasting`. In a plain core those add nothing. Where
entries take turns on the core, it is elaborated with `Entries` as its platform, and each entry
gets such state of its own.
"""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib.memory import Memory
from amaranth.utils import ceil_log2


class Entries:
    """What joins the blocks of a core to the `count` entries that take turns on it.

    Attributes
    ----------
    current
        The entry whose turn it is. It changes only while the core is `at_rest`.
    swapping
        In the next clock each of the `registers` has its value from `incoming`.
    at_rest
        From the core: it has restored its weights, and works on no pattern and no access.
    """

    def __init__(self, count: int, current: Value, swapping: Value) -> None:
        self.count, self.current, self.swapping = count, current, swapping
        self.at_rest = Signal()
        self.registers: list[Signal] = []
        self.incoming: list[Signal] = []


def lasting(m: Module, platform: object, *registers: Signal) -> None:
    """Each entry has its own value in these `registers`. Call it after their other assignments."""
    if not isinstance(platform, Entries):
        return
    for register in registers:
        incoming = Signal(len(register), name=f"incoming_{register.name}")
        platform.registers.append(register)
        platform.incoming.append(incoming)
        with m.If(platform.swapping):
            m.d.sync += register.eq(incoming)


def rests_while(m: Module, platform: object, condition: Value) -> None:
    """A core says when another entry may have its turn."""
    if isinstance(platform, Entries):
        m.d.comb += platform.at_rest.eq(condition)


def copies(platform: object) -> int:
    """How often a `LastingMemory` is there."""
    return platform.count if isinstance(platform, Entries) else 1


class LastingMemory(Memory):
    """A memory in which each entry has words of its own. It starts with no contents."""

    def __init__(self, *, shape: Any, depth: int, attrs: dict[str, int]) -> None:
        super().__init__(shape=shape, depth=depth, init=[], attrs=attrs)

    def elaborate(self, platform: object) -> Any:
        if not isinstance(platform, Entries):
            return super().elaborate(platform)
        # The two numbers lie side by side, so no adder stands before the address. The lower one
        # is rounded up to a power of two, and so it is the one that wastes fewer words.
        word_low = platform.count << ceil_log2(self.depth)
        entry_low = self.depth << ceil_log2(platform.count)

        def address(word: Value) -> Value:
            entry = platform.current
            return Cat(word, entry) if word_low < entry_low else Cat(entry, word)

        m = Module()
        m.submodules.of_entries = whole = Memory(
            shape=self.shape, depth=min(word_low, entry_low), init=[], attrs=self.attrs
        )
        for port in self.write_ports:
            write = whole.write_port(granularity=port.signature.granularity)
            m.d.comb += [
                write.addr.eq(address(port.addr)),
                write.data.eq(port.data),
                write.en.eq(port.en),
            ]
        for port in self.read_ports:
            read = whole.read_port()
            m.d.comb += [
                read.addr.eq(address(port.addr)),
                read.en.eq(port.en),
                port.data.eq(read.data),
            ]
        return m
