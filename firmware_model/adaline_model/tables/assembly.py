"""From a table to a data set: its encoding chosen or matched, its rows picked and encoded."""

from dataclasses import replace

from adaline_model.errors import InputError
from adaline_model.tables import labels, matching
from adaline_model.tables.cells import quoted
from adaline_model.tables.datasets import Dataset
from adaline_model.tables.encoding import Encoding, LabelCode
from adaline_model.tables.features import real_values
from adaline_model.tables.fitting import fit
from adaline_model.tables.inputs import encode
from adaline_model.tables.selection import Selection
from adaline_model.tables.split import Split
from adaline_model.tables.table import Table


def fitted(
    table: Table,
    selection: Selection,
    *,
    multiclass: bool = False,
    real: bool = False,
    split: Split | None = None,
) -> Dataset:
    """All rows, under an encoding fitted on those that `split` does not hold out."""
    if table.logic:
        # The option has already chosen among the outputs.
        selection = replace(selection, label=None)
    encoding, notes = fit(table, selection, many=multiclass, real=real, split=split)
    found = matching.Match([code.place for code in encoding.columns], encoding.label.place, notes)
    return _encoded(table, found, encoding, encoding.label)


def matched(table: Table, selection: Selection, encoding: Encoding, *, labelled: bool) -> Dataset:
    label = matching.label_under(selection, encoding)
    found = matching.match(table, encoding, selection)
    if labelled and found.label is None:
        raise InputError(
            f"there are no labels: the column {quoted(label.name)} is absent or empty. "
            "If it has another name here, give --label"
        )
    return _encoded(table, found, encoding, label)


def _encoded(table: Table, found: matching.Match, encoding: Encoding, label: LabelCode) -> Dataset:
    classes = None
    if found.label is not None:
        classes, notes = labels.classes_of(table, found.label, label)
        table = table.noting(*notes)
        if not (chosen := classes != labels.LEFT_OUT).all():
            table, classes = table.take(chosen), classes[chosen]
    x, unseen = (
        (real_values(table, found.inputs), [])
        if encoding.is_real
        else encode(table, found.inputs, encoding)
    )
    return Dataset(
        name=table.name,
        x=x,
        rows=table.rows,
        classes=classes,
        encoding=encoding,
        notes=(*table.notes, *found.notes, *unseen),
        written=tuple(table.columns[place] for place in found.inputs if encoding.is_real),
    )
