PYTHON ?= python3
DEV := .venv/bin
RUN := .venv-run/bin

.PHONY: run test benchmark model

run: $(RUN)/.installed
	$(RUN)/nezaket scan examples/comments.csv --mask

test: $(DEV)/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports
	$(DEV)/pytest

benchmark: $(DEV)/.installed
	$(DEV)/python -m benchmarks.detector

model: $(DEV)/.installed
	$(DEV)/nezaket distill --recipe recipes/shipped.toml -o src/nezaket/assets/shipped

$(RUN)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-run
	$(RUN)/pip install --quiet --editable .
	touch $@

$(DEV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
