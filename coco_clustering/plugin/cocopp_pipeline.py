"""cocopp's own pipeline on clustering results. Every patch to it is here, and lasts for one call.

cocopp works in a temporary folder on checked copies of the trials, under stand-in names that it
cannot mangle. Its figures are mended as they are saved. Its tables and pages are replaced by
ours.
"""

import copy
import inspect
import io
import re
import shutil
import sys
import warnings
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from unittest import mock

import matplotlib
import numpy as np
from cocopp import (
    bestalg,
    captions,
    config,
    findfiles,
    genericsettings,
    htmldesc,
    ppfig,
    ppfigparam,
    pplogloss,
    pprldistr,
    pproc,
    pptable,
    rungeneric,
    rungeneric1,
    rungenericmany,
    testbedsettings,
)
from cocopp.comp2 import ppscatter
from cocopp.compall import pptables
from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf

from coco_clustering.errors import ClusteringError, ClusteringWarning, InputError, warn
from coco_clustering.loading import baselines
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.naming import natural
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.logs.writing import numbered
from coco_clustering.plugin import cocopp_data, cocopp_macros, cocopp_pages
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.plugin.cocopp_wording import REFERENCE, Wording
from coco_clustering.plugin.cocopp_writer import Writer

Background = Mapping[Any, Sequence[SolverTrials]]  # by cocopp's (colour, line style)

_NEED_A_REFERENCE = ("--expensive", "--runlength-based", "--los-only")


def run(
    comparison: Comparison,
    verdict: Sequence[str],
    output: Path,
    our_report: Path,
    options: Mapping[str, str],
    background: Background,
) -> Path:
    """Write a new sub-folder of `output` for each report. Returns the last one's first page.

    Each has the `verdict`, and links to the report of ours in the folder `our_report`.
    """
    behind = {
        style: [solver.reduced(comparison.problems, comparison.cut) for solver in solvers]
        for style, solvers in background.items()
    }
    everyone = [*comparison.solvers, *(solver for solvers in behind.values() for solver in solvers)]
    asked = [key for key in options if key in _NEED_A_REFERENCE]
    settings = ("isExpensive", "runlength_based_targets")
    asked += [f"genericsettings.{key}" for key in settings if getattr(genericsettings, key)]
    # As on COCO's newer suites, there is a reference only where a measure needs one.
    reference = _reference_name(comparison, asked[0]) if asked else ""
    by_budgets = bool(reference) and set(asked) != {"--los-only"}
    wording = Wording(comparison, everyone, reference, by_budgets)
    with TemporaryDirectory() as scratch, _as_it_was():
        work = Path(scratch, "ppdata")

        def folders(solvers: Sequence[SolverTrials]) -> list[str]:
            paths = [Path(scratch, wording.stand_ins[solver]) for solver in solvers]
            for solver, path in zip(solvers, paths, strict=True):
                cocopp_data.write_clean(solver, path, path.name, comparison.cut)
            return list(map(str, paths))

        words = [f"{key}={value}" if value else key for key, value in options.items()]
        words += ["--no-interactive", "-o", str(work)]
        if "--no-svg" in words:  # which cocopp notes, and then does not look at
            formats = genericsettings.figure_file_formats
            genericsettings.figure_file_formats = [each for each in formats if each != "svg"]
        if "--los-only" in words:  # cocopp has the losses only among one solver's figures
            words.insert(0, "--include-single")
        if by_budgets and not genericsettings.maxevals_fix_display:  # --runlength-based needs it
            genericsettings.maxevals_fix_display = genericsettings.xlimit_expensive
        genericsettings.background = {style: folders(solvers) for style, solvers in behind.items()}
        writer = Writer(wording, _rivals(comparison) if reference else [])
        with _patched(comparison, wording, writer), _told(wording, work, output):
            if inspect.unwrap(rungeneric.main)([*words, *folders(comparison.solvers)]) == 2:
                raise ClusteringError("cocopp refused its options; see its message above.")
        return _move(writer.folders, wording, verdict, output, our_report)


def list_in_index(output: Path) -> None:
    """Have cocopp's own `index.html`, from a report on bbob, list what is new in its folder."""
    index = output / "index.html"
    if index.is_file() and "COCO Post-Processing Results" in index.read_text(errors="replace"):
        ppfig.save_index_html_file(str(output / "index"))


def _reference_name(comparison: Comparison, asked: str) -> str:
    suite = comparison.suite
    if suite.baselines and all(baselines.virtual_best(suite, s) for s in comparison.problems):
        return f"virtual best v{suite.baselines.version}"
    raise InputError(f"{asked} needs a virtual best solver, and these problems have none.")


def _modules() -> list[ModuleType]:
    return [module for name, module in sys.modules.items() if name.startswith("cocopp.")]


@contextmanager
def _as_it_was() -> Iterator[None]:
    """cocopp keeps its options and its state in its modules, where they would outlast the call.

    It also switches matplotlib's backend, draws into any open figure, closes it, and draws from
    NumPy's global generator.
    """
    with ExitStack() as stack:
        for module in _modules():
            stack.callback(vars(module).update, dict(vars(module)))
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(matplotlib.rc_context())
        stack.enter_context(mock.patch.object(Gcf, "figs", OrderedDict()))  # pyplot's figures
        stack.callback(pyplot.switch_backend, matplotlib.get_backend())
        stack.callback(pyplot.close, "all")
        stack.enter_context(pyplot.ioff())
        pyplot.switch_backend("agg")
        genericsettings.line_styles = copy.deepcopy(genericsettings.line_styles)
        yield


