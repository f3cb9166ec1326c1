# Every target does its own set-up.
#   make build       build/tropism and build/tropism-pgtune
#   make run         trains SAC on Pendulum-v1
#   make venv        .venv/bin/tropism, which also opens Gymnasium's environments
#   make wheel       dist/tropism-*.whl, which needs no compiler and no system library
#   make test        lint, test-c, test-sanitized and test-python, which also run alone
#   make test-full   the same, the slow tests, and the threads under ThreadSanitizer
#   make interface   lists what is newly public in tests/interface; ARGS=--allow-breaks drops what is gone
#   make fixtures    stores the runs and datasets that this release lacks in tests/fixtures/released
#   make planted     plants each bug of tests/planted, which a C test must catch
#   make fuzz        fuzzes each reader for ten minutes; READERS="csv sb3" and FUZZ_SECONDS= change that
#   make bench-limits   times the refusal of a file past each limit
#   make bench       speed beside the peers; ARGS= goes to bench/speed.py, as in ARGS=--help
#   make bench-clusters   its part on many actors alone; ARGS= goes to bench/clusters.py
#   make soak        half an hour of actors on threads, whose memory must stay flat
#   make scores      returns on the built-in tasks; ROW="ppo Acrobot-v1" or ROW=gymnasium picks rows
#   make scores-offline PARTS=mixed   returns from data and from teachers; see bench/offline.py
#   make scores-pgtune   the PostgreSQL tuner beside random search; see bench/pgtune.py

export PYTHON ?= python3
JOBS := $(shell nproc)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(JOBS)

