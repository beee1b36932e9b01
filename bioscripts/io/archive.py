"""Arrays and JSON in one ``.npz`` file, never a pickle: models, and what workflow steps hand on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CabinsError, InputError
from .files import atomic_path

__all__ = ["open_archive", "write_archive"]

DESCRIPTION = "description"
LARGEST_CONTENT = 16 * 2**30


def write_archive(
    path: Path, kind: str, version: int, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    text = json.dumps({"format": f"cabins-{kind}", "format_version": version, **description})
    content: dict[str, Any] = {DESCRIPTION: np.frombuffer(text.encode(), np.uint8), **arrays}
    with atomic_path(path) as temporary, temporary.open("wb") as stream:
        np.savez(stream, **content)


@contextmanager
def open_archive(path: Path, kind: str, version: int) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
    """The description and the arrays. Whatever fails inside the block is put down to damage."""
    with path.open("rb") as stream:
        try:
            with np.load(stream, allow_pickle=False) as arrays:
                if sum(member.file_size for member in arrays.zip.infolist()) > LARGEST_CONTENT:
                    raise InputError(path, f"unpacks to more than the limit of {LARGEST_CONTENT // 2**30} GB.")
                description = json.loads(arrays[DESCRIPTION].tobytes())
                if description["format"] != f"cabins-{kind}":
                    raise ValueError(description["format"])
                if (found := description["format_version"]) > version:
                    raise InputError(path, f"has format version {found}, from a newer Cabins. Upgrade to open it.")
                yield description, arrays
        except CabinsError:
            raise
        except Exception as error:
            raise InputError(path, f"damaged, or not a Cabins {kind} file. Copy or make it again.") from error
