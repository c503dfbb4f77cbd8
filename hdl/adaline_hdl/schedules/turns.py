"""Handing a core from one entry to another."""

from amaranth.hdl import Cat, Const, Fragment, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.lasting import Entries


class Turns(wiring.Component):
    """Holds a `core`, and puts into it all that is `lasting` of one of so many `entries`.

    In a memory that is only a matter of the address. The registers form a chain of so many
    `words`, which moves on by one in each clock of a swap: the old entry's words go into a RAM,
    and the new one's come out of it. More words take more clocks, and a narrower RAM.

    Members
    -------
    start, entry : In
        Give `entry` its turn. That needs `at_rest`, unless it is `current` and there are no words.
    done : Out(1)
        The core is that entry's. This comes `words` + 2 clocks later, or with no words one.
    current : Out
        The entry that has the core. After reset it is the last.
    restart : In(1)
        Resets the core, and so restores the `current` entry.
    at_rest : Out(1)
        The core works on nothing, and no turn is on its way to it.
    """

    def __init__(self, core: wiring.Component, entries: int, words: int) -> None:
        self._core, self._entries, self._words = core, entries, words
        super().__init__(
            {
                "start": In(1),
                "entry": In(range(entries)),
                "done": Out(1),
                "current": Out(range(entries), init=entries - 1),
                "restart": In(1),
                "at_rest": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, swapping = Module(), Signal()
        entries = Entries(self._entries, self.current, swapping)
        # Amaranth hands its platform to every block of the core, so each can declare its state.
        m.submodules.core = Fragment.get(ResetInserter(self.restart)(self._core), entries)
        assert bool(entries.registers) == bool(self._words), "only registers need words"

        if self._words:
            swapped, under_way = self._swap(m, entries, swapping)
        else:
            swapped, under_way = self.start, Const(0)
            with m.If(self.start):
                m.d.sync += self.current.eq(self.entry)
        m.d.sync += self.done.eq(swapped)
        m.d.comb += self.at_rest.eq(entries.at_rest & ~(under_way | self.done))
        return m

    def _swap(self, m: Module, entries: Entries, swapping: Signal) -> tuple[Value, Value]:
        """Returns the last clock before `done`, and all from the `start` to that one."""
        wanted = Signal.like(self.entry, name="wanted", reset_less=True)
        word = Signal(range(self._words))
        moving = Signal()
        is_last = word == self._words - 1
        # In one more clock, the core's memories are read at the addresses that have just come.
        settling = delayed(m, moving & is_last, 1, "settling", reset=True)
        m.d.sync += moving.eq(self.start | moving & ~is_last)
        with m.If(self.start):
            m.d.sync += wanted.eq(self.entry)
        with m.If(moving):
            m.d.sync += word.eq(Mux(is_last, 0, word + 1))
        with m.If(moving & is_last):
            m.d.sync += self.current.eq(wanted)
        # The RAM is out of date for the entry that has the core already.
        m.d.sync += swapping.eq(Mux(self.start, self.entry != self.current, swapping & ~is_last))

        kept = Cat(entries.registers)
        width = -(-len(kept) // self._words)
        spare = Signal(width * self._words - len(kept), reset_less=True)
        chain = named(m, Cat(kept, spare), "chain")
        # iCE40 block RAM holds zeros, and takes no write, for some microseconds after
        # configuration. So it keeps how each word differs from its value after reset.
        after_reset = Cat(Const(each.init, len(each)) for each in (*entries.registers, spare))
        initial = named(m, after_reset.word_select(word, width), "initial")
        m.submodules.ram = ram = Memory(
            shape=width, depth=self._entries << len(word), init=[], attrs={"no_rw_check": 1}
        )
        read, write = ram.read_port(), ram.write_port()
        following = Cat((word + 1)[: len(word)], wanted)
        moved = Cat(chain[width:], read.data ^ initial)
        m.d.comb += [
            read.addr.eq(Mux(moving, following, self.entry << len(word))),
            write.addr.eq(Cat(word, self.current)),
            write.data.eq(chain[:width] ^ initial),
            write.en.eq(swapping),
            Cat(entries.incoming).eq(moved),
        ]
        m.d.sync += spare.eq(moved[len(kept) :])
        return settling, moving | settling
