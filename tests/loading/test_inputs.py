import re
import shlex
import shutil
import zipfile
from itertools import product
from pathlib import Path

import cocoex
import numpy as np
import pytest
from helpers import ROOT, TINY, contents, posix_only

import coco_clustering as cc
from coco_clustering.loading.load import load
from coco_clustering.reporting.notes import notes

DAT = "data_f2/bbobexp_f2_DIM4"


def prepare(folders):
    comparison = load(folders)
    assert comparison.solvers
    return comparison


def summary(folders):
    comparison = load(folders)
    counts = {solver.label: len(solver.all_runs) for solver in comparison.solvers}
    return counts, " ".join(note.text for note in notes(comparison))


def observe(options, instances, evaluations=1):
    observer = cc.Observer("clustering", options)
    for problem in cc.Suite("clustering", f"instances: {instances}", "dimensions: 4"):
        problem.observe_with(observer).evaluate_many([problem.initial_solution] * evaluations)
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


def test_unnamed_folders_are_one_solver_only_by_cocos_marks():
    for folder, instances in [("es", "1-2"), ("es", "3"), ("a", "1-2"), ("a", "2-3")]:
        observe(f"result_folder: {folder}", instances)
    for batch in (1, 2):
        observe(f"result_folder: de/de_batch00{batch}of2", "1")
    counts, said = summary("exdata")
    assert counts == {"es": 3, "a": 2, "a-0001": 2, "de": 2}
    assert said.count("shown apart") == 1 and "--label a=a --label a-0001=a" in said


def test_cocos_batches_of_two_budgets_stay_apart_under_one_name():
    for budget, batch in product(("2D", "100D"), (0, 1)):
        observe(f"result_folder: x_{budget}_batch{batch}of2 algorithm_name: A", 1 + batch)
    counts, said = summary("exdata")
    assert list(counts.values()) == [2, 2] and said.count("shown apart") == 1
    for solver in load("exdata").solvers:
        assert len({place.partition("_batch")[0] for place in solver.places}) == 1


def test_two_declared_names_stay_apart_whatever_their_folders_are_called():
    observe("algorithm_name: A", "1"), observe("algorithm_name: B", "2")
    assert summary("exdata")[0] == {"A": 1, "B": 1}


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
    assert "--solvers nelder-mead or" in notes and "instances differ: 1-6 for nelder-mead" in notes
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
        ({"datasets": 2}, "Unknown dataset '2'"),
        ({"targets": "0.1,x"}, "Cannot read"),
        ({"targets": [1e-9]}, "from 1e-8"),
        ({"budget_multiplier": 0}, "positive"),
    ]:
        with pytest.raises(ValueError, match=message):
            cc.report(**{"folders": results["kmeans"], **arguments})
    assert not Path("ppdata").exists()


def test_format_1_opens_whole():
    sample = ROOT / "tests/formats/1"
    observed, run = prepare([sample / "observer", sample / "run"]).solvers
    assert [(r.instance, r.status, r.evaluations) for r in observed.records] == [(1, "complete", 2)]
    assert observed.records[0].best_f == 2  # centres 0 and 10 on the points 0, 1, 10, 11
    statuses = [(r.instance, r.status) for r in run.records]
    assert statuses == [(1, "complete"), (3, "complete"), (2, "failed")]
    assert cc.optimum("line", 2, sample / "suite/line.toml").lower_bound > 1 - 1e-9


def test_one_name_on_the_same_instances_is_two_solvers_until_they_get_one_label():
    folders = [observe("algorithm_name: A", "1-2", evaluations) for evaluations in (40, 4000)]
    counts, said = summary(folders)
    assert list(counts.values()) == [2, 2] and "shown apart" in said and "--label" in said
    results = cc.load_results(folders)
    merged = results.relabel(dict.fromkeys(results.solvers, "A"))
    with pytest.warns(cc.ClusteringWarning):
        assert merged.trials().groupby("solver").size().to_dict() == {"A": 4}


def test_a_pilot_and_a_longer_run_under_one_name_are_compared_at_the_pilots_budget():
    observe("algorithm_name: A", "1-5", evaluations=5 * 4)
    observe("algorithm_name: A", "6-15", evaluations=100 * 4)
    assert summary("exdata")[0] == {"A": 15} and str(load("exdata").budget) == "about 5·n"


def test_unnamed_folders_that_differ_in_a_number_are_apart_until_the_notes_labels_join_them():
    for sigma, instances in [(1, "1-2"), (20, "3-4")]:
        observe(f"result_folder: sigma{sigma}", instances)
    counts, said = summary("exdata")
    assert counts == {"sigma1": 2, "sigma20": 2}
    options = shlex.split(re.search("join them with (.*) or with", said)[1])
    labels = dict(option.split("=") for option in options[1::2])
    assert [len(solver.all_runs) for solver in load("exdata").relabel(labels).solvers] == [4]
    # To cocopp, an argument is one algorithm.
    assert [solver.name for solver in load("exdata", each_apart=True).solvers] == ["exdata"]


