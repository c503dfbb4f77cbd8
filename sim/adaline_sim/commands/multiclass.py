"""`adaline run --multiclass`: one element for each class, trained in RTL; the largest sum wins."""

import math
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from adaline_hdl.networks.bank import CoreBank
from adaline_model.errors import InputError
from adaline_model.networks.bank import Bank
from adaline_model.networks.bank_sizing import size_bank
from adaline_model.networks.saved import FILE_NAMES
from adaline_model.parameters import Choices
from adaline_model.tables.loading import (
    Dataset,
    Source,
    load,
    load_held_out,
)
from adaline_model.tables.selection import Selection
from adaline_model.timing import Timing
from adaline_sim.commands.run import element_summary
from adaline_sim.engines.choice import open_engine
from adaline_sim.networks.answered import Answered
from adaline_sim.networks.bank_bench import BankBench
from adaline_sim.plan import DEFAULT_SECONDS
from adaline_sim.progress import Progress, silent
from adaline_sim.reports.destination import check_destination
from adaline_sim.scoreboard import Scoreboard
from adaline_sim.training import Stop

# Patterns go to the engine in batches of about this many results, to bound the memory.
_BATCH_SUMS = 2**17


@dataclass(frozen=True, kw_only=True, eq=False)
class MulticlassRun:
    """`bank` has the weights read back from the RTL. `updates` counts those of all elements."""

    bank: Bank
    engine: str
    epochs: int
    updates: int
    stopped: Stop
    answered: Answered
    held_out: Answered | None
    cycles: int
    scoreboard: Scoreboard
    reasons: tuple[str, ...]
    advice: str | None = None
    saved_as: Path | None = None

    @property
    def agrees(self) -> bool:
        return not self.scoreboard.mismatches

    def summary(self) -> dict[str, Any]:
        """The keys of a run, with `weights` for each class. No separability test takes part."""
        return {
            **element_summary(self.bank.element(0)),
            "weights": self.bank.weights,
            "separable": None,
            "prediction": None,
            "engine": self.engine,
            "epochs": self.epochs,
            "updates": self.updates,
            "cycles": self.cycles,
            "stopped": self.stopped,
            **self.answered.summary(),
            **({"test": self.held_out.summary()} if self.held_out else {}),
            **self.scoreboard.summary(),
            "agrees": self.agrees,
            "reasons": self.reasons,
        }


def multiclass(
    data: Source,
    selection: Selection = Selection(),
    *,
    choices: Choices = Choices(),
    epochs: int | None = None,
    seconds: float | None = None,
    engine: str | None = None,
    start_from: Bank | Path | str | None = None,
    test: Source | None = None,
    out: Path | str | None = None,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> MulticlassRun:
    """The arguments are the options of `adaline run`.

    With `start_from` and no `epochs` to run, `data` is only recognised, and need not have labels.
    The bank is saved to `out` only if every check agrees.
    """
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a positive number, not {seconds}")
    if seconds is None and epochs is None:
        seconds = DEFAULT_SECONDS
    if out is not None:
        check_destination(Path(out) / FILE_NAMES["bank"], data, test)
    check_destination(vcd, data, test, start_from, out)
    saved = Bank.load(start_from) if isinstance(start_from, Path | str) else start_from
    if saved and not saved.encoding:
        raise InputError("the saved bank has no encoding; save one with `adaline run --out`")
    if saved and saved.encoding and epochs == 0:
        table = load_held_out(data, selection, saved.encoding)
        bank, reasons = saved.changed(choices), tuple[str, ...]()
    else:
        table = load(data, selection, multiclass=True, encoding=saved.encoding if saved else None)
        bank, epochs, reasons = size_bank(table, choices, epochs, saved)
    later = None if test is None else load_held_out(test, selection, table.encoding)

    # Zero weights keep the netlist, and so the cached build, the same from run to run.
    blank = replace(bank, weights=(bank.geometry.checked_weights(None),) * bank.classes)
    presented = len(table.rows) * (1 + epochs)
    with open_engine(
        CoreBank(blank),
        engine,
        cycles=presented * Timing(bank.geometry).cycles_per_training
        + 6 * bank.classes * bank.geometry.weight_count,
        vcd=None if vcd is None else Path(vcd),
        progress=progress,
    ) as running:
        bench = BankBench(running, blank)
        if bank != blank:
            bench.load_weights(bank.weights)
        done, updates, stopped = 0, 0, Stop.EPOCH_LIMIT
        if table.classes is not None:
            done, updates, stopped = _train(bench, table, epochs, seconds, progress)
        answered = _recognise(bench, table)
        held_out = _recognise(bench, later) if later else None
        weights = bench.read_weights()
    result = MulticlassRun(
        bank=replace(bank, weights=weights),
        engine=running.name,
        epochs=done,
        updates=updates,
        stopped=stopped,
        answered=answered,
        held_out=held_out,
        cycles=running.cycle,
        scoreboard=bench.scoreboard,
        reasons=reasons,
        advice=running.advice,
    )
    if out is not None and result.agrees:
        return replace(result, saved_as=result.bank.save(out))
    return result


def _train(
    bench: BankBench, data: Dataset, epochs: int, seconds: float | None, progress: Progress
) -> tuple[int, int, Stop]:
    """The epochs run, the updates made, and why it stopped."""
    started, updates = time.monotonic(), 0
    for epoch in range(1, epochs + 1):
        before, missed = updates, 0
        for rows in _batches(data):
            steps = bench.present(data.x[rows], data.known_classes[rows], data.rows[rows])
            updates += int((steps.deltas != 0).sum())
            missed += int((steps.contest.classes != data.known_classes[rows]).sum())
        progress(f"Epoch {epoch:,} of {epochs:,}: {updates:,} updates, {missed:,} rows not right")
        if bench.scoreboard.mismatches:
            return epoch, updates, Stop.MISMATCH
        if updates == before:
            return epoch, updates, Stop.CONVERGED
        if seconds is not None and time.monotonic() - started >= seconds and epoch < epochs:
            return epoch, updates, Stop.TIME_LIMIT
    return epochs, updates, Stop.EPOCH_LIMIT


def _recognise(bench: BankBench, data: Dataset) -> Answered:
    answers = [
        bench.present(data.x[rows], None, data.rows[rows]).contest.classes
        for rows in _batches(data)
    ]
    return Answered(
        name=data.name,
        rows=data.rows,
        class_names=data.encoding.class_names,
        answers=np.concatenate(answers),
        classes=data.classes,
        notes=data.notes,
    )


def _batches(data: Dataset) -> list[slice]:
    size = min(_BATCH_SUMS // len(data.encoding.class_names), 2**23 // data.x.shape[1])
    return [slice(start, start + size) for start in range(0, len(data.rows), size)]
