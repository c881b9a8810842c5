"""Reading a large clean CSV, against np.loadtxt; and five million rows with little memory."""

import resource
import subprocess
import sys
import tracemalloc
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from measuring import scratch

from coco_clustering import ClusteringError
from coco_clustering.authoring.point_tables import read_table

FILE = Path("points.csv")
TABLES = {  # rows, columns, and the format of a row's numbers
    "17 digits": (500_000, 4, "%.17g"),
    "4 decimals": (1_000_000, 4, "%.4f"),
    "whole numbers": (1_000_000, 4, "%d"),
    "wide": (10_000, 500, "%.6g"),
}


def write(rows, columns, style, copies=1):
    points = np.random.default_rng(0).normal(scale=100, size=(rows, columns))
    with FILE.open("w") as stream:
        print(*(f"x{c}" for c in range(columns)), sep=",", file=stream)
        for _ in range(copies):
            np.savetxt(stream, points, style, ",")


def write_with_labels():
    """As pandas saves a frame: with its index in front. The last column holds words."""
    rng, rows = np.random.default_rng(0), 1_000_000
    frame = pd.DataFrame(rng.normal(scale=100, size=(rows, 4)).round(4), columns=list("abcd"))
    frame.assign(kind=rng.choice(["setosa", "versicolor", "virginica"], rows)).to_csv(FILE)


def cpu_seconds(read):
    start = process_time()
    read()
    return process_time() - start


def peak_bytes(read):
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def read_under_cap():
    resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000, 1_500_000_000))
    try:
        print("Under a cap of 1.5 GB:", read_table(FILE).summary)
    except ClusteringError as error:
        print("Under a cap of 1.5 GB:", error)


def compare(name, columns=None):
    readers = (
        lambda: read_table(FILE).points,
        lambda: np.loadtxt(FILE, delimiter=",", skiprows=1, usecols=columns),
    )
    assert np.array_equal(*(read() for read in readers))
    ours, numpys = np.min([[cpu_seconds(read) for read in readers] for _ in range(5)], axis=0)
    memory = peak_bytes(readers[0]) / peak_bytes(readers[1])
    print(
        f"{name}: read_table / np.loadtxt: "
        f"CPU time × {ours / numpys:.2f}, memory × {memory:.2f} (at most 2, 2)",
        flush=True,
    )


def main():
    for name, (rows, columns, style) in TABLES.items():
        write(rows, columns, style)
        compare(f"{rows:,} × {columns}, {name}")
    write_with_labels()
    compare("1,000,000 × 4, with an index and words", columns=(1, 2, 3, 4))
    write(100_000, 10, "%.4f", copies=50)
    subprocess.run([sys.executable, __file__, "capped"], check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["capped"]:
        read_under_cap()
    else:
        with scratch():
            main()
