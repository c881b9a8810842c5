import sys
from pathlib import Path

import pytest
from helpers import F_STAR, execute, read_csv

from coco_clustering.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command in this process, and gives what it has printed."""
    monkeypatch.setattr(main, "end_in_spite_of_threads", lambda status: None)

    def command(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["coco-clustering", *arguments])
        with pytest.raises(SystemExit) as end:
            main.main()
        printed = capsys.readouterr()
        assert end.value.code == status, printed
        return printed

    return command


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run cma cmaa", "Unknown solver 'cmaa'. Did you mean 'cma'?"),
        ("run cma --datasets irs", "Unknown dataset 'irs'. Did you mean 'iris'?"),
        ("run cma --k 11", "Unknown k 11"),
        ("run cma -b 0", "positive"),
        ("run cma -b 0.01", "at least 1"),
        ("run cma --max-evaluations 0", "at least 1"),
        ("run cma -b 1 --max-evaluations 9", "not both"),
        ("run cma --trials x", "--trials"),
        ("run cma --jobs 0", "jobs"),
        ("run cma cma", "Two solvers"),
        ("run cma kmeans --name a", "one solver"),
        ("run cma --baselines cmaa", "Unknown baseline"),
        ("run cma --suite absent.toml", "no suite file"),
        ("run cma --sead 1", "--seed"),
        ("report absent", "no folder or archive"),
        ("report cma", "give --baselines cma"),
        ("new-suite absent.csv --name a", "absent.csv"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(command, arguments, message):
    done = command(*arguments.split(), status=2)
    (line,) = done.err.splitlines()
    assert message in line and done.out == "" and not list(Path().iterdir())


def test_run_summarises_and_reports(command):
    flags = ["--k", "2", "--trials", "2", "-b", "10", "--jobs", "1"]
    printed = command("run", "cma", "kmeans", *flags).out
    assert "kmeans [not black-box]" in printed and "index.html" in printed
    rows = read_csv("ppdata/trials.csv")
    assert len(rows) == 12
    assert [row["evaluations"] for row in rows[:6]] == ["80", "80", "40", "40", "60", "60"]


def test_list(command):
    printed = command("list", "--centres").out
    assert all(repr(value)[:13] in printed for value in F_STAR.values())
    assert "50 parents" in printed and "bipop-cma" in printed and "ipop-cma (baseline)" in printed


def test_help_imports_nothing_heavy():
    done = execute([sys.executable, "-X", "importtime", "-m", "coco_clustering", "--help"])
    assert "new-suite" in done.stdout and "click" in done.stderr
    assert not any(name in done.stderr for name in ("scipy", "matplotlib", "numpy"))


@pytest.mark.slow
def test_only_with_pdf_does_a_run_renew_an_edited_article(command):
    flags = ["--datasets", "ruspini", "--k", "2", "--trials", "2", "-b", "5", "--jobs", "1"]
    command("run", "random-search", *flags, "--pdf")
    article = Path("ppdata/article.tex")
    article.write_text(article.read_text("utf-8") + "% Mine.\n", "utf-8")
    for more, solver in [([], "random-search"), (["--pdf"], "swap")]:
        command("run", "swap", *flags, *more)
        assert {row["solver"] for row in read_csv("ppdata/trials.csv")} == {solver}
