PYTHON ?= python3
BIN := .venv/bin
AUTOGRADER := $(BIN)/autograder
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

# Paths reach the shell through the environment, unexpanded, so any character in them stays text.
unexport SUBMISSIONS OUT WORKSHEET STUDENT COURSE MARKERS BY FILES
export TP_SUBMISSIONS := $(value SUBMISSIONS)
export TP_OUT := $(value OUT)
export TP_WORKSHEET := $(value WORKSHEET)
export TP_STUDENT := $(value STUDENT)
export TP_MARKERS := $(value MARKERS)
export TP_BY := $(value BY)
export TP_FILES := $(value FILES)
export TP_COURSE := $(or $(value COURSE),$(value TP_COURSE))
OPTIONS = $(if $(TP_OUT),--out="$$TP_OUT") $(FLAGS)

.PHONY: help grade mark split collect export gradescope assignment test lint audit bench pins

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-11s %s\n", $$1, $$2}'
	@echo 'COURSE=name, on any target, picks solution/name.toml.'

grade: .venv/installed ## Grade a class: [SUBMISSIONS=folder or zip] [OUT=results] [STUDENT=id]
	@$(AUTOGRADER) grade $(OPTIONS) $(if $(TP_STUDENT),--student="$$TP_STUDENT") $(if $(TP_SUBMISSIONS),-- "$$TP_SUBMISSIONS")

mark: .venv/installed ## Mark the written answers in a browser: [OUT=results]
	@$(AUTOGRADER) mark $(OPTIONS)

split: .venv/installed ## Share out the marking: MARKERS="Ana,Ben" [BY=question|students] [OUT=results]
	@$(AUTOGRADER) split $(OPTIONS) --markers="$$TP_MARKERS" $(if $(TP_BY),--by="$$TP_BY")

collect: .venv/installed ## Take in the markers' files: [FILES=file or folder] [OUT=results]
	@$(AUTOGRADER) collect $(OPTIONS) $(if $(TP_FILES),-- "$$TP_FILES")

export: .venv/installed ## Fill the LMS's worksheet: WORKSHEET=file.csv [OUT=results]
	@$(AUTOGRADER) export $(OPTIONS) -- "$$TP_WORKSHEET"

gradescope: .venv/installed ## Build dist/gradescope.zip
	@$(AUTOGRADER) gradescope

assignment: .venv/installed ## Build assignment/ and its zip from solution/
	@$(AUTOGRADER) assignment

test: .venv/installed-dev ## Run the project's tests
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/installed-dev ## Run ruff, mypy and import-linter
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: .venv/installed-dev ## Measure the grader's errors on the corpus and on mutants
	$(BIN)/python -m tests.audit $(FLAGS)

bench: .venv/installed-bench ## Time the grader against nbgrader, otter and pytest
	$(BIN)/python -m tests.bench $(FLAGS)

pins: $(BIN)/uv ## Update constraints.txt after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-annotate --no-header --python-version 3.11 pyproject.toml -o constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	@echo "Setting up .venv (once)..."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet uv==0.14.0

.venv/installed: $(BIN)/uv pyproject.toml constraints.txt
	@$(INSTALL) -e .
	@touch $@

.venv/installed-%: .venv/installed
	@$(INSTALL) -e '.[$*]'
	@touch $@
