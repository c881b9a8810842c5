"""The report's numbers beside ones worked out from a complete record of the evaluations."""

import json
import math
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import F_STAR, contents, exact_p, python, read_csv
from scipy import signal, stats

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
            # With a version, no kept trial is played again, and so none is seen twice.
            cc.run(function, version=1, budget_multiplier=MULTIPLIER, **settings, **where)
    cc.report(root / "exdata", output=root / "report")
    return SimpleNamespace(root=root, gaps=seen, report=root / "report")


def signed(trials, target):
    return np.array([np.argmax(g <= target) + 1 if g.min() <= target else -len(g) for g in trials])


def ert(trials, target):
    runtimes = signed(trials, target)
    return np.abs(runtimes).sum() / (runtimes > 0).sum() if (runtimes > 0).any() else math.inf


def scores(trials, target, budget, dimension):
    """Runtimes count up to the budget, and gaps up to the last count at which COCO logs a row."""
    logged = [int(10 ** (j / 20)) for j in range(80)]
    logged += [base * dimension * 10**j for base in (1, 2, 5) for j in range(3)]
    read_at = budget and max(count for count in logged if count <= budget)
    runtimes = signed([gaps[:budget] for gaps in trials], target)
    return [-1 / t if t > 0 else g[:read_at].min() for g, t in zip(trials, runtimes, strict=True)]


def reached_by(runtimes, last):
    """P(restarts succeed within t evaluations) for t = 0…last, by the renewal equation."""
    hits, misses = runtimes[runtimes > 0], -runtimes[runtimes < 0]
    at_once = (hits[:, None] <= np.arange(last + 1)).sum(axis=0) / len(runtimes)
    # p[t] is at_once[t], plus each miss's share of p[t - its length].
    recurrence = -np.bincount(misses, minlength=1) / len(runtimes)
    recurrence[0] = 1
    return signal.lfilter([1], recurrence, at_once)


def pooled_ecdf(study, name, xs):
    curves = [
        reached_by(signed(study.gaps[name, *key], target), int(max(xs) * n))[(xs * n).astype(int)]
        for key, n in PROBLEMS.items()
        for target in TARGETS
    ]
    return np.mean(curves, axis=0)


def areas(trials, n):
    """Of each trial, by the definition."""
    runtimes = np.array([signed(trials, target) for target in TARGETS]) / n
    scores = np.clip(1 - np.log(np.abs(runtimes)) / np.log(MULTIPLIER), 0, 1)
    return (scores * (runtimes > 0)).mean(axis=0)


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


def test_final_values(study):
    rows = read_csv(study.report / "trials.csv")
    header = "solver,dataset,k,dimension,instance,evaluations,best_f,gap,black_box,status,seed,area"
    assert ",".join(rows[0]) == header and len(rows) == 4 * TRIALS
    for row in rows:
        gaps = trials_of(study, row)[int(row["instance"]) - 1]
        assert int(row["evaluations"]) == len(gaps)
        assert float(row["gap"]) == pytest.approx(gaps.min(), abs=1e-14)
        assert float(row["area"]) == pytest.approx(areas([gaps], int(row["dimension"]))[0])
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
    for name, colour in [("fast", "#0072b2"), ("slow", "#d55e00")]:
        x, y = max((points for points, style in paths if colour in style), key=len).T
        drawn = np.interp(logs, 3 * (x - left) / (right - left), (bottom - y) / (bottom - top))
        assert np.abs(drawn - pooled_ecdf(study, name, 10**logs)).max() < 0.01


