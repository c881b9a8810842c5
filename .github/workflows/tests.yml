# This workflow has been checked with actionlint, and has not run yet.
name: Tests and wheels

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Everything, on Debian
    runs-on: ubuntu-latest
    # Ubuntu's Chromium is a snap, which cannot read the tests' temporary folders.
    container:
      image: python:3.11-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
      # The checkout belongs to another user than the container's, so git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  others:
    name: Tests, on ${{ matrix.os }} with Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[dev]"
      - run: python -m pytest -n 2 --dist loadfile -q
        env:
          CI: "" # so that a test which needs Chromium or pdfLaTeX is skipped without it

  wheels:
    name: Wheels, on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install cibuildwheel
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
