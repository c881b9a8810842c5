"""Our report and our loading beside cocopp's own, on baselines of 27 problems and 15 trials."""

import shutil
import subprocess
import sys

from measuring import scratch, seconds

from coco_clustering.problems.catalogue import load_suite

REPORTED = ["cma", "nelder-mead", "random-search"]
LOADED = [*REPORTED, "cma-50-100", "ipop-cma", "kmeans", "kmeans++"]
# cocopp, with the least that lets it finish on this suite.
BARE = """
from coco_clustering.plugin.cocopp_report import without_archives
with without_archives():
    import cocopp, time
    from coco_clustering.plugin.cocopp_data import use_testbed
    from coco_clustering.problems.catalogue import load_suite

    use_testbed(load_suite().problems, is_prepared=True)
    cocopp.genericsettings.dim_related_markers *= 4
    cocopp.genericsettings.dim_related_colors *= 4
    {}
"""
CLOCKED = "start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return done.stdout.decode()


def loading():
    """From the same unpacked folders, without the imports."""
    ours = "import time; from coco_clustering import load_results\n"
    ours += CLOCKED.format(f"load_results({LOADED}).ert()")
    theirs = BARE.format(CLOCKED.format(f"assert all([cocopp.load(name) for name in {LOADED}])"))
    rounds = [[float(python("-c", each).split()[-1]) for each in (ours, theirs)] for _ in range(3)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(
        f"load and ert() ({ours:.1f} s) / cocopp.load ({theirs:.1f} s): {ours / theirs:.2f} (0.5)"
    )


def report():
    """Whole processes. Ours runs before and after, against the machine's drift."""
    command = "-m", "coco_clustering", "report", *REPORTED
    bare = BARE.format(f'assert cocopp.main(["--no-interactive", "-o", "theirs", *{REPORTED}])')
    first, theirs, last = (seconds(python, *each) for each in (command, ("-c", bare), command))
    ours = (first + last) / 2
    print(f"report ({ours:.1f} s) / cocopp.main ({theirs:.0f} s): {ours / theirs:.3f} (0.07)")


if __name__ == "__main__":
    with scratch():
        for solver in LOADED:
            shutil.unpack_archive(load_suite().baselines.archive(solver), ".")
        loading()
        report()
