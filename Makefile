# Every target sets up what it needs, in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := setup.cfg setup.py $(wildcard coco_clustering/problems/*.[ch])

.PHONY: demo test test-all calibration lint sanitize verify bench bench-quick soak portability optima baselines

demo: $(VENV)/installed
	$(BIN)/coco-clustering run examples/my_solver.py:hill_climb -b 100 \
	    --baselines cma,nelder-mead,random-search --output exdata/demo

# The tests start hundreds of processes. Where Python is set to keep no bytecode, each of them would
# compile the package again. The files run in their own order: by default, xdist leaves those with
# few tests to the end, where their long ones keep one core waiting.
test: $(VENV)/installed-dev
	$(BIN)/python -m compileall -q coco_clustering
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -q -m "not slow"

# The tests that are slow by nature. With `make test`, that is every test once.
test-all: $(VENV)/installed-dev
	$(BIN)/python -m compileall -q coco_clustering
	$(BIN)/pytest -n 2 --dist worksteal -q -m slow

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy tools
	$(BIN)/lint-imports

# The kernel's tests, both paths, on a copy built with AddressSanitizer and UBSan (GCC on Linux).
sanitize: $(VENV)/installed-dev
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r coco_clustering data suites build/sanitize
	rm -f build/sanitize/coco_clustering/problems/*.so
	gcc -shared -fPIC -g -O2 -Wall -Werror -ffp-contract=off \
	    -fsanitize=address,undefined -fno-sanitize-recover=all \
	    -I"$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
	    coco_clustering/problems/_kernel.c -o build/sanitize/coco_clustering/problems/_kernel.so
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	    ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH="$(CURDIR)/build/sanitize" \
	    EXPECTED_KERNEL=build/sanitize $(BIN)/pytest -q -s tests/problems/test_kernel.py

# Every shipped proof, by the command. The tests check them too.
verify: $(VENV)/installed
	for suite in suites/*.toml; do $(BIN)/coco-clustering verify --suite $$suite || exit 1; done

# COCO_OBJECT may name COCO's own coco.c, compiled with -O2, for the comparison in C.
bench: bench-quick
	$(BIN)/python benchmarks/running.py
	$(BIN)/python benchmarks/tables.py
	$(BIN)/python benchmarks/bindings.py $(COCO_OBJECT)
	bash -c "time $(BIN)/coco-clustering verify --suite clustering-weber"

bench-quick: $(VENV)/installed
	$(BIN)/pip install -q iohclustering==0.0.3
	$(BIN)/python -m compileall -q coco_clustering
	QUICK=$(filter bench-quick,$(MAKECMDGOALS)) $(BIN)/python benchmarks/evaluation.py
	$(BIN)/python benchmarks/growth.py
	QUICK=$(filter bench-quick,$(MAKECMDGOALS)) $(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/report.py

calibration: $(VENV)/installed
	$(BIN)/python benchmarks/calibration.py
	$(BIN)/python benchmarks/calibration_quality.py
	$(BIN)/python benchmarks/calibration_repeater.py

soak: $(VENV)/installed-dev
	STEPS=10000 $(BIN)/pytest -q -s tests/experiments/test_histories.py
	$(BIN)/python benchmarks/soak.py

portability:
	.ci/portability

# These two make what is missing from data/, so delete first what is to be made again.
optima: $(VENV)/installed
	$(BIN)/python tools/regenerate.py optima

baselines: $(VENV)/installed
	$(BIN)/python tools/regenerate.py baselines build/published
	test -e data/paper-trials.csv || $(BIN)/python tools/regenerate.py paper build/published

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/installed-dev: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ $(VENV)/installed
