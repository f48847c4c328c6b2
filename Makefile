BIN := .venv/bin

.PHONY: bench bench-growth bench-scale demo docs docs-serve fuzz install soak soak-stack test test-quick test-long test-faults test-airflows test-airflow-oldest test-airflow-newest test-pgbouncer test-versions test-floors test-cluster test-apps test-screens lint format lock setup-run setup-dev setup-docs
.NOTPARALLEL:

# Flags go in ARGS: `make demo ARGS="--port 8081"`, `make test ARGS="-k postgres"`.
demo: setup-run
	@exec $(BIN)/pagemodel demo $(ARGS)

install: setup-run

test: lint
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest --numprocesses 2 --dist loadgroup $(ARGS)

# The tests of logic, which need no browser, Postgres or Airflow.
test-quick: setup-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest --numprocesses 2 -m "not slow and not long" $(ARGS)

test-long: setup-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest -m long $(ARGS)

# Kills and restarts the parts of a running crawl, which takes minutes.
test-faults: setup-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest tests/faults $(ARGS)

# Runs the news robots hundreds of times on sites that keep publishing and sometimes fail.
soak: setup-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest tests/soak --capture=no $(ARGS)

# Kills the parts of `pagemodel up` at random for two hours, under twenty scheduled models: ARGS="--minutes 15".
soak-stack: setup-dev
	PYTHONPATH=tests/support $(BIN)/python tests/soak/stack $(ARGS)

# Runs all the scheduler tests on each end of the Airflow pin, and through PgBouncer.
test-airflows: test-airflow-oldest test-airflow-newest test-pgbouncer

SCHEDULER_TESTS := tests/operator -m "long or not long"
test-airflow-oldest test-airflow-newest: test-airflow-%: setup-dev
	@scripts/setup-airflow $*
	PATH="$(CURDIR)/.cache/airflows/$*/bin:$$PATH" pytest $(SCHEDULER_TESTS) $(ARGS)

test-pgbouncer: setup-dev
	PAGEMODEL_TEST_PGBOUNCER=1 PATH="$(CURDIR)/$(BIN):$$PATH" pytest $(SCHEDULER_TESTS) tests/store tests/runs $(ARGS)

# Runs the store on the oldest and the newest Postgres, after the tests that need a second Postgres or driver.
test-versions: setup-dev
	@scripts/setup-versions
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest tests/cli/versions $(ARGS)
	for version in 14 18; do \
		PAGEMODEL_TEST_POSTGRES="$(CURDIR)/.cache/versions/postgres-$$version/bin" PATH="$(CURDIR)/$(BIN):$$PATH" \
			pytest tests/store tests/runs tests/cli/test_doctor_database.py $(ARGS) || exit; \
	done

# Runs the quick tests on the lowest version that pyproject.toml allows of each dependency.
test-floors: setup-dev
	@scripts/setup-floors
	PATH="$(CURDIR)/.cache/floors/bin:$$PATH" pytest --numprocesses 2 -m "not slow and not long" $(ARGS)

# Runs what docker-compose.yaml describes as processes in network namespaces (so as root), then the basic commands on Firefox.
CLUSTER := $(CURDIR)/.cache/cluster
test-cluster: setup-dev
	@scripts/setup-cluster
	PATH="$(CURDIR)/$(BIN):$$PATH:$(CLUSTER)/docker-compose/bin" pytest tests/stack/test_compose.py
	$(CLUSTER)/venv/bin/pytest tests/cluster $(ARGS)
	PATH="$(CURDIR)/$(BIN):$$PATH:$(CLUSTER)/geckodriver/bin" pytest tests/crawl/commands/test_actions.py tests/page -m "" -k firefox

# Crawls other people's grids, admin sites and blogs, each with the model that a new user would write first.
test-apps: setup-dev
	@scripts/setup-apps
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest tests/apps $(ARGS)

