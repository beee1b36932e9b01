"""The user's cache: downloads, converted weights, embeddings and profiles. All of it can be made again."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

__all__ = ["cache_folder", "digest"]


def cache_folder() -> Path:
    return Path(os.environ.get("CABINS_CACHE") or user_cache_path("cabins")).expanduser()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
