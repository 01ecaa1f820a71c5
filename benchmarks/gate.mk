# The regression gate on our own solvers. The including Makefile defines BIN and INSTALLED.
BASELINE := tests/benchmarks/baseline.json
BENCHMARK_JSON ?= .benchmarks/latest.json

.PHONY: benchmark baseline time-solvers

benchmark: time-solvers ## Time our solvers, and fail if one does more work than the baseline allows
	$(BIN)/logitbench compare $(BASELINE) "$(BENCHMARK_JSON)"

baseline: time-solvers ## Accept today's work counts as the baseline
	$(BIN)/logitbench compare --renew $(BASELINE) "$(BENCHMARK_JSON)"

time-solvers: $(INSTALLED)
	mkdir -p "$$(dirname "$(BENCHMARK_JSON)")"
	$(BIN)/pytest tests/benchmarks -q --benchmark-only --benchmark-max-time=0.2 \
		--benchmark-columns=min,median,iqr,rounds --benchmark-json="$(BENCHMARK_JSON)"
