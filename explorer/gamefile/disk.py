"""Reading a user's file within the size limit, and replacing one whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory

from explorer.model.errors import InputError, LimitError

MOST_BYTES = 2_000_000
BYTE_ORDER_MARK = "\ufeff"


def within_limit(size: int, what: str = "This") -> None:
    """Refuse a file of more bytes than any may have."""
    if size > MOST_BYTES:
        raise LimitError(f"{what} is past the limit of {MOST_BYTES // 1_000_000} MB.")


def file_bytes(path: str | PathLike[str]) -> bytes:
    """What a file holds. One past the limit is refused without being read to its end."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from None
    within_limit(len(data), str(path))
    return data


# Longest first, since one mark starts with another.
_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")


def decoded(content: bytes | str) -> tuple[str, str]:
    """A file's text, with any byte order mark, and the encoding that gives the same bytes back."""
    within_limit(len(content))
    if isinstance(content, str):
        return content, "utf-8"
    marked = [name for name in _MARKED_ENCODINGS if content.startswith(BYTE_ORDER_MARK.encode(name))]
    for encoding in [*marked, "utf-8", "windows-1252"]:
        with suppress(UnicodeDecodeError):
            return content.decode(encoding), encoding
    return content.decode("latin-1"), "latin-1"


def as_text(content: bytes | str) -> str:
    """A file's text, in whichever of the usual encodings it is."""
    text, _ = decoded(content)
    return text.removeprefix(BYTE_ORDER_MARK)


def full_path(path: str | os.PathLike[str]) -> Path:
    """Where a path leads, past `~` and links."""
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InputError(f"{path!r} is not the name of a file.")
    # Path's own methods raise RuntimeError on an unknown ~user and on a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


@contextmanager
def replacing(path: str | os.PathLike[str], *, make_parents: bool = False) -> Iterator[Path]:
    """Yields a draft path at which to make a file or a folder. If that ends well, it moves to `path`.

    A file takes the place of a file, and a folder fills an empty folder.
    """
    target = full_path(path)
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise InputError(f"Cannot save {path}: It is not an ordinary file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot save {path}: It is read-only.")
        # Only a move within one disk is a single step, so the draft is made as near as can be.
        near = next(folder for folder in (target, *target.parents) if folder.is_dir())
        with TemporaryDirectory(prefix=".draft-", dir=near) as scratch:
            draft = Path(scratch, "draft")
            yield draft
            if make_parents and not target.parent.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
            _move(draft, target)
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from None


def _move(draft: Path, target: Path) -> None:
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.is_file():
            copymode(target, draft)
    if draft.is_dir() and target.is_dir():
        # The folder itself stays, as a terminal may be standing in it.
        for entry in list(draft.iterdir()):
            entry.replace(target / entry.name)
    else:
        draft.replace(target)
