PYTHON ?= python3

.PHONY: grade
grade:
	@$(PYTHON) selfcheck.pyz
