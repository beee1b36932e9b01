"""Writing predictions, as they arrive, to a folder or to standard output."""

import logging
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from ..errors import CabinsError, InputError
from ..io.files import FileNames, files_in, publishing
from ..io.labelled import remember_results
from ..models.results import Layout, Prediction
from .formats import own, tools
from .formats.format import Format
from .formats.terminal import VIEW

__all__ = ["check_formats", "input_files", "print_predictions", "write_predictions"]

log = logging.getLogger(__name__)

FIXED = {
    "ss2": [tools.SS2],
    "horiz": [tools.HORIZ],
    "netsurfp": [tools.NETSURFP],
    "jalview": [tools.JALVIEW, tools.JALVIEW_FASTA],
    "gff3": [tools.GFF3],
    "a3m": [tools.A3M],
    "json": [own.JSON],
    "view": [VIEW],
}
OPTIONAL_FILES = [
    "predictions.html",
    *(each.file for files in FIXED.values() for each in files if not each.is_per_protein),
]
RESULT_FILES = ["residues.tsv", "proteins.tsv", *OPTIONAL_FILES]


def _files(name: str, layout: Layout) -> list[Format]:
    if name == "png":
        from .formats.picture import PNG  # Pillow is slow to import

        return [PNG]
    if name == "tsv":
        is_per_protein = not layout.residues  # then residues.tsv would print no prediction at all
        return [own.proteins_table(layout) if is_per_protein else own.residues_table(layout)]
    return [own.page()] if name == "html" else FIXED[name]


def check_formats(
    names: Sequence[str], layout: Layout, ids: Iterable[str], folder: Path | None, inputs: Collection[Path]
) -> None:
    """Refuse, before any work, what could not be written."""
    formats = [each for name in names for each in _files(name, layout)]
    if lacking := [name for name in names if _files(name, layout)[0].needs not in ("", *layout.residues)]:
        raise CabinsError(
            f"The format {lacking[0]} needs secondary structure. Add ss to --tasks, or use a model that has it."
        )
    if folder is None:
        if len(names) > 1 or "png" in names or (formats[0].is_per_protein and len(list(ids)) > 1):
            raise CabinsError(f"--format {','.join(names)} makes several files or a picture. Name a folder with -o.")
        return
    endings, file_name = [each.file for each in formats if each.is_per_protein], FileNames()
    written = [each.file for each in formats] + [
        stem + ending for stem in map(file_name, ids if endings else ()) for ending in endings
    ]
    read = {path.resolve() for path in inputs}
    for path in (folder / name for name in written):
        if path.exists() and (path.resolve() in read or (path.suffix == ".a3m" and not _is_our_a3m(path))):
            raise InputError(path, "would be overwritten by a result. Choose another folder for -o.")


def input_files(inputs: Sequence[Path], folder: Path | None) -> list[Path]:
    """The files to predict. If the results' folder is an input too, earlier results in it are not."""

    def is_result(file: Path) -> bool:
        return (
            file.name in RESULT_FILES
            or file.suffix in (".ss2", ".horiz", ".png")
            or (file.suffix == ".a3m" and _is_our_a3m(file))
        )

    wanted = "FASTA files, profiles or alignments"
    is_shared = [bool(folder) and path.resolve() == Path(folder or "").resolve() for path in inputs]
    files = (
        file
        for path, shared in zip(inputs, is_shared, strict=True)
        for file in files_in([path], wanted)
        if not (shared and is_result(file))
    )
    return list(files)


def _is_our_a3m(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.readline(100).startswith(b">ss_pred Cabins")


def _body(layout: Format, prediction: Prediction) -> bytes:
    """Where models are mixed, one may lack what the format needs."""
    body = layout.body(prediction) if layout.needs in ("", *prediction.columns) else b""
    return body.encode() if isinstance(body, str) else body


def print_predictions(predictions: Iterable[Prediction], name: str, layout: Layout, stream: TextIO) -> None:
    chosen = _files(name, layout)[0]
    stream.write(chosen.head)
    for index, each in enumerate(predictions):
        stream.write((chosen.separator if index else "") + _body(chosen, each).decode())
    stream.write(chosen.tail)


def write_predictions(predictions: Iterable[Prediction], names: Sequence[str], layout: Layout, folder: Path) -> None:
    """No file is replaced until all are complete. ``proteins.tsv`` arrives last."""
    asked = [each for name in names if name != "tsv" for each in _files(name, layout)]
    separate, file_name, stem = [each for each in asked if each.is_per_protein], FileNames(), ""
    joined = [each for each in asked if not each.is_per_protein]
    joined += [own.residues_table(layout), own.proteins_table(layout, (lambda: stem) if separate else None)]
    with publishing(folder, last="proteins.tsv") as staged, ExitStack() as files:
        streams = [files.enter_context(staged(each.file).open("wb")) for each in joined]
        for each, stream in zip(joined, streams, strict=True):
            stream.write(each.head.encode())
        for index, prediction in enumerate(predictions):
            stem = file_name(prediction.protein.id) if separate else ""
            for each, stream in zip(joined, streams, strict=True):
                stream.write((each.separator.encode() if index else b"") + _body(each, prediction))
            for each in separate:
                if body := _body(each, prediction):
                    staged(stem + each.file).write_bytes(body)
        for each, stream in zip(joined, streams, strict=True):
            stream.write(each.tail.encode())
    remember_results(folder)
    if old := [
        name for name in OPTIONAL_FILES if (folder / name).exists() and all(each.file != name for each in asked)
    ]:
        log.warning("%s also has %s, from an earlier run.", folder, ", ".join(old))
