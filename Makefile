# Every target sets up what it needs. Pass options with ARGS, as in: make run ARGS="--port 8600"
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
# Processes that run the tests: one a core, up to 4. With 0 they run in pytest's own, as a debugger needs.
WORKERS ?= auto
BIN := $(VENV)/bin

# Prints an extra's requirements. Installing ".[extra]" would also put a copy of the project, soon stale, in VENV.
EXTRA := import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"][sys.argv[1]], sep="\n")

.PHONY: run test lint benchmarks
.PRECIOUS: $(VENV)/.extra-%

run: $(VENV)/.requirements
	$(BIN)/python -m core app $(ARGS)

test: $(VENV)/.extra-dev
	$(BIN)/python -m pytest -n $(WORKERS) --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/.extra-benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { echo "Shapewright needs Python 3.14. Install it, or name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.requirements: requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install -r requirements.txt
	@touch $@

$(VENV)/.extra-%: pyproject.toml $(VENV)/.requirements
	@$(BIN)/python -c '$(EXTRA)' $* < pyproject.toml > $@.txt
	$(BIN)/python -m pip install -r requirements.txt -r $@.txt
	@touch $@
