"""The same calls give the same values and the same logs in C as in Python."""

import ctypes
import math
import sys
from dataclasses import replace
from pathlib import Path

import cocoex
import numpy as np
import pytest
from helpers import F_STAR, ROOT, coco_files, execute, read_csv, records, rows

import coco_clustering as cc
from coco_clustering.files import shipped_suites

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tools")

OPTIONS = (
    'algorithm_name: A algorithm_info: "a b"',
    "number_target_triggers: 3 base_evaluation_triggers: 1,3,7",
)
RUSPINI = ("suite", "clustering", "", "dimensions: 4")
OBSERVER = ("observer", 0, "bbob", "result_folder: c")
USERS_SUITES = [
    str(ROOT / "tests/formats/1/suite/line.toml"),
    str(ROOT / "tests/formats/3/suite/crosses.toml"),  # distances, and a box for each column
]


def random_trial(problem, suite_name, observers, rng):
    """Plays a trial in Python. Yields each step as a command for C, with the results to expect."""
    optimum = cc.optimum(problem.dataset, problem.k, suite_name, problem.id_instance).centres
    width = problem.upper_bounds - problem.lower_bounds
    for step in range(80):
        x = optimum.ravel() + width * rng.normal(size=len(width)) * 0.8**step * rng.choice([1, 30])
        chance = rng.random()
        if chance < 0.06:
            x[rng.integers(len(x))] = rng.choice([math.nan, math.inf, -math.inf, 1e200])
        elif chance < 0.12:
            which = rng.integers(2)
            observers[which].signal_restart(problem)
            yield ("restart", which), []
        elif chance < 0.18:
            problem.recommend(x)
            yield ("recommend", *x.tolist()), []
        elif chance < 0.2 and problem.is_observed == 1:
            problem.observe_with(observers[1])
            yield ("observe", 1), []
        f = problem(x)
        state = [problem.best_observed_fvalue1, problem.evaluations, problem.final_target_hit]
        yield ("evaluate", *x.tolist()), [f, *state]


def assert_same_as_python(driver, suite_name):
    """Up to eight problems from across the suite, each with a seeded series of calls."""
    rng, folder = np.random.default_rng(1), Path(suite_name).stem
    suite = cc.Suite(suite_name, "instances: 2")
    observers = [
        cc.Observer("bbob", f"result_folder: python/{folder}{i} {OPTIONS[i]}") for i in (0, 1)
    ]
    commands = [
        ("observer", i, "bbob", f"result_folder: c/{folder}{i} {OPTIONS[i]}") for i in (0, 1)
    ]
    commands.append(("suite", suite_name, "instances: 2", ""))
    expected = [[], [], [len(suite)]]
    for index in np.unique(np.linspace(0, len(suite) - 1, 8).astype(int)).tolist():
        with suite.get_problem(index, observers[0]) as problem:
            steps = list(random_trial(problem, suite_name, observers, rng))
            commands += [("at", index), ("observe", 0), *(step[0] for step in steps), ("free",)]
            expected += [problem.id, [], *(step[1] for step in steps), []]
    printed, _ = driver.run(*commands)
    for got, wanted in zip(printed, expected, strict=True):
        if isinstance(wanted, str):
            assert got == [wanted]
        else:
            assert [repr(float(v)) for v in got if v] == [repr(float(v)) for v in wanted]
    assert coco_files("exdata/c") == coco_files("exdata/python") != {}
    assert nameless_records(f"exdata/c/{folder}0") == nameless_records(f"exdata/python/{folder}0")


def nameless_records(folder):
    found = [replace(record, identity="") for record in records(folder)]
    return sorted(found, key=lambda record: record.key)


@pytest.mark.parametrize("suite", [*shipped_suites(), *USERS_SUITES], ids=lambda s: Path(s).stem)
def test_values_and_logs(driver, suite):
    assert_same_as_python(driver, suite)


@linux_only
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_optimising_for_this_processor_changes_no_bit(driver_built_with, compiler):
    driver = driver_built_with("-O3", "-march=native", compiler=compiler)
    for suite in ("clustering-rotated", USERS_SUITES[1]):
        assert_same_as_python(driver, suite)


@linux_only
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.slow
def test_the_remedy_for_fast_math_changes_no_bit(driver_built_with, compiler):
    # Clang 14 warns that the later option overrides the earlier one.
    flags = ["-Ofast", "-march=native", "-fno-fast-math", "-Wno-error"]
    assert_same_as_python(driver_built_with(*flags, compiler=compiler), "clustering-rotated")


@linux_only
@pytest.mark.slow
def test_arithmetic_that_no_pragma_can_prevent_fails_the_trial(driver_built_with):
    if " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs a processor with fused multiply-add")
    driver = driver_built_with("-O1", "-mfma", "-ffp-contract=fast", compiler="clang")
    points = np.random.default_rng(1).uniform(-5, 5, (200, 4)).tolist()
    evaluations = [("evaluate", *x) for x in points]
    suite = ("suite", "clustering-rotated", "", "dimensions: 4")
    _, errors = driver.run(suite, OBSERVER, ("next", 0), *evaluations, status=1)
    assert "where Python computes" in errors and "-ffp-contract=off" in errors
    assert [record.status for record in records("exdata/c")] == ["failed"]


