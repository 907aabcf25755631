PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: install run test test-all lint bench studies openapi

install: .venv/.installed

run: install
	$(BIN)/factorscreen serve --demo $(ARGS)

test: .venv/.installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/.installed-dev
	$(PYTEST) $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

studies: .venv/.installed-bench
	$(BIN)/python -m benchmarks.studies $(ARGS)

openapi: install
	$(BIN)/factorscreen openapi > openapi.json

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	$(BIN)/python -c "import factorscreen.server.preload"
	touch $@

.venv/.installed-%: .venv/.installed
	$(PIP) --editable ".[$*]"
	touch $@
