import shutil
from pathlib import Path

import pytest
from helpers import ROOT, TINY

import coco_clustering as cc
from coco_clustering.reporting.report import prepare

DAT = "data_f2/bbobexp_f2_DIM4"


def summary(*arguments, **keywords):
    comparison = prepare(*arguments, **keywords)
    counts = {e.label: sum(map(len, e.runs.values())) for e in comparison.entrants}
    return counts, " ".join(comparison.notes)


def observe(options, instances):
    observer = cc.Observer("clustering", options)
    for problem in cc.Suite("clustering", f"instances: {instances}", "dimensions: 4"):
        problem.observe_with(observer)(problem.initial_solution)
    return observer.result_folder


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_archives(results, kind):
    archive = Path(shutil.make_archive("my results", kind, results["kmeans"].parent))
    assert summary(archive)[0] == {
        "kmeans [not black-box]": 12,
        "nelder-mead": 12,
        "random-search": 12,
    }
    archive.write_bytes(archive.read_bytes()[:3000])
    with pytest.raises(ValueError, match="my results"):
        prepare(archive)


def test_batches_merge_and_a_copy_counts_once():
    one, two = observe("algorithm_name: A", "1,2,2"), observe("algorithm_name: A", "3-4")
    assert summary([one, two])[0] == {"A": 5}
    shutil.copytree(two, "exdata/copy")
    counts, notes = summary("exdata")
    assert counts == {"A": 5} and "2 duplicate" in notes and "ruspini k=2 instance 3" in notes


def test_unnamed_folders_are_batches_only_if_they_divide_the_work():
    for folder, instances in [
        ("es/pc1", "1-2"),
        ("es/pc2", "3"),
        ("two/a", "1-2"),
        ("two/b", "1-2"),
    ]:
        observe(f"result_folder: {folder}", instances)
    for batch in (1, 2):
        observe(f"result_folder: de/de_batch00{batch}of2", "1")
    assert summary(["exdata/es", "exdata/two", "exdata/de"])[0] == {
        "es": 3,
        "a": 2,
        "b": 2,
        "de": 2,
    }


def test_unnamed_rivals_never_merge():
    for folders in (["minibatch_32", "minibatch_64"], ["cma/default", "powell/default"]):
        assert len(summary([observe(f"result_folder: {f}", "1-2") for f in folders])[0]) == 2


def test_coarse_triggers_are_noted():
    assert "skip some" not in summary(observe("number_target_triggers: 100", "1"))[1]
    for options in ("number_target_triggers: 1", "log_target_precision: 1e-2"):
        assert "skip some" in summary(observe(options, "1"))[1]


def test_an_edited_budget_is_refused(results):
    path = shutil.copytree(results["kmeans"], Path("copy")) / "clustering.json"
    path.write_text(path.read_text().replace("100.0", "1000.0"))
    with pytest.raises(ValueError, match="seal"):
        prepare("copy")


def test_other_seeds_merge_but_other_budgets_do_not():
    for output, change in [("a", {}), ("b", {"seed": 2}), ("c", {"max_evaluations": 400})]:
        cc.run("random-search", output=output, **TINY | change)
    assert summary(["a", "b"])[0] == {"random-search": 6}
    counts, notes = summary(["a", "c"])
    assert list(counts.values()) == [3, 3] and "shown apart" in notes
    assert prepare(["a", "c"]).horizon == 10


def test_only_common_problems_are_compared(results):
    counts, notes = summary([results["nelder-mead"], cc.run("random-search", **TINY)])
    assert counts == {"nelder-mead": 6, "random-search": 3}
    assert "Left out for nelder-mead, as not every solver ran them: Ruspini k=3" in notes
    with pytest.raises(ValueError, match="no problem in common"):
        prepare([results["nelder-mead"], cc.run("kmeans", **{**TINY, "k": 5})])


def test_different_data_are_refused():
    for i, last in enumerate([5, 6]):
        suite = cc.new_suite({"line": [0, 1, last]}, f"s{i}", k=2)
        cc.run("kmeans", suite=suite, output=f"out{i}", jobs=1, trials=1)
    with pytest.raises(ValueError, match="different data for line"):
        prepare(["out0", "out1"])


DAMAGE = {
    "missing": None,
    "empty": lambda content: b"",
    "torn": lambda content: content[: len(content) * 2 // 3],
    "binary": lambda content: b"\xff\0" * 99,
    "a digit": lambda content: content.replace(b"1", b"2").replace(b"@", b"A"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "file",
    [
        f"{DAT}.dat",
        f"{DAT}.tdat",
        f"{DAT}.jsonl",
        "clustering.json",
        "suite/2.npy",
        "suite/2.optima.json",
    ],
)
def test_a_damaged_file_is_named(results, file, damage):
    path = shutil.copytree(results["nelder-mead"], Path("copy")) / file
    if DAMAGE[damage]:
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(cc.ClusteringError, match=path.name):
        prepare("copy")


def test_what_does_not_change_the_numbers(results):
    copy = shutil.copytree(results["nelder-mead"], Path("copy"))
    for path in copy.glob("data_f2/*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    with open(copy / f"{DAT}.dat", "a") as killed:
        killed.write("% f evaluations\n1 0 +1.2")
    for stray in ("old.pickle", "notes.txt", "._bbobexp_f2.info"):
        (copy / stray).write_bytes(b"\xff")
    assert summary(copy) == summary(results["nelder-mead"])
    (copy / "bbobexp_f2.info").write_text("")
    with pytest.warns(cc.ClusteringWarning, match=r"bbobexp_f2\.info is damaged"):
        assert summary(copy) == summary(results["nelder-mead"])


def test_mistakes(results):
    Path("empty").mkdir()
    for arguments, message in [
        ({"folders": "absent"}, "no folder or archive absent"),
        ({"folders": "empty"}, "no finished trial"),
        ({"folders": []}, "at least one"),
        ({"baselines": "cmaa"}, "Did you mean 'cma'"),
        ({"targets": "0.1,x"}, "Cannot read"),
        ({"targets": [1e-9]}, "from 1e-8"),
        ({"budget_multiplier": 0}, "positive"),
    ]:
        with pytest.raises(ValueError, match=message):
            cc.report(**{"folders": results["kmeans"], **arguments})
    assert not Path("ppdata").exists()


def test_format_1_opens_whole():
    sample = ROOT / "tests/formats/1"
    observed, run = prepare([sample / "observer", sample / "run"]).entrants
    assert [(r.instance, r.status, r.evaluations) for r in observed.records] == [(1, "complete", 2)]
    assert observed.records[0].best_f == 2  # centres 0 and 10 on the points 0, 1, 10, 11
    statuses = [(r.instance, r.status) for r in run.records]
    assert statuses == [(1, "complete"), (3, "complete"), (2, "failed")]
    assert cc.optimum("line", 2, sample / "suite/line.toml").lower_bound > 1 - 1e-9
