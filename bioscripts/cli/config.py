"""The workflow's configuration: checked, with the file named, and turned into what the rules need."""

import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from ..datasets.names import DESCRIPTIONS, example_folder
from ..errors import InputError
from ..models.model import SHIPPED

__all__ = ["Plan", "command_options"]

TRAINED = "trained"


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
        return [_normalised(item, schema["items"], definitions) for item in items]
    if isinstance(value, str) and ("enum" in schema or types == "boolean"):
        return {"true": True, "false": False}.get(value.lower(), value.lower())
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
        self.datasets: dict[str, str] = {}
        for source in self.config["datasets"]:
            self._add_dataset(source)
        self.inputs = [self._existing(path, "predict.inputs") for path in self.config["predict"]["inputs"]]
        self.models = [
            name if name in (TRAINED, *SHIPPED) else self._existing(name, "predict.models")
            for name in self.config["predict"]["models"]
        ]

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

    def _add_dataset(self, source: str) -> None:
        if source.lower() in DESCRIPTIONS:
            name = source = source.lower()
        elif (folder := Path(source).expanduser()).is_dir():
            name, source = re.sub(r"[^\w.-]", "_", folder.resolve().name), str(folder.resolve())
        else:
            raise self._refusal("datasets", source, f"is neither a folder nor one of: {', '.join(DESCRIPTIONS)}.")
        if self.datasets.setdefault(name, source) != source:
            raise self._refusal("datasets", name, "is the name of two datasets. Rename a folder.")

    def dataset_files(self, name: str) -> list[str] | None:
        """The files of a dataset that is a folder; None for one that is downloaded."""
        source = self.datasets[name]
        if source in DESCRIPTIONS and source != "example":
            return None
        folder = example_folder() if source == "example" else Path(source)
        patterns = ("sequences.fasta*", "residues.tsv*", "profiles/[!.]*")
        return sorted(str(file) for pattern in patterns for file in folder.glob(pattern))

    def input_files(self) -> list[str]:
        """Every file to predict, so that a change to one inside a folder is noticed."""
        paths = [Path(path) for path in self.inputs]
        return [str(file) for path in paths for file in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
