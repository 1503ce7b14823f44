# The entry points are listed by `make help`. BUILD may lie outside the tree, which is never written to.

BUILD   ?= build
TARGET  ?= host
PREFIX  ?= $(BUILD)/install/$(TARGET)
DEFINES ?=
PYTHON  ?= python3
BIN     := .venv/bin

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifneq ($(V),1)
.SILENT:
endif

# Not in a wheel.
-include make/fuzz.mk tools/dev/speed/speed.mk tools/dev/taint/taint.mk

include make/library.mk
include make/mote.mk
include make/rtl.mk
-include os/firmware.mk

.PHONY: help setup demo test test-long bench figures area link-order derive gateway-bench lint format clean

help:
	echo 'make demo       simulate a 3x3 grid into $(BUILD)/demo'
	echo 'make test       run the tests (make test-long: the slow ones)'
	echo 'make bench      check every target against its budgets (make figures: update the docs)'
	echo 'make area       synthesize the circuits, and update their area in the docs'
	echo 'make link-order find the order of functions that makes the firmware smallest'
	echo 'make gateway-bench  measure the gateway with 2,000 nodes, and update the docs'
	echo 'make fuzz       fuzz the parsers:  FUZZ_SECONDS=300 each'
	echo 'make derive     derive the OPF curves from their rules, and compare'
	echo 'make setup      install the Debian packages and .venv with the motekey command'
	echo 'make firmware   build a MICAz image:  APP=collect SUITE=p256, or CA=dir'
	echo '                $(MK_SUITE_CHOICES)'
	echo '                SECURITY=shared-key or none makes a baseline for simulations'
	echo 'make install    install the library:  TARGET=$(subst $() ,|,$(PROCESSORS)) PREFIX=dir [CA=dir]'
	echo '                micaz takes MCU=, one of $(AVR_PARTS)'
	echo 'make lint       run the linters (make format: reformat)'
	echo 'make clean      remove $(BUILD)'

setup:
	PYTHON='$(PYTHON)' sh make/setup.sh

demo:
	PYTHON='$(PYTHON)' sh make/setup.sh demo
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/motekey demo --out '$(BUILD)/demo'

test: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/pytest -n auto --dist loadfile -m 'not long'

test-long: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/pytest -m long

bench: setup
	rm -f $(BUILD)/figures.json
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/motekey bench --target all --check \
	  --save $(BUILD)/figures.json

figures: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/motekey bench --target all --json \
	  | $(BIN)/python -m dev.bench_page docs/reference/benchmarks.md docs/reference/circuits.md
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/python -m dev.suite_table docs/reference/suites.md
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/python -m dev.area docs/reference/circuits.md --only products

area: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/python -m dev.area docs/reference/circuits.md

link-order: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/python -m dev.link_order os/micaz/link-order.txt

derive: setup
	$(BIN)/python -m codegen.derive

gateway-bench: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/python -m dev.gateway_bench docs/reference/gateway.md

C_FILES   = $(shell find $(wildcard apps crypto examples os protocols tests tools) -name '*.[ch]')
CXX_FILES = $(shell find $(wildcard tests tools) -name '*.cpp')

lint: setup $(GEN)/sources.mk
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	clang-format --dry-run --Werror $(C_FILES) $(CXX_FILES)
	mkdir -p $(BUILD)/cppcheck
	cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr \
	  --std=c11 --std=c++17 -j2 --cppcheck-build-dir=$(BUILD)/cppcheck $(LIB_INCLUDES) \
	  $(CPPCHECK_FLAGS) $(filter %.c,$(C_FILES)) $(CXX_FILES)
	$(MAKE) lint-rtl
	$(MAKE) firmware APP=valve BUILD='$(BUILD)/lint' WARNINGS='$(WARNINGS) -Werror'

format: setup
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format --quiet .
	clang-format -i $(C_FILES) $(CXX_FILES)

clean:
	rm -rf '$(BUILD)'
