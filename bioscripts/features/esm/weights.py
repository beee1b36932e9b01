"""Finding a backbone's weights, and converting them once into the cache."""

import hashlib
import logging
import os
import shutil
from pathlib import Path
from textwrap import shorten

from filelock import FileLock

from ...errors import CabinsError, InputError
from ...io.cache import digest
from .backbones import WEIGHTS_VARIABLE, Backbone, backbone_folder

__all__ = ["CHECK_FILE", "GRAPH_FILE", "converted"]

log = logging.getLogger(__name__)

WEIGHTS_FILE, GRAPH_FILE, CHECK_FILE = "model.safetensors", "model.onnx", "saturation.onnx"


def converted(backbone: Backbone, is_int8: bool = True) -> Path:
    """The folder of the backbone's graph. It appears whole or not at all, and one process at a time makes it."""
    folder = backbone_folder(backbone) / ("int8" if is_int8 else "float32")
    named = _in_named_folder(backbone)
    if (folder / GRAPH_FILE).exists():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / GRAPH_FILE).exists():
            from .graph import saturation_check, write_graph  # slow to import, and needed only once

            source, partial = named or _checked(backbone, _download(backbone)), folder.with_suffix(".part")
            log.info("Converting %s for this computer, once, into %s.", backbone.name, folder)
            for stale in (partial, folder):
                shutil.rmtree(stale, ignore_errors=True)
            partial.mkdir()
            write_graph(backbone, source, partial / GRAPH_FILE, is_int8)
            (partial / CHECK_FILE).write_bytes(saturation_check())
            partial.rename(folder)
    return folder


def _in_named_folder(backbone: Backbone) -> Path | None:
    """The user's folder holds the file itself, or a folder for each backbone, named like its repository."""
    if not (named := os.environ.get(WEIGHTS_VARIABLE)):
        return None
    folder, model = Path(named).expanduser(), Path(backbone.repository).name
    for path in (folder / model / WEIGHTS_FILE, folder.parent / model / WEIGHTS_FILE, folder / WEIGHTS_FILE):
        if path.is_file():
            return _checked(backbone, path)
    raise InputError(folder, f"has no {model}/{WEIGHTS_FILE}. Copy it there from {_address(backbone)}.")


def _checked(backbone: Backbone, path: Path) -> Path:
    """Models are trained on exactly these weights: any others would give confident nonsense."""
    status = path.stat()
    passed = backbone_folder(backbone) / "checked" / digest(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}")
    if not passed.exists():
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != backbone.sha256:
                problem = f"damaged, or not the weights of {backbone.repository}. Get them from {_address(backbone)}."
                raise InputError(path, problem)
        passed.mkdir(parents=True, exist_ok=True)
    return path


def _download(backbone: Backbone) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(backbone.repository, WEIGHTS_FILE, revision=backbone.revision), str):
        return Path(cached)
    log.info("Downloading %s (%s MB) from Hugging Face, once.", backbone.repository, f"{backbone.megabytes:,}")
    try:
        # Offline, this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(backbone.repository, WEIGHTS_FILE, revision=backbone.revision))
        return Path(hf_hub_download(backbone.repository, WEIGHTS_FILE, revision=backbone.revision))
    except Exception as error:  # the hub, its HTTP client and its storage client each have errors of their own
        raise CabinsError(
            f"Cannot download {backbone.repository} ({shorten(str(error), 80) or 'no answer'}). "
            "Connect and run again, name a folder that has it with --weights, "
            "or use --model sequence (to train: --features sequence), which needs no download."
        ) from error


def _address(backbone: Backbone) -> str:
    return f"https://huggingface.co/{backbone.repository}/tree/{backbone.revision}"