@pytest.mark.parametrize(
    ("first", "second", "instances"),
    [
        ("r/cma", "r/de", "3-4"),
        ("r/batch_32", "r/batch_64", "1-2"),
        ("r/a/default", "r/b/default", "3-4"),
    ],
)
def test_folders_merge_on_evidence_alone(first, second, instances):
    observe(f"result_folder: {first}", "1-2")
    observe(f"result_folder: {second}", instances)
    assert list(summary("exdata/r")[0].values()) == [2, 2]


def test_a_scripts_sweep_is_labelled_by_the_setting_that_varies():
    for i, size in enumerate([16, 8]):
        said = f"popsize={size}, sigma=2"
        observe({"algorithm_name": "es", "result_folder": "said/run", "settings": said}, i + 1)
        folder = observe(f"result_folder: saved/{i:03}", "1")
        variables = {"popsize": size, "sigma": 2, "output_folder": folder}
        cocoex.utilities.write_setting(variables, [folder, "parameters.pydat"])
    assert list(summary("exdata/said")[0]) == ["es (popsize=8)", "es (popsize=16)"]
    assert list(summary("exdata/saved")[0]) == ["000 (popsize=16)", "001 (popsize=8)"]


def test_every_solver_in_a_folder_is_found_or_named(results):
    root = Path("all")
    shutil.copytree(results["kmeans"], root / "kmeans")
    for litter in (root / "kmeans/.ipynb_checkpoints", root / "kmeans/data_f2/.ipynb_checkpoints"):
        litter.mkdir()
        shutil.copy(root / "kmeans/bbobexp_f2.info", litter / "bbobexp_f2-checkpoint.info")
    with zipfile.ZipFile(root / "from windows.zip", "w") as zipped:
        for name, content in contents(results["random-search"]).items():
            (member := zipfile.ZipInfo()).filename = f"rs/{name}".replace("/", "\\")
            zipped.writestr(member, content)
    (root / "torn.zip").write_bytes((root / "from windows.zip").read_bytes()[:999])
    shutil.make_archive(root / "photos", "zip", ROOT / "suites")
    counts, said = summary(root)
    assert counts == {"kmeans [not black-box]": 12, "random-search": 12}
    assert "torn.zip is left out" in said and "photos" not in said


@posix_only
def test_links_are_followed(results):
    Path("all").mkdir()
    for name, target in [("linked", results["nelder-mead"]), ("dead", "absent"), ("loop", "..")]:
        Path("all", name).symlink_to(target)
    counts, said = summary("all")
    assert counts == {"nelder-mead": 12} and "dead is left out" in said


def test_two_suites_never_pool():
    folders = [
        cc.run("swap", suite=s, output=s, **TINY) for s in ("clustering", "clustering-rotated")
    ]
    folders.append(cc.run("swap", suite="clustering-ioh", **TINY | {"datasets": "iris_pca"}))
    for other in folders[1:]:
        with pytest.raises(ValueError, match="different suites"):
            cc.load_results([folders[0], other])


def test_a_sweep_of_settings_gets_no_advice_to_merge():
    for size in range(7):
        observe({"algorithm_name": "es", "settings": f"popsize={size}"}, "1")
    counts, said = summary("exdata")
    assert len(counts) == 7 and said == ""
    observe({"algorithm_name": "es", "settings": "popsize=3"}, "1")
    assert summary("exdata")[1].partition(" are shown apart")[0].count("es (") == 2


def test_no_region_of_its_own_for_a_solver_that_is_near_f_star_or_built_in():
    rng = np.random.default_rng(0)
    skewed = cc.new_suite(
        np.append(rng.normal(size=200), [400, 500, 600]), "skewed", k=1, objective="distances"
    )
    outlier = cc.new_suite(np.append(rng.normal(size=50), 1e12), "outlier", k=2)
    best = cc.optimum("skewed", 1, skewed).centres.ravel()

    def near(problem, budget, rng):
        problem.evaluate_many(best + rng.normal(size=(budget, 1)))

    # A warning would fail the test.
    settings = {"trials": 3, "max_evaluations": 100, "jobs": 1, "stop_at_target": False}
    folders = [cc.run(near, suite=skewed, **settings)]
    folders += [
        cc.run(s, suite=outlier, **settings) for s in ("nelder-mead", "scipy:Powell", "swap")
    ]
    assert not any("region" in summary(folder)[1] for folder in folders)


def test_format_2_opens_whole():
    shutil.unpack_archive(ROOT / "tests/formats/2/results.tar.xz", ".")
    repeated, walk = prepare("exdata").solvers
    assert [(r.instance, r.status) for r in walk.records] == [(1, "complete"), (2, "failed")]
    assert list(walk.sources[0].manifest.experiment.checksums) == ["mine.py", "solver"]
    assert [(r.evaluations, r.repeater_budget) for r in repeated.records] == [(1, 2), (1, 2)]


def test_format_3_opens_whole():
    shutil.unpack_archive(ROOT / "tests/formats/3/results.tar.xz", ".")
    unseeded, walk = prepare("exdata").solvers
    assert [len(solver.sources) for solver in (unseeded, walk)] == [2, 2]
    assert [len(solver.records) for solver in (unseeded, walk)] == [4, 4]
    assert unseeded.sources[0].record.no_replay and walk.sources[0].record.common_trial
    assert "line.csv" in walk.sources[0].suite.datasets[0].source
