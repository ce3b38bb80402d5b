PYTHON ?= python3
CORES ?= 8
PEER_SECONDS ?= 120
DATA_DIR ?= data
VENV := .venv
PEERS := .venv-bench
LOWEST := .venv-lowest
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
# The workflow starts many interpreters, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

# These run again under bounds checks: every kernel, and each search with every kind of score.
KERNEL_TESTS := tests/stats tests/search tests/learners/test_false_edges.py

.PHONY: all docs test test-lowest lint bench

all: $(VENV)/workflow.installed
	$(VENV)/bin/snakemake --cores $(CORES)

docs: $(VENV)/docs.installed
	$(VENV)/bin/mkdocs build

test: lint docs
	$(VENV)/bin/pytest --numprocesses 2 --dist loadfile
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 $(VENV)/bin/pytest --numprocesses 2 --dist loadfile $(KERNEL_TESTS)

# The tests again, with every direct dependency at its lower bound. It needs Python 3.11.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--editable '.[workflow,fci,h5ad]'
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) hypothesis pyagrum pytest pytest-xdist
	PATH="$(CURDIR)/$(LOWEST)/bin:$$PATH" pytest --numprocesses 2 --dist loadfile $(TESTS)

lint: $(VENV)/dev.installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	$(VENV)/bin/snakefmt --check Snakefile workflow
	$(VENV)/bin/snakemake --lint

bench: $(VENV)/workflow.installed $(VENV)/rivals.installed $(PEERS)/installed
	$(VENV)/bin/python benchmarks/peers.py $(PEERS) --limit $(PEER_SECONDS)
	$(VENV)/bin/python benchmarks/scaling.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/compiling.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/limits.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/measurements.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/against_flop.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/lags.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/posterior.py
	for name in screens counts factors hidden_causes curves ordinal; do \
		OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/$$name.py || exit; \
	done
	$(VENV)/bin/python benchmarks/accuracy.py
	$(VENV)/bin/python benchmarks/consensus.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/false_alarms.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/answers.py
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python benchmarks/answers_real.py $(DATA_DIR)

$(PEERS)/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEERS)/python
	$(PEERS)/python/bin/pip install --quiet --requirement $<
	if command -v micromamba; then \
		micromamba create --quiet --yes --prefix $(CURDIR)/$(PEERS)/r --channel conda-forge r-bnlearn; \
	fi
	touch $@

$(VENV)/%.installed: pyproject.toml constraints.txt
	test -x $(VENV)/bin/pip || { $(PYTHON) scripts/check_platform.py && $(PYTHON) -m venv $(VENV); }
	$(VENV)/bin/pip install --quiet --only-binary numba,llvmlite,pygraphviz \
		--constraint constraints.txt --editable '.[$*]'
	touch $@
