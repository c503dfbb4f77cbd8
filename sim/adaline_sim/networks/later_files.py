"""A file for a network to recognise, whether the network has an encoding or was typed by hand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_model.networks.answers import Outputs
from adaline_model.networks.fixed_point import FixedPoint
from adaline_model.networks.layered import Network
from adaline_model.networks.plain_tables import read_points, read_signals
from adaline_model.patterns import Integers
from adaline_model.tables import loading
from adaline_model.tables.cells import counted, listed
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset, Source
from adaline_model.tables.selection import Selection
from adaline_sim.networks.answered import Answered


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkData:
    """`x` is as the network takes it. `classes` is 1 where it should answer +1, or None."""

    name: str
    x: NDArray[Any]
    classes: Integers | None
    rows: Integers
    encoding: Encoding
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset) -> "NetworkData":
        return cls(
            name=data.name,
            x=data.x,
            classes=data.classes,
            rows=data.rows,
            encoding=data.encoding,
            notes=data.notes,
        )

    @classmethod
    def quantised(cls, real: Dataset, point: FixedPoint) -> "NetworkData":
        codes, clipped = point.quantise(real.x)
        notes = (*real.notes, *clipped_words(real.rows[np.any(clipped, axis=1)]))
        if (point.values(codes) != real.x)[~clipped].any():
            notes += (f"Values were rounded to the nearest multiple of 1/{point.one}.",)
        return cls(
            name=real.name,
            x=codes,
            classes=None if real.classes is None else (real.labels > 0).astype(np.int64),
            rows=real.rows,
            encoding=real.encoding,
            notes=notes,
        )

    def answered(self, outputs: Outputs) -> Answered:
        """With several outputs no label can be right, and the answer is the list of verdicts."""
        if outputs.verdicts.shape[1] == 1:
            names, classes = self.encoding.class_names, self.classes
            answers = np.array([-1, 1, 0])[outputs.verdicts[:, 0]]
        else:
            distinct, answers = np.unique(outputs.verdicts, axis=0, return_inverse=True)
            names, classes = tuple(map(verdict_words, distinct)), None
        return Answered(
            name=self.name,
            rows=self.rows,
            class_names=names,
            answers=answers.ravel(),
            classes=classes,
            notes=self.notes,
        )


def verdict_words(verdicts: NDArray[Any]) -> str:
    return " ".join((" ?", "+1", "-1")[verdict] for verdict in verdicts.tolist())


def read_for(network: Network, source: Source, selection: Selection) -> NetworkData:
    point, encoding = network.fixed_point, network.encoding
    if point and encoding:
        real = loading.load_held_out(source, selection, encoding)
        return NetworkData.quantised(real, point)
    if point:
        return NetworkData.quantised(read_points(network.inputs, source, selection), point)
    if encoding:
        return NetworkData.of(loading.load_held_out(source, selection, encoding))
    return NetworkData.of(read_signals(network.inputs, source, selection))


def clipped_words(rows: Integers) -> tuple[str, ...]:
    if not len(rows):
        return ()
    where = f"{counted(len(rows), 'row')} ({listed(rows.tolist())})"
    return (f"In {where} a value lies outside the range of the inputs, and was clamped.",)
