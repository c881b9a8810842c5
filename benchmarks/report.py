"""Our report beside cocopp's own, on three baselines: 27 problems and 15 trials each."""

import shutil
import subprocess
import sys

from measuring import scratch, seconds

from coco_clustering.reporting import baselines

SOLVERS = ["cma", "nelder-mead", "random-search"]
# cocopp.main, with the least that lets it finish on this suite.
BARE = f"""
from coco_clustering.reporting.offline import import_cocopp
import_cocopp()
import cocopp
from cocopp import genericsettings, testbedsettings
from coco_clustering.reporting.cocopp_data import ClusteringTestbed

class Bare(ClusteringTestbed):
    def __init__(self, targets):
        super().__init__(targets)
        self.short_names = {{1: "Iris", 2: "Ruspini", 3: "German towns"}}

    def filter(self, data_sets):
        return data_sets

testbedsettings.Bare, testbedsettings.suite_to_testbed["clustering"] = Bare, "Bare"
genericsettings.dim_related_markers *= 4
genericsettings.dim_related_colors *= 4
assert cocopp.main(["--no-interactive", "-o", "theirs", *{SOLVERS}])
"""


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


if __name__ == "__main__":
    with scratch():
        for solver in SOLVERS:
            shutil.unpack_archive(baselines.archive(solver), ".")
        ours = seconds(python, "-m", "coco_clustering", "report", *SOLVERS)
        theirs = seconds(python, "-c", BARE)
    print(
        f"report ({ours:.0f} s) / cocopp.main ({theirs:.0f} s): {ours / theirs:.2f} (target: 0.25)"
    )
