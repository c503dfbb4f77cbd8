"""The PATTERN registers, and the gearbox that turns their words into the core's beats."""

from math import gcd

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_model.parameters import Geometry
from adaline_model.peripheral.registers import WORD_BITS, words_for


def inputs_layout(geometry: Geometry) -> data.StructLayout:
    """A beat without its label and settings."""
    return data.StructLayout({"x": geometry.beat_bits, "last": 1})


class PatternBuffer(wiring.Component):
    """`write` stores `word` at `index`. A pulse of `start` sends the whole pattern out on `o`.

    A beat is put together from pieces, one a clock, that divide both a word and a beat. Reset
    leaves the words as they are.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        super().__init__(
            {
                "write": In(1),
                "index": In(range(max(2, words_for(geometry.inputs)))),
                "word": In(WORD_BITS),
                "start": In(1),
                "o": Out(stream.Signature(inputs_layout(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self._geometry
        piece_bits = WORD_BITS if geometry.beats == 1 else gcd(WORD_BITS, geometry.beat_bits)
        in_beat = -(-geometry.beat_bits // piece_bits)
        pieces = in_beat * geometry.beats
        within_word = (WORD_BITS // piece_bits - 1).bit_length()

        m.submodules.words = words = Memory(
            shape=WORD_BITS,
            depth=max(2, words_for(pieces * piece_bits)),
            init=[],
            attrs={"no_rw_check": 1},
        )
        write, read = words.write_port(), words.read_port()
        m.d.comb += [write.en.eq(self.write), write.addr.eq(self.index), write.data.eq(self.word)]

        sending = Signal()
        piece = Signal(max(within_word + 1, (pieces - 1).bit_length()))
        following = Signal.like(piece)
        gathered = Signal(range(max(2, in_beat)))
        beat = Signal(in_beat * piece_bits, reset_less=True)
        taking, final = Signal(), Signal()
        m.d.comb += [
            taking.eq(sending & (~self.o.valid | self.o.ready)),
            final.eq(piece == pieces - 1),
            following.eq(Mux(taking, Mux(final, 0, piece + 1), piece)),
            read.addr.eq(following[within_word:]),
            self.o.payload.x.eq(beat),
        ]
        if words_for(pieces * piece_bits) > words_for(geometry.inputs):
            # Nobody writes the word that pads the last beat, so it may be undefined.
            m.d.comb += read.en.eq(read.addr < words_for(geometry.inputs))
        m.d.sync += [piece.eq(following), sending.eq(self.start | sending & ~(taking & final))]
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(taking):
            complete = gathered == in_beat - 1
            chosen = read.data.word_select(piece[:within_word], piece_bits)
            m.d.sync += [
                beat.eq(Cat(beat[piece_bits:], chosen if within_word else read.data)),
                gathered.eq(Mux(complete, 0, gathered + 1)),
                self.o.valid.eq(complete),
                self.o.payload.last.eq(final),
            ]
        return m
