PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: install run test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

# Trains the DDPM and the CNN on simulated data.
run: install
	$(BIN)/python train.py model=cnn augment=ddpm

test: install
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
