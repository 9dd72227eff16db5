PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: install mysql run test test-browser test-recovery lint accuracy requirements

install: .venv/.requirements

# The driver for MySQL and MariaDB. It is compiled here: see docs/deployment.md.
mysql: .venv/.requirements-mysql

run: .venv/.requirements
	@exec $(BIN)/docflow serve

test: .venv/.requirements-dev
	$(PYTEST) -m 'not browser and not recovery' $(ARGS)

# The tests that drive Chromium.
test-browser: .venv/.requirements-dev
	$(PYTEST) -m browser $(ARGS)

# The tests that wait for crashes, outages and restores.
test-recovery: .venv/.requirements-dev
	$(PYTEST) -m recovery $(ARGS)

lint: .venv/.requirements-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Score every labelled document in CORPUS against benchmarks/baseline.tsv. ARGS=--update stores it.
accuracy: .venv/.requirements-dev
	@test -n "$(CORPUS)" || { echo "Name the corpus: make accuracy CORPUS=folder" >&2; exit 2; }
	$(BIN)/python -m benchmarks.accuracy $(CORPUS) $(ARGS)

# Pin the versions that .venv holds, after a change to pyproject.toml or an upgrade.
requirements:
	$(BIN)/python -m pip install --quiet --editable '.[dev,mysql]'
	$(BIN)/python scripts/pin.py

.venv/.%: %.txt requirements.txt pyproject.toml
	@command -v $(PYTHON) >/dev/null || \
		{ echo "docflow needs Python 3.11 or later, and $(PYTHON) was not found." >&2; exit 1; }
	@$(PYTHON) scripts/install.py $<
	@touch $@ .venv/.requirements
