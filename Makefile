# Needs only Python 3.11 or later and make. Everything else goes into .venv.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint envs/requirements.txt

.PHONY: run tables test lint setup

run: setup  # train, cross-validate and predict, as config.yaml says
	$(BIN)/snakemake --cores $(CORES)

tables: setup  # the classic RS126 and CB513 tables
	$(BIN)/snakemake --cores $(CORES) --configfile workflow/benchmarks.yaml

test: .venv/.test
	$(BIN)/lint-imports
	$(BIN)/pytest

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules

setup: .venv/.installed

.venv/.installed: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Cabins needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.test .venv/.lint .venv/.reference: .venv/.%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	touch $@
