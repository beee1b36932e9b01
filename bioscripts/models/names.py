"""The shipped models. Their code is elsewhere, so that naming them imports nothing."""

from pathlib import Path

__all__ = ["LENDERS", "SHIPPED", "SHIPPED_FOLDER", "WITH_EMBEDDINGS"]

WITH_EMBEDDINGS = ("fast", "balanced", "best")
SHIPPED = ("profile", "sequence", *WITH_EMBEDDINGS)
SHIPPED_FOLDER = Path(__file__).parent / "shipped"
LENDERS = {"fold": "fold", "location": "fast"}  # the file that serves a task for the shipped models that lack it
