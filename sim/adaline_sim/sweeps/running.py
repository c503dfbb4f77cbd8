"""From points to rows: finished jobs come from the store, and the rest go to workers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import Any

import loky

from adaline_hdl.fpga.devices import Device
from adaline_model.errors import ToolError
from adaline_sim.progress import Progress
from adaline_sim.sweeps import jobs, store
from adaline_sim.sweeps.grid import Point
from adaline_sim.sweeps.jobs import Job, Problem
from adaline_sim.sweeps.outcomes import Failed
from adaline_sim.sweeps.rows import Row
from adaline_sim.sweeps.workers import Processes, Workers


class Runner(ExitStack):
    """A context manager. Its workers start only if there is work, and stop when it is left."""

    def __init__(
        self, *, processes: int | None, scheduler: str | None, fresh: bool, progress: Progress
    ) -> None:
        super().__init__()
        self._processes, self._scheduler = processes, scheduler
        self._fresh, self._progress = fresh, progress

    @cached_property
    def _workers(self) -> Workers:
        workers: Workers
        if self._scheduler is not None:
            from adaline_sim.sweeps.cluster import Cluster

            workers = Cluster(self._scheduler, self._progress)
        elif self._processes == 1:
            workers = Workers()
        else:
            workers = Processes(self._processes or loky.cpu_count())
        return self.enter_context(closing(workers))

    def tool_versions(self, device: Device) -> dict[str, str]:
        """Those of the workers, for the client may have no tools."""
        self._progress("Starting Yosys and nextpnr (the very first start can take minutes)…")
        [(_, versions)] = self._workers.each({"versions": self._job(jobs.tool_versions, device)})
        if isinstance(versions, Failed):
            raise ToolError(versions.reason)
        return dict(versions)

    def train(self, problem: Problem, points: Sequence[Point]) -> tuple[list[Row], int]:
        """A row for each point, and how many of them were kept from before."""
        keys = {point: store.job_key(problem.digest, point) for point in points}

        def start(missing: Sequence[str]) -> dict[str, Job]:
            shared, wanted = self._workers.share(problem), set(missing)
            ordered = _cores_first([point for point in points if keys[point] in wanted])
            return {keys[point]: self._job(jobs.train_point, shared, point) for point in ordered}

        answers, reused = self._answers("Training", list(keys.values()), start)
        rows = [
            Row(number=number, point=point, training=answers[keys[point]])
            for number, point in enumerate(points, 1)
        ]
        return rows, reused

    def measure(self, rows: Sequence[Row], device: Device, versions: dict[str, str]) -> list[Row]:
        keys, cores = {}, {}
        for row in rows:
            if (run := row.trained) and not run.disagreements:
                core = (run.geometry, run.settings, device, versions)
                keys[row.number] = key = store.job_key(*core)
                cores[key] = self._job(jobs.measure_core, *core)
        answers, _ = self._answers(
            "Synthesis", list(cores), lambda missing: {key: cores[key] for key in missing}
        )
        return [replace(row, synthesis=answers.get(keys.get(row.number, ""))) for row in rows]

    def _job(self, function: Callable[..., Any], *arguments: object) -> Job:
        return Job(jobs.perform, (store.code_digest(), function, *arguments))

    def _answers(
        self, stage: str, keys: Sequence[str], start: Callable[[Sequence[str]], Mapping[str, Job]]
    ) -> tuple[dict[str, Any], int]:
        answers = {key: found for key in keys if not self._fresh and (found := store.kept(key))}
        if missing := [key for key in keys if key not in answers]:
            self._progress(f"{stage}: {len(missing):,} to run, {len(answers):,} kept from before…")
            for key, answer in self._workers.each(start(missing)):
                if not isinstance(answer, Failed):
                    store.keep(key, answer)
                answers[key] = answer
                self._progress(f"{stage}: {len(answers):,} of {len(keys):,} done")
        return answers, len(keys) - len(missing)


def _cores_first(points: Sequence[Point]) -> list[Point]:
    """One point of each core, then a second of each, so that few workers wait for a compiler."""
    seen = Counter[object]()
    turns = {}
    for point in points:
        core = point.weight_bits, point.lanes, point.stages, point.delay
        seen[core] += 1
        turns[point] = seen[core]
    return sorted(points, key=turns.__getitem__)
