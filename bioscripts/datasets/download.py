"""The files of the named datasets: from pinned addresses or a mirror, always against a checksum."""

import csv
import hashlib
import logging
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from urllib.parse import quote

import pooch
import requests
from tqdm import tqdm

from ..errors import CabinsError
from ..io.cache import cache_folder

__all__ = ["fetch", "fetch_one", "files_under", "read_list"]

ORIGIN = "https://raw.githubusercontent.com"
LISTS = Path(__file__).parent / "lists"
RETRIES, TIMEOUT_SECONDS, CONNECTIONS = 2, 20, 8
_REMEDY = (
    "Check the network and run again, or set CABINS_MIRROR to a folder or URL "
    "that holds the files as <owner>/<repo>/<commit>/<path>."
)


def read_list(name: str) -> list[dict[str, str]]:
    with (LISTS / name).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@cache
def _registry() -> dict[str, tuple[str, str]]:
    """Address and SHA-256 by ``<source>/<name>``, where a source is one pinned folder."""
    folders = {
        row["source"]: f"{row['repository']}/{row['commit']}/{row['folder']}" for row in read_list("sources.tsv")
    }
    return {
        f"{row['source']}/{row['name']}": (f"{folders[row['source']].rstrip('/')}/{row['name']}", row["sha256"])
        for row in read_list("checksums.tsv")
    }


def files_under(source: str) -> list[str]:
    return sorted(name for name in _registry() if name.startswith(f"{source}/"))


def fetch(names: Iterable[str]) -> dict[str, Path]:
    """The local path of each file. Files that are already in the cache are not downloaded again."""
    entries = {name: _registry()[name] for name in names}
    source = os.environ.get("CABINS_MIRROR") or ORIGIN
    if not source.startswith(("http://", "https://")):
        folder = Path(source.removeprefix("file://")).expanduser()
        return {name: _mirrored(folder / address, checksum) for name, (address, checksum) in entries.items()}
    pooch.get_logger().setLevel(logging.WARNING)
    urls = {address: f"{source.rstrip('/')}/{quote(address)}" for address, _ in entries.values()}
    store = pooch.create(
        cache_folder() / "data", "", registry=dict(entries.values()), urls=urls, retry_if_failed=RETRIES
    )
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)

    def download(address: str) -> Path:
        (store.abspath / address).parent.mkdir(parents=True, exist_ok=True)  # pooch's own check races
        try:
            return Path(store.fetch(address, downloader=downloader))
        except requests.HTTPError as error:
            assert error.response is not None
            raise CabinsError(
                f"Cannot download {urls[address]}: status {error.response.status_code}. {_REMEDY}"
            ) from error
        except requests.RequestException as error:
            raise CabinsError(f"Cannot download {urls[address]}: no connection. {_REMEDY}") from error
        except ValueError as error:
            raise CabinsError(f"The download of {urls[address]} has the wrong checksum. {_REMEDY}") from error

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        paths = pool.map(download, [address for address, _ in entries.values()])
        shown = tqdm(paths, "downloading", len(entries), unit="file", delay=2, disable=None)
        return dict(zip(entries, shown, strict=True))


def fetch_one(source: str) -> Path:
    """The file of a source that has only one."""
    (path,) = fetch(files_under(source)).values()
    return path


def _mirrored(path: Path, checksum: str) -> Path:
    if not path.is_file():
        raise CabinsError(f"{path} is missing from CABINS_MIRROR. Add it, or unset the variable to download it.")
    if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
        raise CabinsError(f"{path} has the wrong checksum. Replace it, or unset CABINS_MIRROR to download it.")
    return path
