"""Writing files whole or not at all, and reading JSON."""

import json
import os
import re
import shutil
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from adaline_model.errors import InputError

# Weights pasted from a text carry U+2212. Strings are matched first, so that they stay as typed.
_TYPOGRAPHIC_MINUS = re.compile(rb'("(?:\\.|[^"\\])*+"?)|\xe2\x88\x92')


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty file to fill, which replaces `path` only if the block ends without an error."""
    with _writing(path):
        target = _target(path)
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    try:
        yield draft
        with _writing(path):
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """The file to replace. A rename would destroy a link, a device or a pipe that `path` named."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a device or a pipe; name a file")
    return Path(os.path.realpath(path))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Refuse an output now, and not after the long work that is to fill it."""
    with _writing(path):
        nearest = next(folder for folder in _target(path).parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write every file aside, then rename them all, so that a failure spoils no earlier output."""
    with ExitStack() as drafts:
        for path, content in contents.items():
            draft = drafts.enter_context(drafting(path))
            with _writing(path):
                draft.write_bytes(content.encode() if isinstance(content, str) else content)


def write_file(path: Path, content: str | bytes) -> None:
    write_files({path: content})


def read_json(path: Path) -> dict[str, Any]:
    try:
        return parse_json(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def parse_json(content: bytes, name: str) -> dict[str, Any]:
    try:
        text = _TYPOGRAPHIC_MINUS.sub(lambda match: match[1] or b"-", content)
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is cut short or is not JSON: {error}") from error
    if not isinstance(document, dict):
        raise InputError(f"{name} must hold one JSON object")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The library would silently keep only the last value of a repeated key."""
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"the key {key!r} is given {count} times in one object")
    return dict(pairs)
