PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test chaos benchmark-backtest lint

demo: .venv/.run
	@$(BIN)/countersign demo $(ARGS)

test: .venv/.test
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

chaos: .venv/.test
	$(BIN)/python -m tests.chaos $(ARGS)

benchmark-backtest: .venv/.test
	$(BIN)/python -m tests.benchmarks.backtest $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@ .venv/.run