def test_real_cocopp_gets_the_same_ert_and_ecdf_from_failures_and_uneven_budgets(
    study, archive_cache
):
    """The slow solver misses most targets, and gives up after 5 to 540 evaluations."""
    printed = python(
        f"""
        import json, cocopp, numpy as np
        from cocopp.toolsstats import drawSP
        cocopp.testbedsettings.suite_to_testbed["clustering"] = "GECCOBBOBTestbed"
        np.random.seed(1)
        targets, found = [t * (1 + 1e-13) for t in {TARGETS}], {{}}
        for data in cocopp.load({str(study.root / "exdata/slow")!r}):
            runs = [
                drawSP(e[e == e], data.maxevals[e != e], [50], 1200)[1]
                if (e == e).any() else [1e99] * 1200
                for e in data.detEvals(targets)
            ]
            budgets = data.dim * 10 ** (np.arange(301) / 100)
            shares = np.searchsorted(np.sort(runs, axis=None), budgets, "right")
            found[data.dim] = list(data.detERT(targets)), list(shares / np.size(runs))
        print(json.dumps(found))
        """,
        env=archive_cache,
    ).stdout
    theirs = json.loads(printed.splitlines()[-1])
    for (dataset, k), n in PROBLEMS.items():
        ours = cc.load_results(study.root / "exdata").select("slow", dataset, k)
        assert ours.ert()["ert"].tolist() == pytest.approx(theirs[str(n)][0], rel=1e-12)
        assert ours.ecdf()["fraction"].tolist() == pytest.approx(theirs[str(n)][1], abs=0.01)


def test_the_frames_are_the_reports_files(study):
    results = cc.load_results(study.root / "exdata")
    for name, frame in [
        ("ert.csv", results.ert()),
        ("trials.csv", results.trials().drop(columns="best_x").astype({"seed": int})),
        ("tables/head-to-head.csv", results.head_to_head()),
        ("tables/ranking.csv", results.ranking().astype({"rank": int})),
    ]:
        written = pd.read_csv(study.report / name)
        pd.testing.assert_frame_equal(frame, written, check_dtype=False, rtol=1e-12, atol=0)
    drawn = pd.read_csv(study.report / "figures/ecdf-all.csv")
    pd.testing.assert_frame_equal(
        results.ecdf(), drawn[drawn["solver"].isin(results.solvers)], check_dtype=False
    )


def test_convergence(study):
    frame = cc.load_results(study.root / "exdata").convergence()
    for row in frame.itertuples():
        gaps = [g[: row.evaluations].min() for g in study.gaps[row.solver, row.dataset, row.k]]
        exact = np.percentile(gaps, [25, 50, 75])
        assert [row.q25, row.median, row.q75] == pytest.approx(exact, rel=1e-8, abs=1e-14)


def test_the_ranking(study):
    rows = read_csv(study.report / "tables/ranking.csv")
    assert [(row["rank"], row["solver"]) for row in rows] == [("1", "fast"), ("2", "slow")]
    for row in rows:
        each = [areas(study.gaps[row["solver"], *key], n) for key, n in PROBLEMS.items()]
        assert float(row["area"]) == pytest.approx(np.mean(each))
        assert row["low"] == row["high"] == ""  # two problems are too few for an interval
    # "fast" never gives up, so no restart is simulated, and its area is that under its ECDF.
    xs = MULTIPLIER ** ((np.arange(2000) + 0.5) / 2000)
    assert float(rows[0]["area"]) == pytest.approx(pooled_ecdf(study, "fast", xs).mean(), abs=0.002)


def test_on_many_problems_the_interval_is_students():
    results = cc.load_results(baselines="random-search")
    by_problem = results.trials().groupby(["dataset", "k"])["area"]
    variances = by_problem.var() / 15 / 27**2
    freedom = variances.sum() ** 2 / (variances**2 / 14).sum()
    expected = stats.t.interval(0.95, freedom, by_problem.mean().mean(), variances.sum() ** 0.5)
    assert results.ranking()[["low", "high"]].values[0] == pytest.approx(expected)


