"""The host's end of the serial protocol, which has every request carried out exactly once."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Protocol

from adaline_model.limits import whole_number
from adaline_model.peripheral import framing
from adaline_model.peripheral.bus import BusAccess, DeviceError, Refused
from adaline_model.peripheral.framing import POWER_ON_TAG, Reply
from adaline_model.peripheral.registers import WORD_BITS, WORD_MASK

ATTEMPTS = 8


class Line(Protocol):
    """Bytes to and from a board. `name` is for messages."""

    name: str

    def send(self, data: bytes) -> None: ...

    def listen(self) -> Iterator[bytes]:
        """What arrives between flags, for as long as a reply to the latest frame may take."""


class LinkError(DeviceError):
    """Contact is lost. The request in flight was carried out wholly, once, or not at all."""


class Link:
    """A `Bus` over a serial line. Opening one changes no register, whatever came before it.

    Each request has a tag, and names the tag that it follows. The board carries it out only if
    that is the last one it carried out, and otherwise repeats its last reply. So a request can be
    sent again, safely, until a reply with its own tag comes. `repeats` counts those.
    """

    def __init__(self, line: Line, attempts: int = ATTEMPTS) -> None:
        self._line, self._attempts = line, attempts
        self.repeats = 0
        self._failure: str | None = None
        self._follows = self._greet()

    def transact(self, accesses: Sequence[BusAccess]) -> list[int]:
        for access in accesses:
            whole_number("an address", access.address, 0, (1 << framing.WRITE_BIT) - 1)
            whole_number("a word", access.value or 0, 0, WORD_MASK)
        words = []
        for batch in framing.batches(accesses):
            reply = self._exchange(batch)
            if reply.refusal:
                raise Refused(batch[reply.done], reply.refusal)
            words += reply.words
        return words

    def _greet(self) -> int:
        """Take over from whatever request the board carried out last, with an empty one."""
        # Tags count up from a random place, so that no reply to an earlier host passes for ours.
        tag, follows, heard = _after(secrets.randbits(WORD_BITS)), POWER_ON_TAG, False
        for _ in range(self._attempts):
            self._line.send(framing.request(follows, tag, ()))
            for received in self._line.listen():
                heard |= bool(received)
                if reply := framing.parse_reply(received):
                    if reply.tag == tag:
                        return tag
                    if reply.tag != follows:
                        follows = reply.tag
                        break
        if heard:
            raise LinkError(
                f"{self._line.name} answers, but not as an ADALINE board; check that this is the "
                "board's port, that the bitstream is loaded, and that --baud is the one it was "
                "built for"
            )
        raise LinkError(
            f"nothing answers on {self._line.name}; check that this is the board's port (an "
            "iCEBreaker has two, and uses the second), that the bitstream is loaded, and that "
            "--baud is the one it was built for"
        )

    def _exchange(self, accesses: Sequence[BusAccess]) -> Reply:
        if self._failure:
            raise LinkError(self._failure)
        # Stands if this call is left by any way but a reply, such as an interrupt.
        self._failure = f"a request on {self._line.name} was left unanswered; open the port again"
        tag = _after(self._follows)
        request = framing.request(self._follows, tag, accesses)
        for attempt in range(self._attempts):
            self.repeats += attempt > 0
            self._line.send(request)
            for reply in filter(None, map(framing.parse_reply, self._line.listen())):
                if reply.tag == tag:
                    self._follows, self._failure = tag, None
                    return reply
                if reply.tag != self._follows:
                    raise LinkError(self._taken_over(reply.tag))
        raise LinkError(
            f"the board on {self._line.name} stopped answering, so its last request may or may "
            "not have been carried out; check the cable, and start again"
        )

    def _taken_over(self, tag: int) -> str:
        if tag == POWER_ON_TAG:
            return f"the board on {self._line.name} was reset, and lost its weights; start again"
        return f"another program is using the board on {self._line.name}; stop it, and start again"


def _after(tag: int) -> int:
    """The next tag, which is never that of power-on."""
    return tag % WORD_MASK + 1
