import traceback
from pathlib import Path

import pytest

from coco_clustering.privacy import public_path, public_text, public_traceback


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("No such file: '/home/Jo Doe/my data.json'", "No such file: 'my data.json'"),
        ("cannot open /home/jo/x.json: denied", "cannot open x.json: denied"),
        ("cannot open /home/Jo Doe/x.json for reading", "cannot open x.json for reading"),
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
    "text", ["1 / 2", "a/b and ../c/d", "(f - f*)/f*", "type(s) for /: 'int'", "https://a.org/b"]
)
def test_other_slashes_stay(text):
    assert public_text(text) == text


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