def test_on_one_problem_the_test_of_the_areas_is_scipys(study):
    ranking = cc.load_results(study.root / "exdata").select(datasets="ruspini").ranking()
    both = [areas(study.gaps[name, "ruspini", 2], 4) for name in ("fast", "slow")]
    expected = stats.ttest_ind(*both, equal_var=False).pvalue
    assert ranking["p_behind_first"].iloc[1] == pytest.approx(expected)
    assert ranking[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize(("budget", "is_logged"), [(100, True), (137, False)])
def test_the_fixed_budget(study, budget, is_logged):
    frame = cc.load_results(study.root / "exdata").select(max_evaluations=budget).fixed_budget()
    assert set(frame["evaluations"]) == {budget} and frame["approximate"].any() != is_logged
    for row in frame.itertuples():
        trials = study.gaps[row.solver, row.dataset, row.k]
        f = np.array([g[:budget].min() + 1 for g in trials]) * F_STAR[row.dataset, row.k]
        exact, found = [f.min(), np.median(f), f.mean(), f.max()], row[6:9] + row[10:11]
        if row.approximate:  # by less than one level of the log, and never flattering
            assert all(
                e * (1 - 1e-9) <= v <= e * 10**0.05 for e, v in zip(exact, found, strict=True)
            )
        else:
            assert [*found, row.std] == pytest.approx([*exact, f.std(ddof=1)], rel=1e-6)


def test_significance(study):
    rows = read_csv(study.report / "tables/ert-ruspini-k2.csv")
    assert not any(row["p_best"] for row in rows if row["solver"] == "slow")
    assert any(row["p_best"] for row in rows)
    for row in rows[:7]:  # COCO's order: by runtime up to the shortest miss, and then by gap
        target, p = float(row["target"]), []
        for key in PROBLEMS:
            both = [study.gaps[name, *key] for name in ("fast", "slow")]
            budget = min((len(g) for g in both[0] + both[1] if g.min() > target), default=None)
            p.append(exact_p(*(scores(trials, target, budget, PROBLEMS[key]) for trials in both)))
        corrected = 2 * p[0] if p[0] <= p[1] else max(p[0], 2 * p[1])
        assert float(row["p_best"] or 1) == pytest.approx(corrected if corrected < 0.05 else 1)


def final_gaps(trials):
    return [max(gaps.min(), 1e-8) for gaps in trials]


def test_head_to_head(study):
    """The win rate by counting pairs, and the two variances from SciPy's tests on each problem."""
    rates, shuffled, as_seen = [], [], []
    for key in PROBLEMS:
        fast, slow = (final_gaps(study.gaps[name, *key]) for name in ("fast", "slow"))
        rates.append(np.mean([(a < b) + (a == b) / 2 for a in fast for b in slow]))
        z = stats.norm.isf(
            stats.mannwhitneyu(fast, slow, use_continuity=False, method="asymptotic").pvalue / 2
        )
        shuffled.append(((rates[-1] - 0.5) / z) ** 2)
        with np.errstate(divide="ignore"):
            t = stats.brunnermunzel(fast, slow, distribution="normal").statistic
        as_seen.append(((rates[-1] - 0.5) / t) ** 2)
    assert sum(shuffled) > sum(as_seen)
    freedom = sum(shuffled) ** 2 / sum(v**2 / (2 * TRIALS - 2) for v in shuffled)
    p = 2 * stats.t.sf((sum(rates) - 1) / math.sqrt(sum(shuffled)), freedom)

    results = cc.load_results(study.root / "exdata")
    fast, slow = results.head_to_head().itertuples()
    assert (fast.win_rate, slow.win_rate) == pytest.approx((np.mean(rates), 1 - np.mean(rates)))
    assert fast.p_quality == slow.p_quality == pytest.approx(p, rel=1e-6, abs=0)
    first, second = results.ranking().itertuples()
    assert fast.area_difference == -slow.area_difference == first.area - second.area
    assert fast.p_speed == second.p_behind_first
    assert (fast.wins, fast.ties, fast.losses) == (slow.losses, slow.ties, slow.wins) == (2, 0, 0)


def test_pairwise(study):
    tests = cc.load_results(study.root / "exdata").pairwise()
    assert (
        tests[["solver", "rival"]].values.tolist()
        == [["fast", "slow"]] * 2 + [["slow", "fast"]] * 2
    )
    raw = []
    for key in PROBLEMS:
        both = [study.gaps[name, *key] for name in ("fast", "slow")]
        raw.append(exact_p(*(final_gaps(trials) for trials in both)))
    corrected = [2 * min(raw), max(2 * min(raw), max(raw))]
    assert sorted(tests["p"][:2]) == pytest.approx(corrected) and set(tests["better"]) == {"fast"}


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
