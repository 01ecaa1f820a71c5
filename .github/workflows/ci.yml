name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail, so that `tee` hides no failure

jobs:
  checks:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last is the default. adelie needs a Python before 3.13 for its own environment.
          python-version: |
            3.12
            ${{ matrix.python }}
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: benchmarks-${{ matrix.python }}
          path: .benchmarks/
          include-hidden-files: true

  times:
    name: Time the base and the change on one runner
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: change
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make -C base time-solvers BENCHMARK_JSON="$PWD/old.json"
        continue-on-error: true # a broken base must not block its own fix
      - run: make -C change time-solvers BENCHMARK_JSON="$PWD/new.json"
      - name: Compare
        if: hashFiles('old.json') != ''
        run: |
          # A change that renews the baseline has accepted its new cost: it is shown, and does not fail.
          change/.venv/bin/logitbench compare old.json new.json --markdown | tee -a "$GITHUB_STEP_SUMMARY" ||
            ! cmp --silent {base,change}/tests/benchmarks/baseline.json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: base-and-change
          path: "*.json"
