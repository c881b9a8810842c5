"""A wheel, built by way of the sdist from what git tracks."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, TINY, coco_files, execute, posix_only, python

import coco_clustering as cc

pytestmark = [pytest.mark.slow, posix_only]


@pytest.fixture
def tracked():
    """The files that git tracks. They are copied to the folder `source`."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    names = execute(["git", "-C", ROOT, "ls-files"]).stdout.splitlines()
    for name in names:
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("source", name))
    return names


def test_the_build_does_without_a_compiler(tracked):
    execute([sys.executable, "setup.py", "build_ext"], env={"CC": "false"}, cwd="source")
    assert not list(Path("source").rglob("*.so"))


def test_the_wheel_is_whole_and_runs_without_its_kernel(tracked):
    """CI has built a wheel already, in the folder that WHEELS names."""
    if "WHEELS" not in os.environ:
        execute([sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source"])
    with zipfile.ZipFile(next(Path(os.getenv("WHEELS", "dist")).glob("*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(".so")]
        packed = {name for name in names if name.startswith("coco_clustering/")}
        wheel.extractall("installed", names)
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
