PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# Without work stealing, one worker is left with the slow proofs at the end.
PYTEST_FLAGS ?= -n 2 --dist worksteal
ROWS ?= *
PART ?= 1/1

.PHONY: all venv toolchains test test-long lint generated check-generated performance benchmark soundness sizes

# Generate and prove the headline bundle.
all: $(INSTALLED)
	$(BIN)/gen --curve p256 --isa avr

venv: $(INSTALLED)

# Debian ships Python without the module that puts pip in a venv.
$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/install-packages python3-venv
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

# Install whichever compilers and simulators are missing.
toolchains:
	@.ci/install-packages

test: $(INSTALLED) toolchains
	$(BIN)/pytest $(PYTEST_FLAGS)

# Every shipped spec, ISA and strategy, and whatever else is too slow for `make test`.
# PART=3/8 runs the third of eight parts, which are about equally long.
test-long: $(INSTALLED) toolchains
	$(BIN)/pytest $(PYTEST_FLAGS) -m long --part $(PART)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Count the lines of the trusted files again, for docs/soundness.md.
soundness: $(INSTALLED)
	$(BIN)/python tests/support/trusted.py

# Bring generated/ up to date with gen.yaml.
generated: $(INSTALLED)
	$(BIN)/gen

# --full, because here the generator changes without its version changing.
check-generated: $(INSTALLED)
	$(BIN)/gen --check --full

# Measure the generated code, pin the figures, and write docs/performance.md. ROWS='m4-* x86-*' measures only those.
performance: $(INSTALLED) toolchains
	set -f; $(BIN)/python -m benchmarks.performance $(ROWS)

# The time and memory that gen itself takes, for the same page. Use an idle machine.
benchmark: $(INSTALLED) toolchains
	set -f; $(BIN)/python -m benchmarks.generating $(ROWS)

# Measure compiled C, for the estimate by which --opt fit chooses. Run it when a template or a compiler changes.
sizes: $(INSTALLED) toolchains
	$(BIN)/python -m benchmarks.sizes
