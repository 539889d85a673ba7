PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin

.PHONY: run test lint bench

# make run PHOTOS=folder, or without PHOTOS for the demo. LIBRARY and PORT are optional.
run: .venv/with-heic
ifdef PHOTOS
	@# Exit 1 only says that some files were skipped.
	$(BIN)/muntin index "$(value PHOTOS)" $(WHERE) || test $$? -eq 1
	$(BIN)/muntin serve $(WHERE) $(ON)
else
	$(BIN)/muntin demo $(WHERE) $(ON)
endif

WHERE = $(if $(LIBRARY),--library "$(value LIBRARY)")
ON = $(if $(PORT),--port $(PORT))

test: .venv/with-test
	$(BIN)/pytest

lint: .venv/with-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder of the labelled sets (see docs/figures.md), or without DATA for generated houses.
bench: .venv/with-test .venv/with-bench
	.ci/with-postgresql $(BIN)/python -m benchmarks $(if $(DATA),--data "$(value DATA)")

.venv/with-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