@pytest.mark.parametrize("name", shipped_suites())
def test_the_order_and_description_of_problems(driver, name):
    arguments = (name, "instances: 3,1,7", "instance_indices: 2")
    suite = cc.Suite(*arguments)
    steps = [("next", 2), ("describe",)] * len(suite)
    printed, _ = driver.run(("suite", *arguments), *steps, ("next", 2))
    assert printed[-1] == ["none"]
    for problem, (id,), told in zip(suite, printed[1:-1:2], printed[2:-1:2], strict=True):
        assert [id, *told[:3]] == [problem.id, problem.name, problem.dataset, str(problem.index)]
        assert told[3:7] == ["1", "0", "0", "0"]
        vectors = [problem.lower_bounds, problem.upper_bounds, problem.initial_solution]
        assert np.array_equal([np.array(text.split(), float) for text in told[7:]], vectors)


def test_indices_count_the_problems_that_options_leave_out(driver):
    answers = {
        ("suite", "clustering", "instances: 5,9", "dimensions: 4,40"): "54",
        ("decode", 0): "2 4 5 0",
        ("decode", 53): "1 40 9 53",
        ("decode", 4): "0 0 5 4",  # German towns in 6 dimensions, both left out
        ("encode", 0, 0, 0): "54",  # Iris has no dimension 4
        ("at", 4): "none",
        ("at", 54): "none",
        ("with", 1, 4, 5): "none",
        ("with", 1, 40, 9): "clustering_f001_i09_d40",
    }
    printed, _ = driver.run(*answers, ("free",))
    assert [" ".join(words) for words in printed[:-1]] == list(answers.values())
    _, errors = driver.run(RUSPINI, ("decode", 405), status=1)
    assert "index 405 is out of range" in errors


def test_two_open_problems_and_an_observer_that_leaves(driver):
    driver.run(
        *[RUSPINI, OBSERVER, ("at", 0), ("spin", 3), ("observe", 0), ("spin", 10)],
        *[("swap",), ("at", 1), ("observe", 0), ("spin", 77)],
        *[("swap",), ("spin", 11), ("unobserve", 0), ("spin", 1000), ("free",)],
        *[("swap",), ("spin", 1), ("free",)],
    )
    assert [(r.instance, r.evaluations) for r in records("exdata/c")] == [(1, 21), (2, 78)]
    assert rows("exdata/c/data_f2/bbobexp_f2_DIM4.tdat")[-1][0] == 78


def test_each_way_to_the_optimum_taints_the_trial(driver):
    ways = ["describe", "best_value", "final_target", "best_parameter", "print_parameter"]
    steps = [step for way in ways for step in [("next", 0), ("spin", 1), (way,), ("tainted",)]]
    printed, _ = driver.run(RUSPINI, OBSERVER, *steps)
    assert printed[5::4] == [["0"], ["1"], ["1"], ["1"], ["1"]]
    assert [r.black_box for r in records("exdata/c")] == [True, False, False, False, False]
    (f_star,), (target,), (centres,) = printed[8:17:4]
    f_star, target = float(f_star), float(target)
    assert f_star == pytest.approx(F_STAR["ruspini", 2], rel=1e-14)
    assert (target - f_star) / f_star <= 1e-8 < (math.nextafter(target, 1e9) - f_star) / f_star
    assert cc.Suite()[0](np.array(centres.split(), float)) == pytest.approx(f_star, rel=1e-14)
    in_file = np.loadtxt("._bbob_problem_best_parameter.txt")
    assert in_file == pytest.approx(np.array(centres.split(), float))


def test_the_cpu_time_is_the_programs(driver):
    driver.run(RUSPINI, OBSERVER, ("next", 0), ("spin", 1), ("think", 200))
    (row,) = read_csv("exdata/c/timing.csv")
    assert float(row["cpu_seconds"]) > (0.19 if sys.platform != "win32" else 0.01)


@linux_only
@pytest.mark.parametrize("seed", [0, 1, 0xDEADBEEF])
def test_random_numbers_are_cocos(driver, seed):
    coco = ctypes.CDLL(cocoex.interface.__file__)
    coco.coco_random_new.restype = ctypes.c_void_p
    coco.coco_random_uniform.restype = coco.coco_random_normal.restype = ctypes.c_double
    state = ctypes.c_void_p(coco.coco_random_new(ctypes.c_uint32(seed)))
    expected = [draw(state) for draw in [coco.coco_random_uniform, coco.coco_random_normal] * 1000]
    (printed,), _ = driver.run(("random", seed, 1000))
    assert list(map(float, printed)) == expected


def test_threads_on_different_problems_that_print(threads):
    done = execute([threads])
    assert done.stdout.count("f = ") == 8000 and done.stderr == ""
    suite, observer = cc.Suite("clustering", "instances: 1"), cc.Observer("bbob")
    for index in (0, 5, 10, 26):
        with suite.get_problem(index, observer) as problem:
            x = problem.initial_solution
            for _ in range(2000):
                problem(x)
                x *= 0.999
    assert nameless_records("exdata/c") == nameless_records("exdata/default")
    data = {name: text for name, text in coco_files("exdata/c").items() if name.endswith("dat")}
    assert len(data) == 16 and data.items() <= coco_files("exdata/default").items()


def test_datasets_and_k_select_in_c_too(driver):
    options = "datasets: iris,ruspini k: 3 function_indices: 1"
    printed, _ = driver.run(("suite", "clustering", "instances: 4", options), ("next",))
    assert printed[-1] == ["clustering_f001_i04_d12"]
