PYTHON ?= python3
BIN := .venv/bin
DEMO_LANG ?= en
EXTRAS ?= dev
INSTALLED := .venv/installed-$(EXTRAS)

.PHONY: demo test lint test-labelstudio test-local-model reference

demo: .venv/installed
	$(BIN)/legivec demo --lang $(DEMO_LANG)

# Two processes fill two cores, and threads of their own would only wait for each other.
# Many images forbid bytecode files, and every command that a test starts would then compile the source again.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

# Label Studio is large and pins its own libraries, so it gets an environment of its own.
test-labelstudio: $(INSTALLED) .venv-labelstudio/bin/label-studio
	PATH="$$PATH:$(CURDIR)/.venv-labelstudio/bin" $(BIN)/pytest -m labelstudio tests/exports

.venv-labelstudio/bin/label-studio:
	$(PYTHON) -m venv .venv-labelstudio
	.venv-labelstudio/bin/python -m pip install --quiet label-studio==1.23.2

# Needs `ollama` on PATH, and downloads a small instruct model (270 MB).
test-local-model: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt huggingface-hub
	CI=true $(BIN)/pytest -m local_model tests/annotate/test_local_model.py

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(INSTALLED)
	$(BIN)/python -m tools.reference

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@ .venv/installed
