PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt

SAMPLE := submissions/sample
TASKS := visits stars last-review ratings top-k

# Quotes keep the spaces in DATA, but stop the shell from expanding a leading ~. So make does it.
DATA_PATH = $(subst <start>,,$(subst <start>~/,$(HOME)/,<start>$(DATA)))

PRINT_EXTRAS := import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*project["optional-dependencies"], sep=",")

.PHONY: help install submit validate tune report test lint bench constraints

help:
	@echo 'make submit [DATA=DIR]    write leaderboard files into submissions/'
	@echo 'make validate [DATA=DIR]  score each predictor and the stack'
	@echo 'make tune [DATA=DIR]      search for better settings'
	@echo 'make report [DATA=DIR]    write an HTML report'
	@echo 'make test                 run the tests'
	@echo 'make lint                 check style, types and imports'
	@echo 'make bench                run the benchmarks'
	@echo 'make install              build $(VENV); the targets above do so when they must'
	@echo 'make constraints          pin the newest dependencies in constraints.txt'
	@echo
	@echo 'Without DATA, a command runs on generated data for every task, in $(SAMPLE)/.'
	@echo 'ARGS passes options on: make submit DATA=~/yelp ARGS="--preset fast"'

install: $(VENV)/.installed

submit validate tune report: $(VENV)/.installed
ifeq ($(DATA),)
	$(BIN)/podium sample $(SAMPLE)/data
	for task in $(TASKS); do \
		$(BIN)/podium $@ $(SAMPLE)/data/$$task --workdir $(SAMPLE) $(ARGS) || exit; \
	done
else
	$(BIN)/podium $@ "$(DATA_PATH)" $(ARGS)
endif

# An idle BLAS thread spins, and so takes a core from another test process.
test: $(VENV)/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Resolved on the oldest supported Python, so that the pins install on the newer ones too.
# Outside Linux, xgboost-cpu goes by the name xgboost, which sed pins to the same version.
constraints:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	python3.11 -m venv "$$scratch" && \
	extras=$$(python3.11 -c '$(PRINT_EXTRAS)') && \
	"$$scratch/bin/pip" install --quiet --no-compile --editable ".[$$extras]" && \
	"$$scratch/bin/pip" freeze --exclude-editable > "$$scratch/pins" && \
	sed '/^xgboost-cpu==/{p;s/-cpu//;}' "$$scratch/pins" > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo 'Podium needs Python 3.11 or newer. Name one: make install PYTHON=python3.11' >&2; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@$(BIN)/python -c 'import lightgbm' || { \
		echo 'LightGBM did not load. It needs OpenMP: install that, then run make again.' >&2; \
		echo '  Debian, Ubuntu: sudo apt-get install libgomp1' >&2; \
		echo '  Fedora:         sudo dnf install libgomp' >&2; \
		echo '  macOS:          brew install libomp' >&2; \
		exit 1; }
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(PIP_INSTALL) --editable '.[dev]'
	@touch $@
