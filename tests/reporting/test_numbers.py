"""The report's numbers beside ones worked out from a complete record of the evaluations."""

import math
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import F_STAR, contents, python, read_csv
from scipy.stats import ranksums

import coco_clustering as cc

TARGETS = [10 ** (j / 5) for j in range(10, -41, -1)]
PROBLEMS = {("ruspini", 2): 4, ("german_towns", 3): 9}
TRIALS, MULTIPLIER = 12, 60


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two solvers that close in on the optimum at random rates, and sometimes give up early."""
    root, seen = tmp_path_factory.mktemp("study"), {}

    def solver(name, rates):
        def solve(problem, budget, rng):
            key = problem.dataset, problem.k
            optimal, rate = cc.optimum(*key).centres.ravel(), rng.uniform(*rates)
            length = budget if name == "fast" or rng.random() < 0.5 else int(rng.integers(5, 60))
            scales = problem.upper_bounds[0] * np.exp(-rate * np.arange(length) / budget)
            X = optimal + scales[:, None] * rng.normal(size=(length, len(optimal)))
            seen.setdefault((name, *key), []).append(problem.evaluate_many(X) / F_STAR[key] - 1)

        return solve

    for name, rates in [("fast", (14, 18)), ("slow", (3, 13))]:
        for dataset, k in PROBLEMS:
            settings = {"restarts": False, "stop_at_target": False, "jobs": 1, "trials": TRIALS}
            function = solver(name, rates)
            where = {"datasets": dataset, "k": k, "output": root / "exdata", "name": name}
            cc.run(function, budget_multiplier=MULTIPLIER, **settings, **where)
    cc.report(root / "exdata", output=root / "report")
    return SimpleNamespace(root=root, gaps=seen, report=root / "report")


def signed(trials, target):
    return np.array([np.argmax(g <= target) + 1 if g.min() <= target else -len(g) for g in trials])


def ert(trials, target):
    runtimes = signed(trials, target)
    return np.abs(runtimes).sum() / (runtimes > 0).sum() if (runtimes > 0).any() else math.inf


def reached_by(runtimes, last):
    """P(restarts succeed within t evaluations) for t = 0…last, by the renewal equation."""
    p = np.zeros(last + 1)
    hits, misses = runtimes[runtimes > 0], -runtimes[runtimes < 0]
    for t in range(1, last + 1):
        p[t] = ((hits <= t).sum() + p[t - misses[misses <= t]].sum()) / len(runtimes)
    return p


def pooled_ecdf(study, name, xs):
    curves = [
        reached_by(signed(study.gaps[name, *key], target), int(max(xs) * n))[(xs * n).astype(int)]
        for key, n in PROBLEMS.items()
        for target in TARGETS
    ]
    return np.mean(curves, axis=0)


def trials_of(study, row):
    return study.gaps[row["solver"], row["dataset"], int(row["k"])]


def test_ert_csv(study):
    rows = read_csv(study.report / "ert.csv")
    header = "solver,dataset,k,dimension,target,ert,successes,trials,black_box,failed_trials"
    assert ",".join(rows[0]) == header and len(rows) == 2 * 2 * 51
    for row in rows:
        trials, target = trials_of(study, row), float(row["target"])
        assert float(row["ert"]) == pytest.approx(ert(trials, target), rel=1e-12)
        assert int(row["successes"]) == (signed(trials, target) > 0).sum()
    assert len({row["successes"] for row in rows}) > 5


def test_plain_cocopp_gets_the_same_ert_from_the_files(study, archive_cache):
    printed = python(
        f"""
        import cocopp
        cocopp.testbedsettings.suite_to_testbed["clustering"] = "GECCOBBOBTestbed"
        for data in cocopp.load({str(study.root / "exdata/slow")!r}):
            print("ERT", data.dim, *data.detERT([t * (1 + 1e-13) for t in {TARGETS}]))
        """,
        env=archive_cache,
    ).stdout
    found = {int(n): list(map(float, e.split())) for n, e in re.findall(r"ERT (\d+) (.*)", printed)}
    for key, n in PROBLEMS.items():
        assert found[n] == pytest.approx([ert(study.gaps["slow", *key], t) for t in TARGETS])


def test_final_values(study):
    rows = read_csv(study.report / "trials.csv")
    header = "solver,dataset,k,dimension,instance,evaluations,best_f,gap,black_box,status"
    assert ",".join(rows[0]) == header and len(rows) == 4 * TRIALS
    for row in rows:
        gaps = trials_of(study, row)[int(row["instance"]) - 1]
        assert int(row["evaluations"]) == len(gaps)
        assert float(row["gap"]) == pytest.approx(gaps.min(), abs=1e-14)
    for row in read_csv(study.report / "tables/final-f.csv"):
        finals = [(g.min() + 1) * float(row["f_star"]) for g in trials_of(study, row)]
        assert float(row["f_mean"]) == pytest.approx(np.mean(finals))
        assert float(row["f_std"]) == pytest.approx(np.std(finals, ddof=1), rel=1e-3)


def test_the_drawn_ecdf(study):
    svg = (study.report / "figures/ecdf-all.svg").read_text("utf-8")
    paths = [
        (np.array(re.findall(r"[-\d.]+", d), float).reshape(-1, 2), attributes)
        for d, attributes in re.findall(r'<path d="([^"]*)"([^>]*)>', svg)
    ]
    (left, top), (right, bottom) = paths[1][0].min(axis=0), paths[1][0].max(axis=0)  # the axes
    logs = np.linspace(0.02, 2.98, 40)
    for name, colour in [("fast", "#1874b4"), ("slow", "#fa7009")]:
        x, y = max((points for points, style in paths if colour in style), key=len).T
        drawn = np.interp(logs, 3 * (x - left) / (right - left), (bottom - y) / (bottom - top))
        assert np.abs(drawn - pooled_ecdf(study, name, 10**logs)).max() < 0.01


def test_the_ranking(study):
    rows = read_csv(study.report / "tables/ranking.csv")
    assert [(row["rank"], row["solver"]) for row in rows] == [("1", "fast"), ("2", "slow")]
    xs = MULTIPLIER ** ((np.arange(2000) + 0.5) / 2000)
    for row in rows:
        area = pooled_ecdf(study, row["solver"], xs).mean()
        assert float(row["area"]) == pytest.approx(area, abs=0.002)
        assert float(row["low"]) < area < float(row["high"])
    # "fast" never gives up, so its area is a mean over trials, with a textbook standard error.
    variance = 0
    for key, n in PROBLEMS.items():
        runtimes = np.array([signed(study.gaps["fast", *key], t) for t in TARGETS]) / n
        credit = (runtimes > 0) * np.clip(1 - np.log(np.abs(runtimes)) / np.log(MULTIPLIER), 0, 1)
        variance += credit.mean(axis=0).var() / TRIALS / len(PROBLEMS) ** 2
    width = float(rows[0]["high"]) - float(rows[0]["low"])
    assert width == pytest.approx(2 * 1.96 * math.sqrt(variance), rel=0.15)


def test_significance(study):
    rows = read_csv(study.report / "tables/ert-ruspini-k2.csv")
    assert not any(row["p_best"] for row in rows if row["solver"] == "slow")
    assert any(row["p_best"] for row in rows)
    for row in rows[:7]:
        runtimes = [
            signed(study.gaps[n, "ruspini", 2], float(row["target"])) for n in ("fast", "slow")
        ]
        if min(map(min, runtimes)) > 0:  # where all trials succeed, it is the ordinary test
            p = ranksums(*runtimes).pvalue * len(PROBLEMS)
            assert float(row["p_best"] or 1) == pytest.approx(p if p < 0.05 else 1, rel=1e-3)


def test_the_same_input_gives_the_same_files(study):
    cc.report(study.root / "exdata")
    assert contents("ppdata") == contents(study.report)


def test_other_targets_and_a_smaller_budget(study):
    cc.report(study.root / "exdata", targets=[0.01, 0.05], budget_multiplier=25)
    rows = read_csv("ppdata/ert.csv")
    assert [row["target"] for row in rows] == ["0.05", "0.01"] * 4
    for row in rows:
        trials = [gaps[: 25 * int(row["dimension"])] for gaps in trials_of(study, row)]
        exact = ert(trials, float(row["target"]))
        if row["target"] == "0.01":
            assert float(row["ert"]) == pytest.approx(exact)
        else:  # between 0.05 and the logged level below it
            assert exact <= float(row["ert"]) <= ert(trials, 10 ** (-27 / 20))
    for row in read_csv("ppdata/trials.csv"):
        gaps = trials_of(study, row)[int(row["instance"]) - 1][: 25 * int(row["dimension"])]
        assert int(row["evaluations"]) == len(gaps)
        assert 1 - 1e-6 <= float(row["gap"]) / gaps.min() <= 10 ** (1 / 20)
    assert "cut at 25·n" in Path("ppdata/index.html").read_text("utf-8")
