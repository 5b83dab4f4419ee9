name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: bash .ci/run
        env:
          # Ubuntu's runners restrict the user namespaces that Chromium's sandbox needs.
          RENDERJOURNAL_NO_SANDBOX: "1"
      - if: runner.os != 'Linux'
        shell: bash
        run: |
          python -m pip install -e ".[test]"
          python -m pytest -n auto
