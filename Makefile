PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --dist loadfile --no-loadscope-reorder

.PHONY: up meaning test test-real parts lint bench bench-growth bench-search bench-page pins

up: .venv/installed
	@[ "$$(command -v retenu)" -ef $(BIN)/retenu ] || \
		echo "For the retenu and prefect commands in another terminal: . '$(CURDIR)/$(BIN)/activate'"
	@exec $(BIN)/retenu up $(THINGS)

meaning: .venv/installed
	@$(PIP) --constraint requirements.txt --editable '.[meaning]'
	@exec $(BIN)/retenu search --rebuild

# Three processes keep two cores busy, since the service's tests mostly wait.
test: .venv/installed-dev
	$(PYTEST) --numprocesses 3

# Needs the programs that .ci/run installs: Tesseract, Chromium, Firefox, Node and others.
test-real: parts
	$(PYTEST) -m real --numprocesses 2

parts: .venv/installed-dev
	for part in tests/parts/*.sh; do bash $$part || exit; done

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# PAGES is a folder of real pages: see docs/measurements.md.
bench: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m benchmarks.speed $(PAGES:%=--pages %) $(ONLY:%=--only %)

bench-growth: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m benchmarks.growth $(ONLY)

bench-search: .venv/installed-dev
	$(BIN)/python benchmarks/search.py

bench-page: .venv/installed-dev
	$(BIN)/python benchmarks/page.py

pins:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("retenu needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing into .venv; this takes a minute or two, once."
	@$(PIP) --constraint requirements.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) --requirement requirements.txt --editable .
	@touch $@ .venv/installed
