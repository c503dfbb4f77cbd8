"""A peripheral as the hardware of a run."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaline_model.patterns import Integers
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.description import Description
from adaline_model.peripheral.driver import Counters, Driver, Reading
from adaline_model.peripheral.register_model import RegisterModel, Results
from adaline_model.peripheral.registers import Feature
from adaline_model.peripheral.rows import Rows
from adaline_model.support.progress import Progress, silent
from adaline_sim.circuits.base import Circuit, Weights
from adaline_sim.learner import Epochs, Learner
from adaline_sim.scoreboard import Scoreboard
from adaline_sim.system.fitting import InputMap
from adaline_sim.traffic import Columns, Labelled, joined, members

# Rows between two reports of progress.
_PIECE = 256


class CircuitModel(RegisterModel):
    """The golden model of `circuit`, behind the registers of a `description`.

    `updates` counts them as a run does, where the register UPDATES counts patterns.
    """

    def __init__(self, circuit: Circuit, description: Description) -> None:
        self._circuit, self.updates = circuit, 0
        super().__init__(description, circuit.pace)

    def new_model(self) -> Any:
        return self._circuit.model()

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        results = self._circuit.follow(model, x, labels, None)
        if self._circuit.STEP:
            self.updates += self._circuit.updates_in(results[self._circuit.STEP])
        return results


class BoardLearner(Learner):
    """Does everything twice, through the same driver: on the hardware and on the golden model.

    The hardware holds `circuit`, but for its weights and settings. It is reset first, which ends
    whatever an earlier host left running. Epochs are compared by the counters, whose checksum
    covers the sums of every pattern.
    """

    def __init__(
        self,
        name: str,
        driver: Driver,
        circuit: Circuit,
        input_map: InputMap,
        progress: Progress = silent,
    ) -> None:
        self.name, self.scoreboard = name, Scoreboard()
        self.board_weights: Weights = ()
        self._circuit, self._input_map, self._progress = circuit, input_map, progress
        self._registers = twin = CircuitModel(circuit, driver.description)
        self._hardware, self._twin, self.model = driver, Driver(twin), twin.model
        self._loaded: tuple[Labelled, Rows | None] | None = None
        self._epochs = self._cycles = 0

        driver.reset()
        driver.write_settings(settings := self._twin.read_settings())
        self.scoreboard.check("the board", "the settings", settings, driver.read_settings(), None)
        # A bitstream that was built from something saved wakes up with its weights.
        if circuit.STEP:
            self._write_weights(driver, circuit.weights)

    @property
    def cycles(self) -> int:
        return self._cycles

    def load_weights(self, weights: Weights) -> None:
        for driver in (self._hardware, self._twin):
            self._write_weights(driver, self._input_map.spread(weights))

    def read_weights(self) -> Weights:
        values: list[int] = []
        for element, _ in enumerate(self._circuit.weight_rows):
            seen, wanted = (_select(each, element).read_weights() for each in self._drivers)
            whose = f" of element {element}" if self._hardware.elements > 1 else ""
            for index, (want, got) in enumerate(zip(wanted, seen, strict=True)):
                self.scoreboard.check(f"weight w{index}{whose}", "the value", want, got, None)
            values += seen
        self.board_weights = self._circuit.weights_from(values)
        return self._input_map.gathered(self.board_weights)

    def store(self, patterns: Labelled) -> Rows | None:
        """Fill the pattern memory, unless it holds this set already. Returns what is left over."""
        if not self._loaded or self._loaded[0] is not patterns:
            rows = Rows(self._input_map.widened(patterns.x), patterns.labels)
            rest = self._twin.load(rows)
            self._hardware.forget()
            for piece in self._pieces(np.arange(self._twin.stored()) + 1, "Storing"):
                self._hardware.store(rows.take(piece))
            self._loaded = patterns, rest
        return self._loaded[1]

    def train(self, patterns: Labelled, epochs: int) -> Epochs:
        rest = self.store(patterns)
        done, converged, earlier_updates = 0, False, self._registers.updates
        while done < epochs and not (converged or (done and self.scoreboard.mismatches)):
            seen, wanted = (driver.run(epochs - done, rest) for driver in self._drivers)
            done += seen.epochs
            subject = f"after epoch {self._epochs + done}"
            self.scoreboard.check(subject, "convergence", wanted.converged, seen.converged, None)
            self._compare_counters(subject)
            # Under a delay, an epoch with no update may have come too soon to show anything.
            is_settled = not self._circuit.pace.delay or self.model.at_rest >= len(patterns.rows)
            converged = seen.converged and is_settled
        self._epochs += done
        updates = self._registers.updates - earlier_updates
        return Epochs(done, updates, converged, np.zeros(0, np.int64))

    def recognise(self, x: ArrayLike, rows: Integers | None = None) -> Columns:
        if self._circuit.pace.delay:
            # An access makes the updates that are still waiting.
            for driver in self._drivers:
                driver.read_weight(0)
        return self.present(x, None, rows)

    def present(
        self,
        x: ArrayLike,
        labels: NDArray[Any] | None = None,
        rows: Integers | None = None,
        *,
        among: int | None = None,
    ) -> Columns:
        patterns = self._input_map.widened(np.asarray(x))
        numbers = np.arange(1, len(patterns) + 1) if rows is None else rows
        reader = _ResultReader(self._circuit, patterns[:1], self._hardware, labels is not None)
        parts = []
        for piece in self._pieces(numbers, "Recognising" if labels is None else "Training", among):
            given = patterns[piece], None if labels is None else labels[piece]
            seen, wanted = (reader.results(driver, *given) for driver in self._drivers)
            self._compare(wanted, seen, numbers[piece])
            parts.append(seen)
        self._compare_counters("after recognition" if labels is None else f"row {numbers[-1]}")
        results = joined(parts)
        is_complex = self._hardware.description.has(Feature.COMPLEX)
        no_steps = np.zeros((len(patterns), 2) if is_complex else len(patterns), np.int64)
        if self._circuit.STEP:
            results.setdefault(self._circuit.STEP, no_steps)
        return results

    @property
    def _drivers(self) -> tuple[Driver, Driver]:
        return self._hardware, self._twin

    def _write_weights(self, driver: Driver, weights: Weights) -> None:
        for element, row in enumerate(self._circuit.with_weights(weights).weight_rows):
            _select(driver, element).write_weights(row)

    def _pieces(
        self, numbers: Integers, doing: str, among: int | None = None
    ) -> Iterator[Integers]:
        count = len(numbers)
        for start in range(0, count, _PIECE):
            at = numbers[start] if among else start + 1
            self._progress(f"{doing}: row {at:,} of {among or count:,}")
            yield np.arange(start, min(start + _PIECE, count))

    def _compare(self, wanted: Columns, seen: Columns, numbers: Integers) -> None:
        no_cycles, wanted = np.full(len(numbers), None), members(wanted)
        for name, column in members(seen).items():
            self.scoreboard.compare(
                f"the {name}", wanted[name], column, no_cycles, lambda at: f"row {numbers[at]}"
            )

    def _compare_counters(self, subject: str) -> None:
        seen, wanted = (driver.counters() for driver in self._drivers)
        for name, want, got in zip(Counters._fields, wanted, seen, strict=True):
            self.scoreboard.check(subject, f"the counter {name.upper()}", want, got, None)
        # The counter wraps around; the total does not.
        self._cycles += (seen.cycles - self._cycles) % 2**32


class _ResultReader:
    """Puts the results of `circuit` together from the registers that show their fields.

    The model's result for one `example` tells the fields. Steps are read only in `training`.
    """

    def __init__(
        self, circuit: Circuit, example: NDArray[Any], driver: Driver, training: bool
    ) -> None:
        self._fields: dict[str, list[Reading]] = {}
        for name, column in circuit.follow(circuit.model(), example, None, None).items():
            register = reg.RESULT_FIELDS.get(name)
            if register is None or (register is reg.DELTA and not training):
                continue
            if driver.description.has(Feature.COMPLEX):
                self._fields[name] = list(map(Reading, driver.description.showing(register)))
                continue
            elements = range(driver.hidden, driver.elements) if column.ndim == 2 else [None]
            self._fields[name] = [Reading(register, element) for element in elements]
        # Each register once, and each element selected once.
        unique = dict.fromkeys(each for readings in self._fields.values() for each in readings)
        self._readings = sorted(unique, key=lambda reading: reading.element or 0)

    def results(self, driver: Driver, x: NDArray[Any], labels: NDArray[Any] | None) -> Columns:
        read = dict(zip(self._readings, driver.present(x, labels, self._readings).T, strict=True))
        results = {}
        for name, readings in self._fields.items():
            first = readings[0]
            if first.element is not None or len(readings) > 1:
                results[name] = np.column_stack([read[reading] for reading in readings])
            elif part := first.register.fields.get(name):
                results[name] = (read[first] & part.mask) >> part.offset
            else:
                results[name] = read[first]
        return results


def _select(driver: Driver, element: int) -> Driver:
    if driver.elements > 1:
        driver.select(element)
    return driver
