"""A wheel, built by way of the sdist from what git tracks."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, TINY, coco_files, execute, posix_only, python

import coco_clustering as cc


@posix_only
def test_the_wheel_is_whole_and_runs_without_a_compiler():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    tracked = execute(["git", "-C", ROOT, "ls-files"]).stdout.splitlines()
    for name in tracked:
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("source", name))
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source"]
    execute(build, env={"CC": "false"})
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("coco_clustering/")}
        wheel.extractall("installed")
    shipping = ("coco_clustering/", "data/", "suites/", "postprocessing/")
    expected = {
        name.removeprefix("coco_clustering/") for name in tracked if name.startswith(shipping)
    }
    assert {name.removeprefix("coco_clustering/") for name in packed} == expected
    python(
        f"""
        import sys
        sys.path.insert(0, "installed")
        sys.meta_path[:] = [f for f in sys.meta_path if "editable" not in repr(f).lower()]
        import coco_clustering as cc
        from coco_clustering.problems.objective import KERNEL_NAME
        assert KERNEL_NAME == "NumPy" and "installed" in cc.__file__
        for solver in ("nelder-mead", "kmeans"):
            cc.run(solver, output="numpy", **{TINY})
        """
    )
    for solver in ("nelder-mead", "kmeans"):
        cc.run(solver, output="compiled", **TINY)
    assert coco_files("numpy") == coco_files("compiled") != {}
