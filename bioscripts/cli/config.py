"""The workflow's configuration: checked, with the file named, and turned into what the rules need."""

import math
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from ..datasets.names import DESCRIPTIONS, MEMBERS, example_folder
from ..errors import InputError
from ..io.files import files_in, plain_name
from ..io.formats import INPUT_ALIASES, INPUT_FORMATS
from ..models.names import SHIPPED
from ..protein import task_names

__all__ = ["Plan", "command_options"]

TRAINED = "trained"
STRUCTURES = (".pdb", ".ent", ".cif", ".mmcif", ".dssp")
RESIDUES_IN_SHARD, SEARCHED_IN_SHARD, MOST_SHARDS = 500_000, 30_000, 1000


def command_options(**options: Any) -> str:
    """Quoted options for the values that are set. True is a flag."""
    flags = {
        f"--{name.replace('_', '-')}": value
        for name, value in options.items()
        if value is not None and value is not False
    }
    return shlex.join(flag if value is True else f"{flag}={value}" for flag, value in flags.items())


def _normalised(value: Any, schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> Any:
    """Read values as they were meant: YAML takes 1e-2 for text, and people write one item without a list."""
    schema = {**definitions.get(schema.get("$ref", "").rpartition("/")[2], {}), **schema}
    types = schema.get("type", [])
    if isinstance(value, dict) and "properties" in schema:
        return {key: _normalised(item, schema["properties"].get(key, {}), definitions) for key, item in value.items()}
    if types == "object" and value is None:
        return {}
    if types == "array" and not isinstance(value, dict):
        items = value if isinstance(value, list) else [] if value is None else [value]
        if isinstance(value, str) and schema.get("x-commas"):
            items = [item.strip() for item in value.split(",")]
        return [_normalised(item, schema["items"], definitions) for item in items]
    if isinstance(value, str) and ("enum" in schema or types == "boolean"):
        return {"true": True, "false": False}.get(value.lower(), value.lower())
    if isinstance(value, int) and not isinstance(value, bool) and types == "string":
        return str(value)
    if isinstance(value, str | float) and ("number" in types or "integer" in types):
        with suppress(ValueError):
            return int(float(value)) if float(value).is_integer() else float(value)
    return value


def _problem(error: ValidationError) -> str:
    place = [key for key in error.absolute_path if isinstance(key, str)]
    assert isinstance(error.schema, Mapping)
    if error.validator != "additionalProperties":
        wanted = error.schema.get("description") if place else "a list of 'name: value' lines"
        return f"{'.'.join(place) or 'the file'}: " + (f"must be {wanted}." if wanted else f"{error.message}.")
    known = {name.lower(): name for name in error.schema["properties"]}
    assert isinstance(error.instance, Mapping)
    unknown = next(str(key) for key in error.instance if key not in known.values())
    close = get_close_matches(unknown.lower(), known, 1)
    remedy = f"Did you mean '{known[close[0]]}'?" if close else f"Use one of: {', '.join(known.values())}."
    return f"unknown setting '{'.'.join([*place, unknown])}'. {remedy}"


class Plan:
    """What a run of the workflow is to do. `files` are the config files, and `base` is the Snakefile's folder."""

    def __init__(self, config: dict[str, Any], files: Iterable[str | Path], base: str | Path) -> None:
        self._base = Path(base)
        self._schema = yaml.safe_load((self._base / "workflow/schemas/config.schema.yaml").read_bytes())
        self._files = {file: self._checked(yaml.safe_load(Path(file).read_bytes()), file) for file in files}
        defaults = yaml.safe_load((self._base / "config.yaml").read_bytes())
        # A section that a later file leaves empty must not erase the defaults.
        self.config = self._checked(
            {key: defaults[key] if value is None and key in defaults else value for key, value in config.items()},
            "--config",
        )
        self.tasks = task_names(",".join(self.config["tasks"]))
        self.datasets, self.tests = (self._named(key) for key in ("datasets", "evaluate"))
        predict = self.config["predict"]
        self.inputs = [self._existing(path, "predict.inputs") for path in predict["inputs"]]
        self.models = [
            name.lower() if name.lower() in (TRAINED, *SHIPPED) else self._existing(name, "predict.models")
            for name in predict["models"]
            if name != TRAINED or self.datasets
        ]
        if self.inputs and not self.models:
            raise self._refusal(
                "predict.models", TRAINED, "needs a dataset to train on. Add one, or name another model."
            )
        self.recipes = {
            name: [{"features": None, **part} for part in parts] for name, parts in self.config["recipes"].items()
        }

    def _checked(self, config: Any, origin: str | Path) -> dict[str, Any]:
        config = _normalised(config, self._schema, self._schema["$defs"])
        for error in Draft202012Validator(self._schema).iter_errors(config):
            raise InputError(origin, _problem(error))
        return config

    def _refusal(self, key: str, value: str, problem: str) -> InputError:
        origin = next((file for file, content in self._files.items() if repr(value) in repr(content)), "--config")
        return InputError(origin, f"{key}: {value} {problem}")

    def _existing(self, path: str, key: str) -> str:
        """Relative to the working folder; the example's files are also found from elsewhere."""
        places = [Path(path).expanduser(), *([self._base / path] if path.startswith("workflow/example") else [])]
        for place in places:
            if place.exists():
                return f"./{place}" if str(place).startswith("-") else str(place)
        raise self._refusal(key, path, "does not exist. Check the path.")

    def _named(self, key: str) -> dict[str, str]:
        """Each dataset's name or folder, by the name of its results."""
        named: dict[str, str] = {}
        for source in self.config[key]:
            if source.lower() in DESCRIPTIONS:
                name = source = source.lower()
            elif (folder := Path(source).expanduser()).is_dir():
                name, source = re.sub(r"[^\w.-]", "_", folder.resolve().name), str(folder.resolve())
            else:
                raise self._refusal(key, source, f"is neither a folder nor one of: {', '.join(DESCRIPTIONS)}.")
            if named.setdefault(name, source) != source:
                raise self._refusal(key, name, "is the name of two datasets. Rename a folder.")
        return named

    def is_structures(self, source: str) -> bool:
        """Whether it is a folder of structure files, from which a dataset is still to be built."""
        names = [] if source in DESCRIPTIONS else [plain_name(file).name.lower() for file in Path(source).iterdir()]
        return not any(re.fullmatch(MEMBERS[0], name) for name in names) and any(
            name.endswith(STRUCTURES) for name in names
        )

    def dataset_files(self, source: str) -> list[str] | None:
        """The files of a dataset that is a folder; None for one that is downloaded."""
        if source in DESCRIPTIONS and source != "example":
            return None
        folder = example_folder() if source == "example" else Path(source)
        if self.is_structures(source):
            return [str(file) for file in files_in([folder], "")]
        members = [file for file in folder.iterdir() if re.fullmatch("|".join(MEMBERS), plain_name(file).name.lower())]
        return sorted(map(str, [*members, *folder.glob("profiles/[!.]*")]))

    def input_files(self) -> list[str]:
        """Every file to predict, so that a change to one inside a folder is noticed."""
        return list(map(str, files_in(map(Path, self.inputs), "FASTA files, profiles or alignments")))

    def shard_count(self) -> int:
        """Unless it is set, enough that a shard takes minutes, not hours, judging by the sizes of the files."""

        def residues(path: Path) -> float:
            is_fasta = plain_name(path).suffix.lower()[1:] not in (*INPUT_FORMATS[1:], *INPUT_ALIASES)
            return path.stat().st_size * (1 if plain_name(path).name == path.name else 3) / (1 if is_fasta else 200)

        size = SEARCHED_IN_SHARD if self.config["predict"]["db"] else RESIDUES_IN_SHARD
        estimate = math.ceil(sum(map(residues, map(Path, self.input_files()))) / size)
        return self.config["predict"]["shards"] or min(max(1, estimate), MOST_SHARDS)

    def section(self, task: str) -> dict[str, Any]:
        return {"rule": None, "decoder": None, "codings": [], **self.config[task if task in ("ss", "asa") else "other"]}