@contextmanager
def _patched(comparison: Comparison, wording: Wording, writer: Writer) -> Iterator[None]:
    problems, reference = comparison.problems, wording.reference
    keys = "reference_algorithm_filename", "reference_algorithm_displayname"
    names = dict.fromkeys(keys, reference and REFERENCE)
    cocopp_data.use_testbed(problems, is_prepared=True, **names)
    titles = testbedsettings.current_testbed.short_names
    best = None
    if reference:
        rivals = cocopp_data.data_sets(writer.rivals).dictByAlgName()
        best = dict(bestalg.generate(rivals, "virtual best"))
    sub_folder, line_styles = findfiles.get_output_directory_sub_folder, config.config_line_styles

    def styles_by_true_names() -> None:
        true_names = [solver.name for solver in comparison.solvers]
        with mock.patch.object(genericsettings, "_current_args", _as_sweep(true_names)):
            line_styles()

    markers, colours = zip(*writer.looks.values(), strict=True)
    # Many modules have imported this function by its name.
    savers = [m for m in _modules() if getattr(m, "save_figure", None) is ppfig.save_figure]
    patches = [
        (genericsettings, "balance_instances", False),
        (genericsettings, "len_of_names_in_pprldmany_legend", 99),  # a stand-in must stay whole
        (genericsettings, "scaling_plots_with_axis_labels", True),
        (genericsettings, "dim_related_markers", markers),
        (genericsettings, "dim_related_colors", colours),
        (config, "config_line_styles", styles_by_true_names),
        (
            findfiles,
            "get_output_directory_sub_folder",
            lambda given: sub_folder(wording.for_folders(given)),
        ),
        (ppfig, "save_index_html_file", lambda name: None),
        (ppfigparam, "read_fun_infos", lambda: titles),
        # There are no groups of functions, no noisy ones, and no algorithms of 2009.
        (pproc.DataSetList, "dictByFuncGroup", lambda self: {}),
        (pproc.DataSetList, "getFuncGroups", lambda self: {}),
        (pproc.DataSetList, "dictByNoise", lambda self: {"noiselessall": self} if self else {}),
        (pprldistr, "plot_previous_algorithms", lambda *given: None),
        (pprldistr, "plotRLB_previous_algorithms", lambda *given: None),
        (bestalg, "load_reference_algorithm", lambda *given, **more: best),
        # Its captions would only raise. They are replaced by ours.
        (captions, "get_reference_algorithm_text", lambda *given: ""),
        (captions, "get_best_ert_text", lambda: ""),
        (ppscatter, "prepare_figure_caption", lambda: ""),
        (htmldesc, "getValue", lambda key: ""),
        # So are its tables.
        (pptable, "main", lambda *given: None),
        (pptables, "main", lambda *given: None),
        (pplogloss, "generateTable", lambda *given: None),
        (rungeneric1, "main", partial(writer.folder_of_one, rungeneric1.main)),
        (rungenericmany, "main", partial(writer.folder_of_several, rungenericmany.main)),
        *((module, "save_figure", writer.save_figure) for module in savers),
    ]
    with ExitStack() as stack:
        for owner, name, value in patches:
            stack.enter_context(mock.patch.object(owner, name, value))
        stack.callback(cocopp_data.ClusteringTestbed.particulars.update, is_prepared=False)
        yield


def _rivals(comparison: Comparison) -> list[SolverTrials]:
    """The baselines that make up the virtual best."""
    suite, problems = comparison.suite, comparison.problems
    assert suite.baselines is not None
    names = suite.baselines.virtual_best
    return [baselines.load(suite, name).reduced(problems, None) for name in names]


def _as_sweep(names: Sequence[str]) -> list[str]:
    """For --parameter-sweep, cocopp wants names such as "0.5 solver": a float, and then a family.

    A family here is the solvers whose names differ only in numbers. The float is their order.
    """
    order = sorted(names, key=natural)
    families = (re.sub(r"-?[\d.]*\d(e[-+]?\d+)?", "", name) for name in names)
    return [f"{order.index(name)}.0 {family}" for name, family in zip(names, families, strict=True)]


@contextmanager
def _told(wording: Wording, work: Path, output: Path) -> Iterator[None]:
    """cocopp's progress, with the true names and places. Its warnings are about instances."""
    stdout = sys.stdout

    class Rewording(io.TextIOBase):
        def write(self, text: str) -> int:
            placed = text.replace(str(work), str(output)).replace(
                str(work.parent / "Solver"), "Solver"
            )
            stdout.write(wording.plain(placed))
            return len(text)

        def flush(self) -> None:
            stdout.flush()

    with redirect_stdout(Rewording()), warnings.catch_warnings(record=True) as caught:
        yield
    for warning in caught:
        if genericsettings.verbose or issubclass(warning.category, ClusteringWarning):
            warn(wording.plain(str(warning.message)))


def _move(
    folders: Sequence[Folder],
    wording: Wording,
    verdict: Sequence[str],
    output: Path,
    our_report: Path,
) -> Path:
    """Give each folder its pages, and its place in `output`."""
    # Under --los-only, cocopp has nothing to say about three solvers together.
    folders = [each for each in folders if each.figures or each.tables] or folders
    output.mkdir(parents=True, exist_ok=True)
    places, first_pages = [], {}
    for folder in folders:
        name = next(n for n in numbered(folder.path.name) if not (output / n).exists())
        places.append(output / name)
        first_pages[f"../{name}/{folder.first_page}"] = wording.subject(folder.solvers)
    address = Path("..", our_report.relative_to(output), "index.html").as_posix()
    call = cocopp_pages.Call(verdict, address, first_pages)
    for folder, place in zip(folders, places, strict=True):
        macros = cocopp_pages.write(folder, wording, call, place.name)
        shutil.move(folder.path, place)
        cocopp_macros.add_to(output / cocopp_macros.FILE, macros)
    return places[-1] / folders[-1].first_page
