"""The bytes on the serial line. docs/boards.md gives the protocol."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from adaline_model.peripheral.bus import BusAccess
from adaline_model.peripheral.registers import WORD_BYTES, Refusal

DEFAULT_BAUD = 1_000_000
LOWEST_BAUD = 9_600
HIGHEST_BAUD = 12_000_000
# With the start and stop bits.
BITS_A_BYTE = 10

# As in HDLC: a flag parts the frames, and inside one, a flag or escape is sent changed.
FLAG = 0x7E
ESCAPE = 0x7D
ESCAPE_FLIP = 0x20

TAG_BYTES = 4
CRC_BYTES = 4
# In the two bytes that begin an access; the rest is the address.
WRITE_BIT = 15
# The board's buffers. A request counts with its CRC, a reply without.
BUFFER_BYTES = 512
# After the words of a reply: the number of accesses done, and the refusal.
TRAILER_BYTES = 2
# What a board holds after power-on. No host uses it.
POWER_ON_TAG = 0

ACCESS_BYTES = BUFFER_BYTES - 2 * TAG_BYTES - CRC_BYTES
MOST_READS = (BUFFER_BYTES - TAG_BYTES - TRAILER_BYTES) // WORD_BYTES
# The longest frame on the line, if every byte were escaped.
LONGEST_FRAME = 2 * (BUFFER_BYTES + CRC_BYTES) + 2


class Reply(NamedTuple):
    """The outcome of the request with this `tag`: it got through `done` accesses."""

    tag: int
    words: list[int]
    done: int
    refusal: Refusal


def frame(body: bytes) -> bytes:
    """`body` and its CRC-32, escaped, between two flags."""
    sent = body + zlib.crc32(body).to_bytes(CRC_BYTES, "little")
    for special in (ESCAPE, FLAG):
        sent = sent.replace(bytes([special]), bytes([ESCAPE, special ^ ESCAPE_FLIP]))
    return bytes([FLAG, *sent, FLAG])


def unframe(received: bytes) -> bytes | None:
    """The body of what came between two flags, or None if it is damaged."""
    for special in (FLAG, ESCAPE):
        received = received.replace(bytes([ESCAPE, special ^ ESCAPE_FLIP]), bytes([special]))
    body, crc = received[:-CRC_BYTES], received[-CRC_BYTES:]
    return body if body and zlib.crc32(body) == int.from_bytes(crc, "little") else None


def request(follows: int, tag: int, accesses: Sequence[BusAccess]) -> bytes:
    """A frame that the board carries out only if the last one it carried out was `follows`."""
    return frame(struct.pack("<II", follows, tag) + b"".join(map(_packed, accesses)))


def parse_reply(received: bytes) -> Reply | None:
    """The reply in what came between two flags, or None if that is no reply."""
    body = unframe(received)
    if body is None or len(body) % WORD_BYTES != TRAILER_BYTES or len(body) < TAG_BYTES:
        return None
    tag, *words, done, refusal = struct.unpack(f"<{len(body) // WORD_BYTES}IBB", body)
    return Reply(tag, words, done, Refusal(refusal)) if refusal <= max(Refusal) else None


def batches(accesses: Sequence[BusAccess]) -> Iterator[Sequence[BusAccess]]:
    """`accesses`, cut so that each request and its reply fit the board's buffers."""
    start = size = reads = 0
    for at, access in enumerate(accesses):
        length, is_read = len(_packed(access)), access.value is None
        if size + length > ACCESS_BYTES or reads + is_read > MOST_READS:
            yield accesses[start:at]
            start, size, reads = at, 0, 0
        size, reads = size + length, reads + is_read
    if accesses:
        yield accesses[start:]


def _packed(access: BusAccess) -> bytes:
    if access.value is None:
        return struct.pack("<H", access.address)
    return struct.pack("<HI", access.address | 1 << WRITE_BIT, access.value)