# Opens every screen of the studio in each size and theme, checks it, and pictures it in .cache/screens.
test-screens: setup-dev
	rm -rf .cache/screens
	PATH="$(CURDIR)/$(BIN):$$PATH" pytest tests/screens $(ARGS)

# Fuzzes our own parsers: ARGS="--seconds 600 dates yaml". Atheris has wheels for few systems, so it is kept apart.
ATHERIS := .cache/fuzz/atheris
fuzz: setup-dev
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --target $(ATHERIS) "atheris>=3,<4"
	PYTHONPATH=$(ATHERIS) $(BIN)/python tests/fuzz $(ARGS)

lint: setup-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings

bench: setup-dev
	@scripts/setup-bench
	$(BIN)/python benchmarks/compare.py $(ARGS)
	$(BIN)/python benchmarks/corpus.py
	$(BIN)/python benchmarks/offline_tests.py

bench-growth: setup-dev
	$(BIN)/python benchmarks/growth.py $(ARGS)

# With ARGS, only those parts of scale.py run.
bench-scale: setup-dev
	$(if $(ARGS),,$(BIN)/python benchmarks/growth.py)
	$(BIN)/python benchmarks/scale.py $(ARGS)
	$(if $(ARGS),,$(BIN)/python benchmarks/publish.py)

# Builds the manual into .cache/site, and fails on a link or an anchor that leads nowhere.
DOCS := .cache/docs
docs: setup-docs
	$(DOCS)/bin/mkdocs build $(ARGS)

docs-serve: setup-docs
	$(DOCS)/bin/mkdocs serve $(ARGS)

format: setup-dev
	$(BIN)/python scripts/settings_table.py
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	node_modules/.bin/biome check --write

# Keeps the pins that still fit pyproject.toml; ARGS=--upgrade moves them all.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock"
AIRFLOWS := $(COMPILE) --extra corpus --extra warehouse --group airflows
# The oldest Airflow gets the libraries of its release day, as its constraints have them. These few must be newer,
# and that day's SMTP provider cannot be imported.
NEWER := apprise duckdb fastwarc htmldate jsonpath-rfc9535 protego py3langid pyotp python-calamine selectolax
OLDEST := --upgrade-package apache-airflow==3.1.0 --exclude-newer 2025-09-26 \
	$(foreach name,$(NEWER),--exclude-newer-package $(name)=false) \
	--exclude-newer-package apache-airflow-providers-smtp=2025-10-15 --exclude-newer-package selenium=2025-10-15
NEWEST := --upgrade-package apache-airflow==3.4.0b2
lock:
	@test -x $(BIN)/uv || scripts/setup-python dev
	$(COMPILE) --all-extras --group dev --output-file requirements/dev.txt $(ARGS)
	$(COMPILE) --constraints requirements/dev.txt --output-file requirements/run.txt
	$(subst pyproject.toml,--group bench,$(COMPILE)) --output-file requirements/bench.txt $(ARGS)
	$(COMPILE) --group cluster --output-file requirements/cluster.txt $(ARGS)
	$(AIRFLOWS) $(OLDEST) --output-file requirements/airflow-oldest.txt
	$(AIRFLOWS) $(NEWEST) --output-file requirements/airflow-newest.txt $(ARGS)
	$(subst pyproject.toml,--group apps,$(COMPILE)) --output-file requirements/apps.txt $(ARGS)
	$(subst pyproject.toml,--group docs,$(COMPILE)) --output-file requirements/docs.txt $(ARGS)

setup-run:
	@scripts/setup-system run
	@scripts/setup-python run

setup-dev:
	@scripts/setup-system dev
	@scripts/setup-python dev
	@scripts/setup-javascript

setup-docs:
	@test -x $(BIN)/uv || scripts/setup-python dev
	@test -x $(DOCS)/bin/python || $(BIN)/uv venv --quiet --python $(BIN)/python $(DOCS)
	@$(BIN)/uv pip sync --quiet --python $(DOCS)/bin/python requirements/docs.txt
