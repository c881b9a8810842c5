"""Random histories of one solver's result folders, checked against a model after every step.

The solver has three parts that can be edited: its code, a helper and a config file. Each edit
alters every trial. The model notes which version made each trial, when that trial first appears.

`make soak` sets STEPS, the least number of steps, for a long run.
"""

import contextlib
import io
import os
import re
import shutil
import sys
import tempfile
import warnings
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import stopping_at
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import coco_clustering as cc

SOLVER = """
import json
import numpy as np

def solve(problem, budget, rng):
    import helper
    unused = {harmless}
    config = json.load(open("config.json"))["shift"]
    shift = {code} + 2 * helper.SHIFT + 4 * config{typo}
    problem.evaluate_many(40 + shift + {generator}.random((budget, problem.dimension)))
"""
# Two plain folders and a job array, all under one name: the output folder, and the batch.
PLACES = [("one", None), ("two", None), ("array", (1, 2)), ("array", (2, 2))]
USERS_FILES = [
    "data_for_paper.csv",
    "data_figures/ecdf.png",
    "data_f2/notes.jsonl",
    "machine.info",
    "failed/notes.txt",
    "pending/todo.json",
    "better/mine.csv",
    "suite/README",
    ".notes.tmp",
]
places = st.sampled_from(PLACES)
instances = st.sampled_from(["1-2", "1-4", "3-4"])


class Version(NamedTuple):
    code: int
    helper: int
    config: int


@dataclass
class Folder:
    """What the model knows about one result folder."""

    trials: set = field(default_factory=set)
    words: set = field(default_factory=set)  # "version" or "no-replay", if the user gave that
    may_have_a_version: bool = False  # then a run without one is rightly refused
    vouching: str | None = None  # the version that its last refusal has printed


