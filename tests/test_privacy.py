import shlex
import sys
import traceback
from pathlib import Path

import pytest
from helpers import TINY, contents

import coco_clustering as cc
from coco_clustering.privacy import public_path, public_text, public_traceback


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("No such file: '/home/Jo Doe/my data.json'", "No such file: 'my data.json'"),
        ("cannot open /home/jo/x.json: denied", "cannot open x.json: denied"),
        ("no ‘/home/jo/my w.txt’ or `/home/jo/w'", "no ‘my w.txt’ or `w'"),
        ("gcc -I/home/jo/inc </home/jo/w>", "gcc -Iinc <w>"),
        ("file:///home/jo/w.txt", "file://w.txt"),
        ("storage='sqlite:////home/jo/study.db'", "storage='sqlite:///study.db'"),
        ("nothing is in /home/jo.", "nothing is in ~."),
        ("is it in /Users/jo/? Or in /home/jo/x.txt!", "is it in ~? Or in x.txt!"),
        ("-I/home/jo/inc", "-Iinc"),
        ("copy /home/jo/a to /home/jo/b", "copy a to b"),
        ("exec:/home/jo/solver --config=/home/jo/c.json", "exec:solver --config=c.json"),
        ("/home/jo/mine.py:climb", "mine.py:climb"),
        (r"No such file: 'C:\\Users\\Jo\\x.json'", "No such file: 'x.json'"),
        (r"see C:\Users\Jo\x.json", "see x.json"),
    ],
)
def test_an_absolute_path_is_cut_to_its_last_part(private, public):
    assert public_text(private) == public


@pytest.mark.parametrize(
    "text",
    [
        "1 / 2",
        "1 /sqrt(n)",
        "a/b and ../c/d",
        "(f - f*)/f*",
        "type(s) for /: 'int'",
        "https://a.org/b",
        "MOEA-D/DE/rand",
        "sqlite:///runs/study.db",
    ],
)
def test_other_slashes_stay(text):
    assert public_text(text) == text


def test_a_folder_whose_name_has_spaces_is_known_by_its_being_there(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "OneDrive - Acme Corp/secret project"
    folder.mkdir(parents=True)
    assert public_text(f"{folder / 'w.txt'} not found in a/b.") == "w.txt not found in a/b."


def test_two_files_of_one_name_can_be_told_apart():
    one, other = (public_text(f"'/home/jo/{name}/c.json'", tell_apart=True) for name in "ab")
    assert one != other and "jo" not in one and one.startswith("'c.json")


def test_a_path_in_the_working_folder_becomes_relative():
    assert public_path(Path.cwd() / "exdata/mine") == "exdata/mine"
    assert public_path(Path.home()) == "~"


def test_a_traceback_keeps_files_lines_and_exceptions_but_no_source():
    source = "def solve():\n    secret = 1 / 0\n"
    Path("mine.py").write_text(source)
    names = {}
    exec(compile(source, Path.cwd() / "mine.py", "exec"), names)
    with pytest.raises(ZeroDivisionError) as raised:
        names["solve"]()
    for error in (raised.value, ExceptionGroup("several", [raised.value])):
        whole = "".join(traceback.format_exception(error))
        public = public_traceback(whole)
        assert "secret" in whole and "secret" not in public and "~^~" not in public
        assert 'File "mine.py", line 2, in solve' in public
        assert "ZeroDivisionError: division by zero" in public
        assert str(Path(__file__).parent) not in public


def test_an_observers_info_has_no_path():
    observer = cc.Observer("clustering", {"algorithm_info": "with /home/jo/c.json"})
    with cc.get_problem("ruspini", 2).observe_with(observer) as problem:
        problem(problem.initial_solution)
    written = b"".join(contents("exdata", "*.info", "clustering.json").values())
    assert written.count(b"with c.json") == 2 and b"home" not in written


def test_what_a_program_printed_goes_to_the_terminal_alone(capsys):
    Path("program.py").write_text("import warnings\nwarnings.warn('hm')  # a secret line")
    with pytest.warns(cc.ClusteringWarning):
        cc.run(f"exec:{shlex.join([sys.executable, 'program.py'])}", **TINY | {"trials": 1})
    assert "a secret line" in capsys.readouterr().err
    assert not any(b"a secret line" in content for content in contents("exdata").values())


@pytest.mark.parametrize("name", ["DE /rand/1/bin", "MOEA-D/DE/rand", "DE (/best/2/exp)"])
def test_a_name_with_slashes_stays_as_typed(name):
    cc.run("random-search", name=name, output="run", **TINY)
    observer = cc.Observer("clustering", {"algorithm_name": name})
    with cc.get_problem("ruspini", 2).observe_with(observer) as problem:
        problem(problem.initial_solution)
    assert cc.load_results("run").solvers == cc.load_results("exdata").solvers == [name]


def test_a_name_that_is_a_path_is_cut():
    observer = cc.Observer("clustering", {"algorithm_name": f"{Path.cwd()}/secret/mine.py"})
    with cc.get_problem("ruspini", 2).observe_with(observer) as problem:
        problem(problem.initial_solution)
    assert not any(b"secret" in content for content in contents("exdata").values())


def test_a_path_in_a_parameter_gives_one_folder_from_any_working_folder(monkeypatch):
    def solve(problem, budget, rng, config):
        problem(problem.initial_solution)

    call = {"params": {"config": str(Path.cwd() / "c.json")}, "output": Path.cwd() / "exdata"}
    first = cc.run(solve, **call, **TINY)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cc.run(solve, **call, **TINY) == first
