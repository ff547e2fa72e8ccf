PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-slow test-browser stress lint demo bench eval docs

test: .venv/dev.installed
	$(BIN)/pytest -q -n 3 --dist worksteal $(ARGS)

test-slow: .venv/dev.installed
	$(BIN)/pytest -q -n 3 --dist worksteal -m slow $(ARGS)

test-browser: .venv/dev.installed
	$(BIN)/pytest -q -m browser $(ARGS)

stress: .venv/dev.installed
	$(BIN)/pytest -q -n 2 -m stress $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports --no-cache

demo: .venv/demo.installed
	@$(BIN)/python -m testbed.demo $(if $(filter 1,$(LIVE)),--live)

bench: .venv/dev.installed
	$(BIN)/python -m benchmarks $(ARGS)

eval: .venv/demo.installed
	$(BIN)/python -m evals $(ARGS)

docs: .venv/dev.installed
	$(BIN)/python docs/generate_commands.py

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/%.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[$*]'
	@touch $@