class AtOnce(Executor):
    """It plays a trial in this process, which a solver in a file would otherwise not get."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def folder_of(place):
    output, batch = place
    return Path("results", output, "solve", f"batch{batch[0]}of{batch[1]}" if batch else "")


def solvers_in(path):
    """The complete trials of each solver that a report of this path would show."""
    try:
        results = cc.load_results(path)
        frames = [results.select(name).trials() for name in results.solvers]
    except cc.ClusteringError as error:
        if re.search("no folder|no finished trial|No trial is complete|is left out", str(error)):
            return []
        raise
    columns = ["instance", "evaluations", "best_f"]
    complete = [frame[frame["status"] == "complete"] for frame in frames]
    return [set(frame[columns].itertuples(index=False, name=None)) for frame in complete]


class History(RuleBasedStateMachine):
    steps = 0

    def __init__(self):
        super().__init__()
        self.home = Path.cwd()

    @initialize(is_seeded=st.booleans(), is_callable=st.booleans())
    def begin(self, is_seeded, is_callable):
        os.chdir(tempfile.mkdtemp(dir=self.home))
        self.is_seeded, self.is_callable = is_seeded, is_callable
        self.version, self.harmless, self.is_broken, self.budget = Version(0, 0, 0), 0, False, 2
        self.folders = {place: Folder() for place in PLACES}
        self.made_by, self.users_files = {}, set()
        self.reported, self.has_new_files = [], False
        self.write_solver()

    def teardown(self):
        work = Path.cwd()
        os.chdir(self.home)
        if work != self.home:
            shutil.rmtree(work)

    # The solver

    def write_solver(self):
        Path("mine.py").write_text(
            SOLVER.format(
                code=self.version.code,
                harmless=self.harmless,
                typo="g" if self.is_broken else "",
                generator="rng" if self.is_seeded else "np.random.default_rng()",
            )
        )
        Path("helper.py").write_text(f"SHIFT = {self.version.helper}")
        Path("config.json").write_text(f'{{"shift": {self.version.config}}}')

    @rule(part=st.sampled_from(["config", "code", "helper"]))
    def edit(self, part):
        self.version = self.version._replace(**{part: 1 - getattr(self.version, part)})
        self.write_solver()

    @rule()
    def edit_harmlessly(self):
        self.harmless += 1
        self.write_solver()

    @rule()
    def break_or_mend(self):
        self.is_broken = not self.is_broken
        self.write_solver()

    @contextlib.contextmanager
    def solver(self):
        """As a new Python process would get it."""
        if not self.is_callable:
            yield "mine.py:solve"
            return
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(Path.cwd())
            invalidate_caches()
            try:
                yield import_module("mine").solve
            finally:
                for name in ("mine", "helper"):
                    sys.modules.pop(name, None)

    # Runs

    @rule(place=places, instances=instances)
    def run_or_extend(self, place, instances):
        self.run(place, instances)

    @rule(batches=st.permutations(PLACES[2:]), no_replay=st.booleans())
    def run_the_array(self, batches, no_replay):
        for place in batches:
            self.run(place, "1-4", no_replay=no_replay)

    @rule(place=places, instances=instances, has_another_budget=st.booleans())
    def overwrite(self, place, instances, has_another_budget):
        if has_another_budget:
            self.budget = 5 - self.budget
        self.run(place, instances, overwrite=True)

    @rule(place=places, instances=instances, overwrite=st.booleans())
    def give_no_replay(self, place, instances, overwrite):
        self.run(place, instances, no_replay=True, overwrite=overwrite)

    @rule(place=places, instances=instances, version=st.sampled_from(["1", "2"]))
    def give_a_version(self, place, instances, version):
        self.run(place, instances, version=self.folders[place].vouching or version)

    @rule(place=places, instances=instances, overwrite=st.booleans(), write=st.integers(1, 80))
    def stop_a_run(self, place, instances, overwrite, write):
        self.run(place, instances, overwrite=overwrite, write=write)

    @precondition(lambda self: any(folder_of(place).exists() for place in PLACES))
    @rule(data=st.data(), name=st.sampled_from(USERS_FILES))
    def put_a_file(self, data, name):
        made = [folder_of(place) for place in PLACES if folder_of(place).exists()]
        path = data.draw(st.sampled_from(made)) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
        self.users_files.add(path)
        self.has_new_files = True

    def run(self, place, instances, version=None, no_replay=False, overwrite=False, write=None):
        folder, (output, batch) = self.folders[place], place
        options = {"datasets": "ruspini", "k": 2, "instances": instances, "batch": batch}
        options |= {"output": f"results/{output}", "max_evaluations": self.budget}
        options |= {"version": version, "overwrite": overwrite, "executor": AtOnce()}
        if no_replay:
            options["replay"] = False
        refusal, has_ended = None, False
        with self.solver() as solver, contextlib.redirect_stderr(io.StringIO()):
            try:
                with stopping_at(write):
                    cc.run(solver, **options)
                    has_ended = True
            except cc.ClusteringError as error:
                refusal = str(error)

        before, after = folder.trials, set().union(*solvers_in(folder_of(place)))
        for trial in after:
            self.made_by.setdefault(trial, self.version)
        self.has_new_files |= refusal is None
        if refusal is not None:
            assert after == before, f"a run that was refused has changed the trials: {refusal}"
            is_plain = version is None and not no_replay
            assert not (is_plain and self.has_only_own_trials(folder)), f"refused: {refusal}"
            vouching = re.search(r"--version (\w+)", refusal)
            folder.vouching = vouching and vouching[1]
            return
        if not before <= after:
            assert overwrite, "a finished trial was lost"
            assert after, "the old trials went before a new one was complete"
            assert all(map(self.is_current, after)), "the old and the new experiment are mixed"
        if not before or not before <= after:
            folder.words = set()
        if version is not None:
            folder.words.add("version")
            folder.may_have_a_version |= not before
        elif has_ended:
            folder.may_have_a_version = False
        if no_replay:
            folder.words.add("no-replay")
        if has_ended and version is None and not folder.words:
            assert all(map(self.is_current, after)), "trials of another version were kept"
        folder.trials = after

    def is_current(self, trial):
        _, evaluations, _ = trial
        return self.made_by[trial] == self.version and evaluations == self.budget

    def has_only_own_trials(self, folder):
        if not self.is_seeded or self.is_broken or folder.may_have_a_version:
            return False
        return all(map(self.is_current, folder.trials))

    # What must hold after every step

    @invariant()
    def no_solver_has_two_versions_without_the_users_word(self):
        History.steps += 1
        if self.has_new_files:  # else the report is the last step's
            self.reported, self.has_new_files = solvers_in("results"), False
        for trials in self.reported:
            versions = {self.made_by[trial] for trial in trials}
            folders = [folder for folder in self.folders.values() if folder.trials & trials]
            words = set().union(*(folder.words for folder in folders))
            if len({(version.code, version.helper) for version in versions}) > 1:
                assert "version" in words, "one solver has the trials of two versions of the code"
            elif len(versions) > 1:
                assert words, "one solver has the trials of two config files"

    @invariant()
    def the_users_files_are_there(self):
        for path in self.users_files:
            assert path.exists() and path.read_text() == "mine", f"{path.name} was lost"


def test_random_histories():
    """Hypothesis chooses each history's length. If a round has too few steps, another follows."""
    wanted, rounds = int(os.getenv("STEPS", "200")), 0
    one_round = settings(max_examples=wanted // 13, stateful_step_count=30)
    with warnings.catch_warnings(action="ignore", category=cc.ClusteringWarning):
        while History.steps < wanted:
            rounds += 1
            run_state_machine_as_test(seed(rounds)(History), settings=one_round)
    print(f"{History.steps:,} steps")
