"""Writing a set of files into a folder that may hold the user's own work.

Each file ends with a seal: a comment with a checksum of its name and the text above. Only a file
whose seal still holds is ever replaced or removed. Files that can hold no comment have their
checksums in a `Ledger`.
"""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files
from adaline_model.peripheral.views import DRIVER_SOURCES, HEADER

_COMMENTS = {
    **dict.fromkeys((".v", ".sv"), "// {}"),
    **dict.fromkeys((".c", ".h"), "/* {} */"),
    **dict.fromkeys((".md", ".xml"), "<!-- {} -->"),
}
_SEAL = re.compile(rb"[^\n]*adaline-hdl seal for (\S+): (\w+)[^\n]*\n\Z")
# Version 0.1.0 sealed nothing, so its files may have been edited. Each has one of these.
_UNSEALED = re.compile(
    rb"Written by adaline-hdl \d|// A self-checking bench for the module"
    rb"|`rst` is synchronous and active high|description: Lint with Verilator"
    rb"|(peripheral|adaline-hdl)\. SPDX-License-Identifier: 0BSD"
)
_LARGEST_FILE = 2**28


def write_sealed(folder: Path, texts: Mapping[str, str], owner: str) -> tuple[Path, ...]:
    """Write all of `texts` or none, and remove what is left of the `owner`'s earlier files.

    Those of version 0.1.0 are kept, with `.old` after their names.
    """
    contents = {folder / name: _sealed(name, text, owner) for name, text in texts.items()}
    for path in contents:
        check_writable(path)
    found = {path: text for path in {*folder.glob("*"), *contents} if (text := _text(path))}
    owners = {path: _owner(path.name, text) for path, text in found.items()}
    earlier = {*contents, *(folder / f"{owner}{end}" for end in (".md", ".core", "_tb.v"))}
    # Modules in one folder share the files of the C driver, and their datasheets say so.
    driver = {folder / name for name in (HEADER, *DRIVER_SOURCES)}
    sharing = {p.stem for p, text in found.items() if p.suffix == ".md" and HEADER.encode() in text}
    if sharing == {owner}:
        earlier |= driver
    unsealed = {
        path: old
        for path in earlier & found.keys()
        if b"adaline-hdl seal" not in found[path] and _UNSEALED.search(found[path])
        if not (old := path.with_name(f"{path.name}.old")).exists()
    }
    for path in contents:
        if path.exists() and not owners.get(path) and path not in unsealed:
            raise _someone_elses(path, "another folder or --name")
    write_files({**contents, **{old: path.read_bytes() for path, old in unsealed.items()}})
    needed = {*contents, *(driver if sharing - {owner} else ())}
    for path in owners.keys() - needed:
        if path in unsealed or owners[path] == owner:
            path.unlink()
    return tuple(contents)


@dataclass(frozen=True)
class Ledger:
    """The checksums of what one `command` wrote into `folder`, kept there in a hidden file.

    With no such file yet, the `inherited` ones may be replaced: version 0.1.0 wrote them.
    """

    folder: Path
    command: str
    inherited: tuple[str, ...] = ()

    def check(self, *names: str) -> None:
        """Refuse if writing these would lose a file that is not as the command left it."""
        ours = self._intact() if self._file.exists() else self.inherited
        for name in names:
            check_writable(path := self.folder / name)
            if path.exists() and name not in ours:
                raise _someone_elses(path, "another folder")

    def write(self, contents: Mapping[str, bytes]) -> tuple[Path, ...]:
        """Write all of `contents` or none, and remove the command's other earlier files."""
        self.check(*contents)
        stale = self._intact() - contents.keys()
        listing = "".join(f"{_checksum(name, data)} {name}\n" for name, data in contents.items())
        paths = {self.folder / name: data for name, data in contents.items()}
        write_files({**paths, self._file: listing})
        for name in stale:
            (self.folder / name).unlink()
        return tuple(paths)

    @property
    def _file(self) -> Path:
        return self.folder / f".adaline-{self.command}"

    def _intact(self) -> set[str]:
        listed = self._file.read_text("utf-8", "replace").split() if self._file.is_file() else []
        checksums = dict(zip(listed[1::2], listed[::2], strict=False))
        return {
            path.name
            for path in self.folder.glob("*")
            if path.name in checksums and path.is_file()
            if checksums[path.name] == _checksum(path.name, path.read_bytes())
        }


def _someone_elses(path: Path, choice: str) -> InputError:
    return InputError(
        f"{path} was written or edited by someone else, and would be lost; "
        f"move it, or choose {choice}"
    )


def _sealed(name: str, text: str, owner: str) -> str:
    seal = f"adaline-hdl seal for {owner}: {_checksum(name, text.encode())}"
    return text + _COMMENTS.get(Path(name).suffix, "# {}").format(seal) + "\n"


def _text(path: Path) -> bytes | None:
    """The contents of a file that could be one of ours."""
    if path.suffix in (*_COMMENTS, ".core", ".yaml", ".py", ".log", "") and path.is_file():
        with suppress(OSError):
            if path.stat().st_size <= _LARGEST_FILE:
                # A checkout on Windows may have changed the line ends.
                return path.read_bytes().replace(b"\r\n", b"\n")
    return None


def _owner(name: str, text: bytes) -> str | None:
    """For whom we wrote this file. None if we did not, or if it has been changed or renamed."""
    last_line = text.rfind(b"\n", 0, -1) + 1
    seal = _SEAL.match(text, last_line)
    holds = seal and seal[2].decode() == _checksum(name, text[:last_line])
    return seal[1].decode() if seal and holds else None


def _checksum(name: str, data: bytes) -> str:
    return hashlib.sha256(Path(name).name.encode() + b"\0" + data).hexdigest()[:16]
