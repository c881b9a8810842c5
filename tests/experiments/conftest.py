import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import TINY

import coco_clustering as cc


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """Python takes a file for unchanged if an edit keeps its size, within the same second."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture
def run():
    """A small run that starts no process, even for a solver in a file."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda solver, **changes: cc.run(solver, **TINY | {"executor": thread} | changes)
