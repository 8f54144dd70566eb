# The front door. CMake does the building.
BUILD ?= build
PREFIX ?= /usr/local
# Debian's Python is the one that sees Debian's pytest.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc 2>/dev/null || echo 2)

export JITWICK_BUILD := $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

.PHONY: all demo test bench lint sanitize install package clean

# Configuring every time picks up a runtime that was installed since.
all:
	@scripts/setup.sh --check build
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) --parallel $(JOBS) -- --silent

demo:
	@scripts/setup.sh build mono
	@$(MAKE) all
	@scripts/demo.sh

test:
	@scripts/setup.sh build mono java package test
	@scripts/setup-conda.sh
	@scripts/setup-npm.sh
	@$(MAKE) all
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error
	$(PYTHON) -m pytest tests/runtime --numprocesses $(JOBS) --dist loadfile $(PYTEST_FLAGS)

bench:
	@scripts/setup.sh build mono java test
	@scripts/setup-conda.sh
	@scripts/setup-npm.sh
	@$(MAKE) all
	@$(PYTHON) -u bench/run.py $(BENCH)

lint:
	@scripts/setup.sh build mono java test lint
	@scripts/setup-npm.sh
	@$(MAKE) all
	@PYTHON=$(PYTHON) scripts/lint.sh

sanitize:
	@scripts/setup.sh build mono java test sanitize
	@$(MAKE) all
	@PYTHON=$(PYTHON) scripts/sanitize.sh $(FUZZ)

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

package:
	@scripts/setup.sh build mono java package
	@$(MAKE) all
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
