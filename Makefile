PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
SITE := _build/html/claims.json

.PHONY: book test lab bench mutants browser pdf clean

# Without --all a change in lssvm_core reruns nothing; without -W a failed notebook exits 0.
book: $(READY)
	$(BIN)/jupyter-book build . --all -W -n --keep-going

# loadscope keeps the cells of a notebook together, in order, on one worker.
test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadscope

lab: $(READY)
	$(BIN)/jupyter lab book

bench: $(READY)
	$(BIN)/python -m benchmarks

mutants: $(READY)
	$(BIN)/python -m tools.mutants

browser: $(SITE)
	$(BIN)/python -m tools.browser_check

pdf: $(SITE)
	$(BIN)/python -m tools.pdf

$(SITE): $(READY) _config.yml _toc.yml $(wildcard book/*.* book/_static/* lssvm_core/*.py lssvm_core/*/*.py)
	$(MAKE) book

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
