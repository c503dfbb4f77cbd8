import pytest
from hypothesis import given
from hypothesis import strategies as st

from adaline_model.peripheral import framing
from adaline_model.peripheral.bus import BusAccess
from adaline_model.peripheral.registers import Refusal

awkward = st.lists(st.sampled_from([0x7E, 0x7D, 0x5E, 0x5D, 0, 255]), min_size=1).map(bytes)


def test_a_frame_ends_in_the_published_check_value_of_crc32():
    assert framing.frame(b"123456789") == b"~123456789" + bytes.fromhex("2639f4cb") + b"~"


def test_a_request_as_the_docs_show_it():
    sent = framing.request(0, 1, [BusAccess(0x024, 7), BusAccess(0x000)])
    assert sent[:-5].hex(" ") == "7e 00 00 00 00 01 00 00 00 24 80 07 00 00 00 00 00"


@given(awkward)
def test_any_body_survives_and_shows_no_flag(body):
    inside = framing.frame(body)[1:-1]
    assert framing.FLAG not in inside
    assert framing.unframe(inside) == body


def test_every_flipped_bit_and_every_cut_is_noticed():
    inside = framing.frame(bytes.fromhex("7e7d0102 03040506 0100"))[1:-1]
    assert framing.parse_reply(inside) == (0x02017D7E, [0x06050403], 1, Refusal.NONE)
    for at in range(len(inside)):
        assert framing.parse_reply(inside[:at]) is None
        for bit in range(8):
            flipped = bytes([*inside[:at], inside[at] ^ 1 << bit, *inside[at + 1 :]])
            assert framing.parse_reply(flipped) is None


@pytest.mark.parametrize("body", [b"\0\0", bytes(8), bytes(5) + b"\x09"])
def test_a_sound_frame_need_not_be_a_reply(body):
    assert framing.parse_reply(framing.frame(body)[1:-1]) is None


@pytest.mark.parametrize(("value", "sizes"), [(None, [126, 126, 48]), (0, [83, 83, 83, 51])])
def test_batches_fill_the_buffers(value, sizes):
    assert [len(batch) for batch in framing.batches([BusAccess(0, value)] * 300)] == sizes
