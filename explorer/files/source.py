"""Getting a user's file, within the size limit."""

from os import PathLike
from pathlib import Path

from explorer.core.errors import InputError, LimitError

MOST_BYTES = 2_000_000


def within_limit(size: int, what: str = "This") -> None:
    if size > MOST_BYTES:
        raise LimitError(f"{what} is past the limit of {MOST_BYTES // 1_000_000} MB.")


def file_bytes(path: str | PathLike[str]) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from None
    within_limit(len(data), str(path))
    return data


def as_text(data: bytes | str) -> str:
    from bs4.dammit import UnicodeDammit

    within_limit(len(data))
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""  # type: ignore[arg-type]
