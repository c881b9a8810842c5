"""The names that the manual shows stay, and the same seed gives the same logs."""

import json
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PARTS = runpy.run_path(str(HERE / "surface.py"))["PARTS"]


def lost(released, now, path=""):
    if not isinstance(released, dict) or not isinstance(now, dict):
        return [] if released == now else [f"{path}: {released} became {now}"]
    return [line for key in released for line in lost(released[key], now.get(key), f"{path} {key}")]


@pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_lost(part):
    released = json.loads((HERE / "released.json").read_text())[part]
    assert released and lost(released, PARTS[part]()) == []
