"""What the Python driver needs of whatever leads to the registers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from adaline_model.errors import ToolError
from adaline_model.peripheral.registers import REFUSALS, Refusal, locate


class BusAccess(NamedTuple):
    """A read of the word at a byte address, or a write of the unsigned `value`."""

    address: int
    value: int | None = None

    def __str__(self) -> str:
        found = locate(self.address)
        place = f"0x{self.address:03X}" + (f" ({found[0].name})" if found else "")
        return f"a read of {place}" if self.value is None else f"a write of {self.value} to {place}"


class DeviceError(ToolError):
    """The peripheral cannot be reached, or does not behave as one."""


class Refused(DeviceError):
    """An access got an error response. Those before it took effect; it and later ones did not."""

    def __init__(self, access: BusAccess, reason: Refusal) -> None:
        super().__init__(f"the peripheral refused {access}: {REFUSALS[reason]}")
        self.access, self.reason = access, reason


class Bus(Protocol):
    def transact(self, accesses: Sequence[BusAccess]) -> list[int]:
        """Carry out `accesses` in order, and return the words read. May raise `Refused`."""
