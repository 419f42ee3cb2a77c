# Each target sets up its own environment in .venv on first use.
WINDOWS := $(filter Windows_NT,$(OS))
PYTHON ?= $(if $(WINDOWS),python,python3)
BIN := .venv/$(if $(WINDOWS),Scripts,bin)

.PHONY: demo test quick lint bench

demo: .venv/has-package
	$(BIN)/embexplore compare mouse --plot mouse.png

test: .venv/has-test
	$(BIN)/python -m pytest

quick: .venv/has-test
	$(BIN)/python -m pytest -m "not slow" --numprocesses auto --maxprocesses 4

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/has-package: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: .venv/has-package
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
