"""Opening text, compressed or not, and writing files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xopen import xopen

from ..errors import InputError

__all__ = ["Line", "atomic_path", "check_writable", "file_id", "numbered_lines", "plain_name", "write_text"]

Line = tuple[int, str]

LONGEST_LINE = 10_000_000
LARGEST_TEXT = 2_000_000_000
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def numbered_lines(path: Path) -> Iterator[Line]:
    """Lines from 1, without their endings. The path ``-`` is standard input."""
    size = number = 0
    try:
        with xopen(str(path), "rt", encoding="utf-8-sig", errors="replace", threads=0) as stream:
            while line := stream.readline(LONGEST_LINE):
                size, number = size + len(line), number + 1
                if len(line) == LONGEST_LINE:
                    raise InputError(path, f"longer than the limit of {LONGEST_LINE:,} characters.", number)
                if size > LARGEST_TEXT:
                    raise InputError(path, f"larger than the limit of {LARGEST_TEXT:,} characters. Split it.")
                if "\0" in line:
                    raise InputError(path, "binary or UTF-16 data. Save it as plain UTF-8 text.", number)
                yield number, line.rstrip("\r\n")
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(path, f"{error.strerror}. Check the path.") from error
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(path, f"damaged or truncated ({error}). Copy or make it again.") from error


def plain_name(path: Path) -> Path:
    """The file's name without the ending of its compression."""
    return Path(path.stem if path.suffix.lower() in COMPRESSED else path.name)


def file_id(path: Path) -> str:
    """The name without its extensions. Other dots stay: ``NP_000509.1.pssm.gz`` is ``NP_000509.1``."""
    name = plain_name(path)
    while name.suffix.lower() in (".pssm", ".ascii", ".txt") and Path(name.stem).suffix.lower() in _INNER:
        name = Path(name.stem)
    return "_".join(name.stem.split())


_INNER = (".pssm", ".ascii", ".fasta", ".fa", ".faa")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail before a long job, not after it."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(path if path.is_dir() else nearest, os.W_OK):
        raise InputError(path, "cannot be written. Choose another place for -o.")


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
