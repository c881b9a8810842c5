"""What a program can do once `coco_suite_get_next_problem` has returned NULL."""

import pytest
from helpers import F_STAR, coco_files, read_csv, records

SUITE = ("suite", "clustering", "instances: 1-2", "dimensions: 4")
SETUP = [SUITE, ("observer", 0, "bbob", "result_folder: c")]
IDS = ["clustering_f002_i01_d04", "clustering_f002_i02_d04"]
IMPROVEMENT = ("evaluate", 40, 50, 70, 120)  # f = 97028


def trials(folder="exdata/c"):
    return [(r.instance, r.status, r.evaluations, r.black_box) for r in records(folder)]


def complete(evaluations):
    return [(instance, "complete", evaluations, True) for instance in (1, 2)]


def test_a_loop_for_each_algorithm(driver):
    second = [("observer", 0, "bbob", "result_folder: second"), ("loop", 0, 7)]
    printed, errors = driver.run(*SETUP, ("loop", 0, 5), *second, ("loop", 2, 0))
    assert printed[2] == printed[4] == printed[5] == IDS and errors == ""
    assert trials() == complete(5) and trials("exdata/second") == complete(7)
    assert len(read_csv("exdata/second/timing.csv")) == 2


def test_a_second_loop_after_the_program_has_freed_the_last_problem(driver):
    printed, _ = driver.run(*SETUP, ("loop", 0, 5), ("free",), ("loop", 0, 7))
    assert printed[-1] == IDS and trials() == complete(5) + complete(7)


@pytest.mark.parametrize("ending", ["return", "error", "kill"])
def test_the_last_problem_stays_usable_and_its_log_stays_as_it_is(driver, ending):
    with driver.session() as session:
        session.do(*SETUP, ("loop", 0, 5))
        python, logs = session.python(), coco_files("exdata/c")
        assert trials() == complete(5)
        (f_star,) = session.do(("best_value",))
        assert float(f_star) == pytest.approx(F_STAR["ruspini", 2], rel=1e-14)
        session.do(("restart", 0), ("unobserve", 0))
        assert session.do(IMPROVEMENT) == ["97028", "97028", "6", "0"]
        if ending == "return":
            session.process.stdin.close()
        elif ending == "error":
            session.do(("error", "too late"))
        else:
            python.kill()
            session.process.kill()
        status, errors = session.end(python)
    assert (status == 0) == (ending == "return")
    assert "WARNING" not in errors
    assert trials() == complete(5) and coco_files("exdata/c") == logs


def test_an_evaluation_that_the_log_would_lack_is_an_error(driver):
    _, errors = driver.run(*SETUP, ("loop", 0, 5), ("spin", 1), status=1)
    assert f"{IDS[1]} was logged when coco_suite_get_next_problem returned NULL" in errors
    assert trials() == complete(5)


def test_a_last_problem_that_is_solved_only_after_the_loop_is_logged(driver):
    _, errors = driver.run(*SETUP, ("loop", 0, 0), ("spin", 9))
    assert trials() == [(2, "complete", 9, True)] and errors == ""


def test_the_last_problem_can_be_observed_again(driver):
    _, errors = driver.run(*SETUP, ("loop", 0, 5), ("best_value",), ("observe", 0), ("spin", 9))
    assert trials() == [*complete(5), (2, "complete", 9, False)] and errors == ""
