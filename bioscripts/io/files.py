"""Opening text, compressed or not, and writing files whole or not at all."""

import os
import re
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from xopen import xopen

from ..errors import InputError

__all__ = [
    "FileNames",
    "Line",
    "atomic_path",
    "check_writable",
    "file_id",
    "files_in",
    "numbered_lines",
    "plain_name",
    "publishing",
    "write_text",
]

Line = tuple[int, str]

STAGING = ".cabins-writing-"
LONGEST_NAME = 100
LONGEST_LINE = 10_000_000
LARGEST_TEXT = 2_000_000_000
MOST_BLANK_LINES = 2_000_000  # a spreadsheet has half as many rows
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def numbered_lines(path: Path) -> Iterator[Line]:
    """Lines from 1, without their endings. The path ``-`` is standard input."""
    size = number = blank = 0
    too_large = f"larger than the limit of {LARGEST_TEXT:,} characters. Split it."
    try:
        if str(path) != "-" and path.stat().st_size > LARGEST_TEXT:
            raise InputError(path, too_large)
        with xopen(str(path), "rt", encoding="utf-8-sig", errors="replace", threads=0) as stream:
            while line := stream.readline(LONGEST_LINE):
                size, number = size + len(line), number + 1
                if len(line) == LONGEST_LINE:
                    raise InputError(path, f"longer than the limit of {LONGEST_LINE:,} characters.", number)
                if size > LARGEST_TEXT:
                    raise InputError(path, too_large)
                if (blank := blank + 1 if line.isspace() else 0) > MOST_BLANK_LINES:
                    raise InputError(path, f"over {MOST_BLANK_LINES:,} empty lines in a row. Remove them.", number)
                # MMseqs2 and HH-suite end each entry with a NUL.
                if "\0" in (line := line.rstrip("\r\n").strip("\0")):
                    raise InputError(path, "binary or UTF-16 data. Save it as plain UTF-8 text.", number)
                yield number, line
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
    while name.suffix.lower() in (*_INNER, ".txt") and Path(name.stem).suffix.lower() in _INNER:
        name = Path(name.stem)
    return "stdin" if str(path) == "-" else "_".join(os.fsencode(name.stem).decode(errors="replace").split())


_INNER = (".pssm", ".ascii", ".fasta", ".fa", ".faa", ".a3m", ".a2m", ".afa", ".aln", ".sto", ".hhm", ".mtx")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}-{threading.get_native_id()}.part.{path.name[-100:]}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def files_in(paths: Iterable[Path], wanted: str) -> list[Path]:
    """Each file once, with a folder standing for the files in it. `wanted` says what they should be."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = sorted(file for file in path.glob("[!.]*") if file.is_file()) if path.is_dir() else [path]
        if not found:
            raise InputError(path, f"the folder has no files. Give {wanted}.")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


class FileNames:
    """A safe file name for each id, unique even where letter case is ignored."""

    def __init__(self) -> None:
        self._taken = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))}
        self._counts: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        unique = stem = re.sub(r"[^A-Za-z0-9._-]|^[.-]", "_", name)[:LONGEST_NAME]
        while unique.lower() in self._taken:
            self._counts[stem.lower()] += 1
            unique = f"{stem}_{self._counts[stem.lower()] + 1}"
        self._taken.add(unique.lower())
        return unique


@contextmanager
def publishing(folder: Path, last: str) -> Iterator[Callable[[str], Path]]:
    """Gives a temporary path for each file name. If the block succeeds, they all move into `folder`.

    The file `last` vouches for the others: its old copy goes first, and it arrives last.
    """
    for stale in folder.glob(f"{STAGING}*"):
        if not psutil.pid_exists(int("0" + re.sub(r"\D", "", stale.name)[:9])):
            shutil.rmtree(stale, ignore_errors=True)
    staging, names = folder / f"{STAGING}{os.getpid()}", []
    staging.mkdir(parents=True, exist_ok=True)

    def staged(name: str) -> Path:
        names.append(name)
        return staging / f"{name}.part"

    try:
        yield staged
        if blocked := [name for name in names if (folder / name).is_dir()]:
            raise InputError(
                folder / blocked[0], "is a folder, where a result should go. Move it, or choose another -o."
            )
        (folder / last).unlink(missing_ok=True)
        for name in sorted(names, key=last.__eq__):
            (staging / f"{name}.part").replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def check_writable(path: Path) -> None:
    """Fail before a long job, not after it."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise InputError(nearest, "Not a directory. Choose another place for -o.")
    if not os.access(path if path.is_dir() else nearest, os.W_OK):
        raise InputError(path, "cannot be written. Choose another place for -o.")


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
