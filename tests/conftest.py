import os
import runpy
import signal
import sys
from pathlib import Path

import pytest
from helpers import python
from hypothesis import HealthCheck, settings

import coco_clustering as cc

os.environ["MPLBACKEND"] = "agg"
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_network(tmp_path_factory):
    guard = Path(__file__).parent / "guard"
    attempts = tmp_path_factory.mktemp("network") / "attempts"
    os.environ["NETWORK_ATTEMPTS"] = str(attempts)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(guard), os.getenv("PYTHONPATH")]))
    runpy.run_path(str(guard / "sitecustomize.py"))
    yield
    assert not attempts.exists(), attempts.read_text()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def archive_cache(tmp_path_factory):
    """The environment in which a plain `import cocopp` finds its lists, and so stays offline."""
    import matplotlib

    cache = tmp_path_factory.mktemp("cache")
    env = {
        "XDG_CACHE_HOME": str(cache),
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(cache),  # the same, for platformdirs on Windows
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "BROWSER": f'"{Path(sys.executable).as_posix()}" -c pass %s',
    }
    empty_lists = """
        import pathlib, urllib.request
        urllib.request.urlretrieve = lambda url, file: pathlib.Path(file).write_text("[]")
        from cocopp import archiving
        archiving.OfficialArchives(archiving.coco_urls[-1])._make_folder_skeleton()
    """
    python(empty_lists, env=env)
    return env


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """Three solvers on Ruspini with k=2 and 3. Copy a folder before changing it."""
    output = tmp_path_factory.mktemp("results")
    common = {"datasets": "ruspini", "k": "2-3", "trials": 6, "budget_multiplier": 100, "jobs": 1}
    names = ("nelder-mead", "random-search", "kmeans")
    return {name: cc.run(name, output=output, **common) for name in names}
