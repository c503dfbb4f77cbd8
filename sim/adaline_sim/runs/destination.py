"""Refusing an output before the work that is to fill it."""

import os
from pathlib import Path

from adaline_model.errors import InputError
from adaline_model.files import check_writable
from adaline_model.saved import FORMATS


def check_destination(path: Path | str | None, *in_use: object) -> None:
    """`path`, if given, must be writable, and none of the files or saved things `in_use`."""
    if path is None:
        return
    check_writable(path := Path(path))
    if any(names(argument, path) for argument in in_use):
        raise InputError(
            f"cannot write {path}: this command also reads or writes it; choose another name"
        )


def names(argument: object, path: Path) -> bool:
    """Whether `argument` is the file `path`, or a folder whose saved thing lies there."""
    if isinstance(argument, tuple):
        # Patterns, and their labels.
        return any(names(each, path) for each in argument[:2])
    if not isinstance(argument, str | os.PathLike):
        return False
    files = (Path(argument), *(each.file_in(Path(argument)) for each in FORMATS))
    return any(_same_file(path, file) for file in files)


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
