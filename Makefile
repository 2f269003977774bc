PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: learn test lint release site benchmark

learn: .venv/course
	$(BIN)/abkit learn

test: .venv/tools
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run after any change to a master or a key: release/ and the graded example are committed.
release: .venv/course
	$(BIN)/abkit release
	$(BIN)/python -m tests.course.example

site: .venv/tools
	$(BIN)/abkit site

benchmark: .venv/tools
	$(BIN)/python -m tests.benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/course: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the course in .venv. The first time, this takes a few minutes."
	$(INSTALL) .
	@touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the course and its test tools in .venv."
	$(INSTALL) ".[test,lint,jupyterhub]"
	@touch $@ .venv/course
