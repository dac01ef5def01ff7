PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

# On Linux, PyPI's torch brings 3 GB of CUDA packages, so a machine with no NVIDIA GPU gets the build for CPUs.
# `make TORCH=pypi` takes PyPI's all the same.
TORCH ?= $(shell [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1 && echo cpu || echo pypi)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
CPU_TORCH := $(shell grep '^torch==' constraints.txt)+cpu

PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc
PYTHONS := 3.11 3.12 3.13 3.14
OLDEST := build/oldest
# Between them, these use every dependency.
QUICK_TESTS := $(addprefix tests/test_,$(addsuffix .py,formats pipelines shipped \
	explain export features loop metrics parsing privacy_kinds read_exports read_tables serving))
TEST_TOOLS := faker gudhi httpx hypothesis openpyxl pot pytest schemathesis

.PHONY: demo lint types test test-oldest test-platforms

demo: .venv/.installed
	$(BIN)/dialotope extract examples/florist.csv -o demo

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npm run --silent check
	$(BIN)/lint-imports

types: .venv/.installed-dev
	$(BIN)/mypy

test:
	$(MAKE) --no-print-directory --jobs 2 lint types
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# The oldest version of each dependency that pyproject.toml allows, in an environment of its own.
test-oldest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct -r pyproject.toml --extra serve
	$(BIN)/uv pip freeze --quiet --python $(OLDEST) >$(OLDEST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(OLDEST) -c $(OLDEST)/versions.txt $(TEST_TOOLS)
	$(OLDEST)/bin/python -m pytest $(QUICK_TESTS)

# Every dependency has a wheel for each platform and Python, both at its newest and as constraints.txt pins it.
test-platforms: $(BIN)/uv
	@set -e; for platform in $(PLATFORMS); do for python in $(PYTHONS); do for pins in "" "-c constraints.txt"; do \
		echo $$platform $$python $$pins; \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile --quiet pyproject.toml --extra serve $$pins \
			--only-binary :all: --python-platform $$platform --python-version $$python >/dev/null; \
	done; done; done

node_modules/.installed: package.json
	npm install --silent --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(INSTALL) uv

# pip's own sources may have that build, and PyTorch's index is asked only if they do not.
.venv/.torch: constraints.txt | $(BIN)/python
ifeq ($(TORCH),cpu)
	@echo Installing $(CPU_TORCH)
	@$(INSTALL) --no-deps $(CPU_TORCH) 2>/dev/null || $(INSTALL) --no-deps --index-url $(TORCH_INDEX) $(CPU_TORCH) || \
		{ echo "Could not get $(CPU_TORCH). Set TORCH_INDEX to a mirror, or TORCH=pypi for the CUDA build." >&2; exit 1; }
endif
	touch $@

.venv/.installed: pyproject.toml .venv/.torch
	$(INSTALL) -c constraints.txt -e .
	touch $@

.venv/.installed-dev: pyproject.toml .venv/.torch
	$(INSTALL) -c constraints.txt -e ".[dev]"
	touch $@ .venv/.installed
