VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif
SUITE ?= suites/breast_cancer.yaml

# Each set of extras is installed once, and again when pyproject.toml changes.
INSTALLED := $(VENV)/.has-test

.PHONY: run test lint race peers

run: $(VENV)/.has-core ## Run SUITE
	$(BIN)/logitbench run "$(SUITE)"

# The tests start hundreds of processes. Where PYTHONDONTWRITEBYTECODE is set, each would compile our source again.
test: $(INSTALLED) ## Run the tests
	$(BIN)/python -m compileall -q logitbench plugins
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --benchmark-skip

lint: $(VENV)/.has-lint $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: $(VENV)/.has-peers ## Install the other libraries, R's glmnet and adelie; LIBLINEAR needs a C++ compiler
	bash .ci/install-programs "$(VENV)"

race: peers ## Race the estimators against them, on the data files in $LOGITBENCH_DATA
	for suite in race paths cv probes; do $(BIN)/logitbench run suites/$$suite.yaml || exit; done

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	touch $@

include benchmarks/gate.mk
