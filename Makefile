PYTHON ?= python3
BIN := .venv/bin
AUTOGRADER := $(BIN)/autograder
# Runs one of .venv's programs here, or in a container if this machine lacks JAX or cannot confine code.
ANYWHERE := $(BIN)/python -m autograder.container
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

# Paths reach the shell through the environment, unexpanded, so any character in them stays text.
unexport SUBMISSIONS OUT WORKSHEET STUDENT COURSE MARKERS BY FILES EARLIER CONTAINER
export TP_SUBMISSIONS := $(value SUBMISSIONS)
export TP_OUT := $(value OUT)
export TP_WORKSHEET := $(value WORKSHEET)
export TP_STUDENT := $(value STUDENT)
export TP_MARKERS := $(value MARKERS)
export TP_BY := $(value BY)
export TP_FILES := $(value FILES)
export TP_EARLIER := $(value EARLIER)
export TP_CONTAINER := $(value CONTAINER)
export TP_COURSE := $(or $(value COURSE),$(value TP_COURSE))
OPTIONS = --remember=.last-out $(if $(TP_OUT),--out="$$TP_OUT") $(FLAGS)

.PHONY: help grade mark split collect export gradescope assignment test lint audit bench pins

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-11s %s\n", $$1, $$2}'
	@echo 'COURSE=name, on any target, picks solution/name.toml.'

grade: .venv/installed ## Grade a class: [SUBMISSIONS=folder or zip] [OUT=results] [STUDENT=id] [EARLIER=folder]
	@$(ANYWHERE) --confinement=needed -- autograder grade $(OPTIONS) $(if $(TP_EARLIER),--earlier="$$TP_EARLIER") \
	    $(if $(TP_STUDENT),--student="$$TP_STUDENT") $(if $(TP_SUBMISSIONS),-- "$$TP_SUBMISSIONS")

mark: .venv/without-jax ## Mark the written answers in a browser: [OUT=results]
	@$(AUTOGRADER) mark $(OPTIONS)

split: .venv/without-jax ## Share out the marking: MARKERS="Ana,Ben" [BY=question|students] [OUT=results]
	@$(AUTOGRADER) split $(OPTIONS) --markers="$$TP_MARKERS" $(if $(TP_BY),--by="$$TP_BY")

collect: .venv/without-jax ## Take in the markers' files: [FILES=file or folder] [OUT=results]
	@$(AUTOGRADER) collect $(OPTIONS) $(if $(TP_FILES),-- "$$TP_FILES")

export: .venv/without-jax ## Fill the LMS's worksheet: WORKSHEET=file.csv [OUT=results]
	@$(AUTOGRADER) export $(OPTIONS) -- "$$TP_WORKSHEET"

gradescope: .venv/without-jax ## Build dist/gradescope.zip
	@$(AUTOGRADER) gradescope

assignment: .venv/installed ## Build assignment/ and its zip from solution/
	@$(ANYWHERE) -- autograder assignment

test: .venv/installed-dev ## Run the project's tests
	@$(ANYWHERE) --confinement=wanted --extra=dev -- pytest -q -n auto --dist loadfile $(FLAGS)

lint: .venv/installed-dev ## Run ruff, mypy and import-linter
	@$(ANYWHERE) --extra=dev -- ruff check
	@$(ANYWHERE) --extra=dev -- mypy
	@$(ANYWHERE) --extra=dev -- lint-imports

audit: .venv/installed-dev ## Measure the grader's errors: [FLAGS="corpus seeds ..."]
	@$(ANYWHERE) --confinement=needed --extra=dev -- python -m tests.audit $(FLAGS)

bench: .venv/installed-bench ## Time the grader against nbgrader, otter and pytest
	@$(ANYWHERE) --confinement=needed --extra=bench -- python -m tests.bench $(FLAGS)

pins: $(BIN)/uv ## Update constraints.txt after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-annotate --no-header --python-version 3.11 pyproject.toml -o constraints.txt

# The Pythons for which every pin has a wheel.
IS_SUPPORTED = $(shell $(PYTHON) -c 'import sys; print((3, 11) <= sys.version_info < (3, 15))' 2>/dev/null)
VERSION = $(or $(shell $(PYTHON) -c 'import platform; print(platform.python_version())' 2>/dev/null),missing)

$(BIN)/uv:
	$(if $(filter True,$(IS_SUPPORTED)),,$(error Python 3.11 to 3.14 is needed, and $(PYTHON) is $(VERSION). Install one and name it, as in `make PYTHON=python3.13 $(MAKECMDGOALS)`))
	@echo "Setting up .venv (once)..."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet uv==0.14.0

# Enough for the commands that run no answer, on any machine. An Intel Mac has none of these four.
.venv/without-jax: $(BIN)/uv pyproject.toml constraints.txt
	@printf '%s\n' jax jaxlib ml-dtypes nbgrader >.venv/left-out.txt
	@$(INSTALL) --excludes .venv/left-out.txt -e .
	@touch $@

# A failure is no error: ANYWHERE then uses a container, and the next command tries again.
.venv/installed: .venv/without-jax
	@rm -f $@
	@{ $(INSTALL) --only-binary jaxlib -e . && $(BIN)/python -c 'import jax' && touch $@; } >.venv/jax.log 2>&1 || true

.venv/installed-%: .venv/installed
	@if [ -e .venv/installed ]; then $(INSTALL) -e '.[$*]' && touch $@; fi
