"""What a user asks of a circuit that learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.parameters import Choices
from adaline_model.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `adaline run` that shape a plan. None leaves a limit to sizing."""

    choices: Choices = Choices()
    epochs: int | None = None
    seconds: float | None = None
    weights: Sequence[Any] | None = None
    init: str = "zero"
    hidden: int | None = None
    seed: int = 0
    progress: Progress = silent

    def __post_init__(self) -> None:
        if self.init not in ("zero", "test"):
            raise InputError(f"--init must be zero or test, not {self.init!r}")
        if self.epochs is not None:
            whole_number("--epochs", self.epochs, 0, 2**62)
        if self.seconds is not None and not self.seconds > 0:
            raise InputError(f"--seconds must be above 0, not {self.seconds}")
