"""Writing a set of text files into a folder that may hold the user's own work.

Each file ends with a seal: a comment with a checksum of the text above it. Only a file whose seal
still holds is ever replaced or removed.
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files

_COMMENTS = {
    **dict.fromkeys((".v", ".sv"), "// {}"),
    **dict.fromkeys((".c", ".h"), "/* {} */"),
    **dict.fromkeys((".md", ".xml"), "<!-- {} -->"),
}
_SEAL = re.compile(rb"[^\n]*adaline-hdl seal for (\S+): (\w+)[^\n]*\n\Z")
# Version 0.1.0 sealed nothing. Each file of its exports has one of these.
_UNSEALED = re.compile(
    rb"Written by adaline-hdl 0\.1\.0|// A self-checking bench for the module"
    rb"|`rst` is synchronous and active high|description: Lint with Verilator"
    rb"|SPDX-License-Identifier: 0BSD[\s\S]*adaline"
)
_LARGEST_FILE = 2**28


def write_sealed(folder: Path, texts: Mapping[str, str], owner: str) -> tuple[Path, ...]:
    """Write all of `texts` or none, and remove what is left of the `owner`'s earlier files."""
    contents = {folder / name: _sealed(name, text, owner) for name, text in texts.items()}
    for path in contents:
        check_writable(path)
        if path.exists() and _owner(path) is None:
            raise InputError(
                f"{path} was written or edited by someone else, and would be lost; "
                "move it, or choose another folder or --name"
            )
    write_files(contents)
    owners = {path: _owner(path) for path in folder.iterdir() if path not in contents}
    others = b"".join(path.read_bytes() for path, by in owners.items() if by not in (None, owner))
    for path, by in owners.items():
        # Modules in one folder share the files of the C driver.
        if by == owner and path.name.encode() not in others:
            path.unlink()
    return tuple(contents)


def _sealed(name: str, text: str, owner: str) -> str:
    seal = f"adaline-hdl seal for {owner}: {_checksum(text.encode())}"
    return text + _COMMENTS.get(Path(name).suffix, "# {}").format(seal) + "\n"


def _owner(path: Path) -> str | None:
    """For whom we wrote this file. None if we did not, or if it has changed."""
    if path.suffix not in (*_COMMENTS, ".core", ".yaml", ".py", ".log", ""):
        return None
    if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        return None
    # A checkout on Windows may have changed the line ends.
    text = path.read_bytes().replace(b"\r\n", b"\n")
    last_line = text.rfind(b"\n", 0, -1) + 1
    if seal := _SEAL.match(text, last_line):
        return seal[1].decode() if seal[2].decode() == _checksum(text[:last_line]) else None
    unsealed = b"adaline-hdl seal" not in text and _UNSEALED.search(text)
    return path.stem.removesuffix("_tb") if unsealed else None


def _checksum(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]