CODE := $(shell find $(wildcard apps bench examples include src tests) \
	-name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
# Folders count too: they change when a file is removed.
PACKAGED := CMakeLists.txt $(shell find $(wildcard cmake include presets python src) \
	-name __pycache__ -prune -o -print)

CONFIGURE := cmake -G Ninja --log-level=WARNING
CTEST := LOCPATH=$(CURDIR)/build/locales ctest -j $(JOBS) --output-on-failure --no-tests=error
COMMA_LOCALE := build/locales/de_DE.UTF-8
PYTEST_MARKS := not slow
# These take minutes under the sanitizers, so only test-full runs them there too.
NOT_SANITIZED := algo/(every_option|learning|values)|backend/gpu

.NOTPARALLEL:
.PHONY: build run venv wheel test test-full test-c test-sanitized test-python lint bench scores clean \
	scores-offline scores-hierarchies scores-pgtune bench-clusters test-setup test-races soak

build:
	@scripts/install-packages build pgtune
	$(CONFIGURE) -B build
	cmake --build build

run: build
	build/tropism train sac Pendulum-v1

venv: .venv/has-tropism

# auditwheel copies in the libraries that libtropism needs; their notices go with them.
wheel: .venv/has-build .venv/has-wheel
	@scripts/install-packages build
	rm -rf dist build-dist/plain
	.venv/bin/pip wheel -q --no-deps --no-build-isolation -C build-dir=build-dist -w build-dist/plain \
		-C 'cmake.define.TROPISM_NOTICES=libcsv3;libgif7;libjansson4;libyaml-0-2' .
	PATH="$(CURDIR)/.venv/bin:$$PATH" auditwheel repair -w dist build-dist/plain/*.whl

# The Python package's build then takes its objects from the cache that build/ has filled.
test: export CC := $(CC)
test: export CMAKE_C_COMPILER_LAUNCHER := ccache
test: export CMAKE_CUDA_COMPILER_LAUNCHER := ccache
test: export CCACHE_NOHASHDIR := 1
test: test-c test-sanitized test-python lint

test-full: PYTEST_MARKS :=
test-full: NOT_SANITIZED :=
test-full: export TROPISM_FULL := 1
test-full: test test-races

test-setup:
	@scripts/install-packages build pgtune python test
	$(CONFIGURE) -B build -DTROPISM_TESTS=ON

test-c: test-setup build $(COMMA_LOCALE)
	$(CTEST) --test-dir build

test-sanitized: test-setup $(COMMA_LOCALE)
	$(CONFIGURE) -B build-sanitized -DTROPISM_TESTS=ON -DTROPISM_SANITIZE=address,undefined \
		-DTROPISM_SKIPPED_TESTS='$(NOT_SANITIZED)'
	cmake --build build-sanitized
	$(CTEST) --test-dir build-sanitized

test-races: test-setup
	$(CONFIGURE) -B build-races -DTROPISM_TESTS=ON -DTROPISM_SANITIZE=thread
	cmake --build build-races --target base_pool run_threads run_thread_agents run_thread_crew
	$(CTEST) --test-dir build-races -R 'base/pool|run/thread'

test-python: build venv .venv/has-test $(COMMA_LOCALE)
	.venv/bin/pytest -n $(JOBS) --dist loadfile -m "$(PYTEST_MARKS)"

lint: test-setup build venv .venv/has-test
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	@echo clang-format && clang-format --dry-run --Werror $(CODE)
	@echo clang-tidy && echo $(filter %.c,$(CODE)) | xargs -n 4 -P $(JOBS) \
		clang-tidy -p build --quiet --extra-arg=-fno-caret-diagnostics

.PHONY: interface fixtures planted fuzz bench-limits
interface: test-setup build venv
	.venv/bin/python tests/python/interface.py $(ARGS)

fixtures: test-setup build venv .venv/has-test
	.venv/bin/python tests/python/released.py

planted: test-setup
	CMAKE_C_COMPILER_LAUNCHER=ccache $(PYTHON) tests/planted/plant.py $(ARGS)

# The corpus, and any input that shows a fault, stay in build-fuzz/corpus.
READERS := checkpoint policy dataset config csv chunk sb3
FUZZ_SECONDS := 600
FUZZ = build-fuzz/corpus/$* -artifact_prefix=build-fuzz/corpus/$*- -max_total_time=$(FUZZ_SECONDS) \
	-timeout=60 -max_len=4096 -print_final_stats=1
fuzz: $(READERS:%=fuzz-%)

fuzz-%: build-fuzz/tests/fuzzer
	$< --reader=$* $(FUZZ)

fuzz-sb3: fuzz-%: build-fuzz/tests/fuzzer venv .venv/has-fuzz
	mkdir -p build-fuzz/corpus/$*
	.venv/bin/python tests/fuzz/sb3.py $(FUZZ)

.PHONY: build-fuzz/tests/fuzzer
build-fuzz/tests/fuzzer:
	@scripts/install-packages build test
	$(CONFIGURE) -B build-fuzz -DCMAKE_C_COMPILER=clang -DTROPISM_TESTS=ON -DTROPISM_CUDA=OFF \
		-DTROPISM_SANITIZE=address,undefined,fuzzer-no-link \
		-DCMAKE_C_FLAGS=-fsanitize-coverage-ignorelist=$(CURDIR)/tests/fuzz/unguided.txt
	cmake --build build-fuzz --target fuzzer

bench-limits: build venv
	.venv/bin/python bench/limits.py

# With ARGS it is bench/speed.py alone.
bench: build venv build-peers/has-bench build-d3rlpy/has-d3rlpy
	@scripts/install-packages bench
	cmake --build build --target peak cnn_update frames
	build-peers/bin/python bench/speed.py --d3rlpy build-d3rlpy/bin/python $(ARGS); speed=$$?; \
		$(if $(ARGS),,$(MAKE) bench-clusters &&) exit $$speed

bench-clusters: build venv build-rllib/has-rllib
	@scripts/install-packages bench
	cmake --build build --target sleeper
	.venv/bin/python bench/clusters.py --rllib build-rllib/bin/python $(ARGS)

soak: build
	$(PYTHON) bench/soak.py $(ARGS)

scores: test-setup venv
	cmake --build build --target command probe ball_and_beam
	.venv/bin/python bench/scores.py $(ROW)

scores-offline: venv build-d3rlpy/has-d3rlpy
	.venv/bin/python bench/offline.py --d3rlpy build-d3rlpy/bin/python $(PARTS)

scores-pgtune: test-setup build venv .venv/has-test
	.venv/bin/python bench/pgtune.py table

scores-hierarchies: build venv
	.venv/bin/python bench/hierarchies.py $(ROW)

clean:
	rm -rf .venv build build-d3rlpy build-dist build-peers build-races build-rllib \
		build-fuzz build-planted build-sanitized build-wheel dist

$(COMMA_LOCALE):
	mkdir -p $(@D)
	localedef -i de_DE -f UTF-8 $@

.venv/has-pip build-peers/has-pip build-d3rlpy/has-pip build-rllib/has-pip:
	@scripts/install-packages python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q 'pip>=25.1'
	@touch $@

# A dependency group of pyproject.toml.
.venv/has-build .venv/has-fuzz .venv/has-test .venv/has-wheel: | .venv/has-pip
build-peers/has-bench: | build-peers/has-pip
# d3rlpy and RLlib each pin an older Gymnasium, so they live apart.
build-d3rlpy/has-d3rlpy: | build-d3rlpy/has-pip
build-rllib/has-rllib: | build-rllib/has-pip
.venv/has-build .venv/has-fuzz .venv/has-test .venv/has-wheel build-peers/has-bench \
		build-d3rlpy/has-d3rlpy build-rllib/has-rllib: pyproject.toml
	$(@D)/bin/pip install -q --group $(@F:has-%=%)
	@touch $@

# With a lasting build folder and build tools, only the sources that changed are compiled again.
.venv/has-tropism: .venv/has-build $(PACKAGED)
	@scripts/install-packages build
	TROPISM_CUDA=ON .venv/bin/pip install -q --no-build-isolation -C build-dir=build-wheel '.[all]'
	@touch $@
