PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Work stealing leaves neighbouring cases, which share fits, on one worker.
PYTEST := $(BIN)/pytest -n auto --dist worksteal -q

.PHONY: lab test unit full lint frameworks speed

lab: $(READY)  ## the digits study, checked against baselines/, and its report
	$(PYTEST) benchmarks/study --study-report lab.html

test: $(READY)  ## the tests, and the study's first eight seeds
	$(PYTEST) -m "not slow and not later_seed"

unit: $(READY)  ## tests/ alone, without the benchmarks
	$(PYTEST) tests

full: $(READY)  ## those and the long simulations
	$(PYTEST) -m ""

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

frameworks: $(READY)  ## other libraries' models and tables, and the encoders, whose tests skip without them
	$(BIN)/pip install -q -c constraints.txt catboost datasets lightgbm polars skorch xgboost-cpu -e ".[embed]"

speed: $(READY)  ## timings beside the peers; AREAS="find lab" picks some
	$(BIN)/pip install -q -c constraints.txt cleanlab attrs nltk tqdm
	$(BIN)/pip install -q -c constraints.txt --no-deps crowd-kit  # its own list is long
	$(BIN)/python -m benchmarks.speed $(AREAS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
