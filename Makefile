PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python .ci/install.py
COMPILE := $(BIN)/python -m compileall -qq -x '/site-packages/.*/tests/'
FIRST_IMPORTS := ipykernel.kernelapp, abkit.figures.lesson0, matplotlib.pyplot, ipywidgets, pandas

.PHONY: learn test lint release site benchmark pins

learn: .venv/course
	$(BIN)/abkit learn

test: .venv/tools
	$(COMPILE) abkit
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run after any change to a master or a key: release/ and the graded example are committed.
release: .venv/course
	$(BIN)/abkit release
	$(BIN)/python -m tests.curriculum.example

site: .venv/tools
	$(BIN)/abkit site

benchmark: .venv/tools
	$(INSTALL) ".[benchmark]"
	-$(COMPILE) -j 0 abkit .venv/lib
	$(BIN)/python -m tests.benchmarks

# Run after any change to the dependencies in pyproject.toml.
pins: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/python .ci/pins.py write
	$(BIN)/python .ci/pins.py check

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# JupyterLab does not wait for byte code. Another process compiles it meanwhile, starting with what
# the first cells import. As with pip, that is so even under PYTHONDONTWRITEBYTECODE.
.venv/course: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the course in .venv."
	$(INSTALL) .
	@(PYTHONDONTWRITEBYTECODE= $(BIN)/python -c "import $(FIRST_IMPORTS)"; \
	  nice $(COMPILE) abkit .venv/lib) >/dev/null 2>&1 &
	@touch $@

# The libraries are compiled, as a confined notebook that is first to import one cannot cache it.
.venv/tools: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the course and its test tools in .venv."
	$(INSTALL) ".[test,lint,jupyterhub]"
	-$(COMPILE) -j 0 .venv/lib
	@touch $@ .venv/course
