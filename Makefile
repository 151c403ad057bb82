PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(VENV) --constraints requirements.lock --editable
READY := $(VENV)/has-als
TESTS := $(VENV)/has-als,test
SOURCE ?= notebooks/assignments/source

.PHONY: help setup figures quick lab test test-browser test-course lint bench tune assignments grade quiz slides site clean
.PRECIOUS: $(VENV)/has-%

help: ## list these commands
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /: /'

$(VENV)/made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==0.13.15
	@touch $@

# has-site, for example, installs the project with its "site" extra, at the locked versions.
$(VENV)/has-%: pyproject.toml requirements.lock $(VENV)/made
	$(INSTALL) ".[$*]"
	@touch $@

setup: $(TESTS) ## create .venv with the locked packages

figures: $(READY) ## run every lesson; ARGS="05 -p n_seeds 3" passes options on
	$(BIN)/pu-lib figures $(ARGS)

quick: $(READY) ## a small run of every lesson, into build/quick
	$(BIN)/pu-lib figures --quick $(ARGS)

lab: $(READY) ## open copies of the lessons, in work/
	$(BIN)/pu-lib lab

test: $(TESTS) ## run the tests, on up to four cores; no data or network is needed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses logical --maxprocesses 4 --dist worksteal $(ARGS)

test-browser: $(TESTS) $(VENV)/has-browser site ## drive JupyterLab and the site in Chromium
	$(BIN)/python -m pytest tests/browser $(ARGS)

test-course: $(TESTS) $(VENV)/has-teach ## try the checks on right and wrong answers, and mark made-up classes
	$(BIN)/python -m pytest tests/course $(ARGS)

lint: $(READY) $(VENV)/has-lint ## ruff on everything, mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY) $(VENV)/has-bench ## measure time and memory, into data/results
	$(BIN)/python benchmarks/bench.py $(ARGS)

tune: $(READY) ## search every recommender's settings, into data/results
	$(BIN)/python benchmarks/tune.py $(ARGS)

assignments: $(VENV)/has-teach ## write the students' notebooks; SOURCE=DIR, SEED=N and OUT=DIR are optional
	$(BIN)/pu-lib assignments --source "$(SOURCE)" $(if $(SEED),--seed $(SEED)) $(if $(OUT),--out "$(OUT)") $(ARGS)

grade: $(VENV)/has-teach ## mark SUBMISSIONS=ZIP or DIR, with the release's SOURCE and SEED; GRADEBOOK=FILE is optional
	$(BIN)/pu-lib grade "$(SUBMISSIONS)" --source "$(SOURCE)" $(if $(SEED),--seed $(SEED)) $(if $(OUT),--out "$(OUT)") $(if $(GRADEBOOK),--gradebook "$(GRADEBOOK)") $(ARGS)

quiz: $(VENV)/has-teach ## write a quiz or an exam, such as with ARGS="02 03 --format moodle"
	$(BIN)/pu-lib quiz $(ARGS)

slides: $(VENV)/has-site ## build a deck for each week, in build/slides
	$(BIN)/python docs/site/slides.py

site: $(VENV)/has-site slides ## build the study as a static book, in build/site
	$(BIN)/python docs/site/build.py

clean: ## remove build/ and caches; work/, marks/, data and .venv stay
	rm -rf build dist .pytest_cache .mypy_cache .ruff_cache .hypothesis
