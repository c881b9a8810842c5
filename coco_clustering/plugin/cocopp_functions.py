"""cocopp's `main`, `load` and `load2` take clustering results, and pass all others on."""

import getopt
import sys
import webbrowser
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from coco_clustering.errors import InputError, warn
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import (
    SolverTrials,
    require_one_suite,
    require_same_problems,
)
from coco_clustering.logs import layout, own_files
from coco_clustering.plugin import cocopp_arguments, cocopp_data, cocopp_pipeline, cocopp_settings
from coco_clustering.plugin.cocopp_arguments import Arguments, placed, words
from coco_clustering.reporting.notes import notes_on_each
from coco_clustering.reporting.output_folder import free_place
from coco_clustering.reporting.report import report
from coco_clustering.reporting.results import Results, summary_of


def patch(cocopp: Any) -> None:
    cocopp_data.register_testbed()
    plugin = _Plugin(cocopp)
    cocopp.main = cocopp.rungeneric.main = cocopp.Interface.main = plugin.main(cocopp.main)
    cocopp.load = cocopp.cococommands.load = cocopp.Interface.load = plugin.load(cocopp.load)
    cocopp.load2 = cocopp.cococommands.load2 = plugin.load2(cocopp.load2)
    lists = cocopp.pproc.DataSetList
    lists.processIndexFile = _unless_trials_failed(lists.processIndexFile)


def _unless_trials_failed(genuine: Callable[..., Any]) -> Callable[..., Any]:
    """cocopp's other ways to the data read COCO's files directly, which lack the failed trials."""

    @wraps(genuine)
    def read_info(data_sets: Any, info: str, *others: Any, **keywords: Any) -> Any:
        folder = Path(info).parent
        # An interrupted trial counts as failed if the solver has another, in any of its folders.
        if (folder / layout.MANIFEST).is_file() and own_files.find(folder, own_files.FAILED):
            raise InputError(
                f"{folder} has failed or interrupted trials, which this function would overlook. "
                "Call cocopp.load or cocopp.main, and not one that was imported before register()."
            )
        return genuine(data_sets, info, *others, **keywords)

    return read_info


class _Plugin:
    def __init__(self, cocopp: Any) -> None:
        self._cocopp = cocopp
        self._their_testbed = None

    def _data_sets(self, comparison: Comparison) -> Any:
        current = self._cocopp.testbedsettings.current_testbed
        if not isinstance(current, cocopp_data.ClusteringTestbed):
            self._their_testbed = current
        cocopp_data.use_testbed(comparison.selected)
        return cocopp_data.data_sets(comparison.loaded)

    def _load(self, given: Any) -> Any:
        """Our data sets; or None, with cocopp as it was before it saw ours."""
        if found := cocopp_arguments.ours(words(given)):
            comparison = found.load()
            for note in notes_on_each(comparison):
                warn(note.text)
            return self._data_sets(comparison)
        settings = self._cocopp.testbedsettings
        if isinstance(settings.current_testbed, cocopp_data.ClusteringTestbed):
            settings.current_testbed = self._their_testbed
        return None

    def load(self, genuine: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(genuine)
        def load(filename: Any) -> Any:
            loaded = self._load(filename)
            return genuine(filename) if loaded is None else loaded

        return load

    def load2(self, genuine: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(genuine)
        def load2(args: Any, keep: Any = None, remove: Any = None, flat_list: Any = None) -> Any:
            loaded = self._load(args)
            if loaded is None:
                return genuine(args, keep, remove, flat_list)
            if keep:
                loaded.filter(keep)
            if remove:
                loaded.remove_if(remove)
            by_name = loaded.dictByAlgName()
            flat = len(by_name) == 1 if flat_list is None else flat_list
            return loaded if flat else self._cocopp.pproc.dictAlgByDim(by_name)

        return load2

    def main(self, genuine: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(genuine)
        def main(argv: Any = None) -> Any:
            theirs = self._cocopp.rungeneric
            long = [*theirs.long_options, "include-single", "in-a-hurry=", "input-path="]
            try:
                given = words(sys.argv[1:] if argv is None else argv)
                pairs, given = getopt.getopt(given, theirs.short_options, long)
            except getopt.GetoptError:
                return genuine(argv)
            options = dict(pairs)
            if "-h" in options or "--help" in options:
                return genuine(argv)
            found = cocopp_arguments.ours(placed(given, options.get("--input-path", "")))
            return genuine(argv) if found is None else self._report(found, options)

        return main

    def _report(self, arguments: Arguments, options: dict[str, str]) -> Any:
        cocopp_settings.require_honoured(options)
        settings, comparison = self._cocopp.genericsettings, arguments.load(each_apart=True)
        if not set.intersection(*(set(solver.specs) for solver in comparison.loaded)):
            warn("The arguments share no problem, so those that are batches of one solver merge.")
            comparison = arguments.load()
        for path in arguments.paths:
            inside = [s.name for s in comparison.loaded if s.sources[0].place.is_relative_to(path)]
            if len(inside) > 1:
                warn(
                    f"{path} holds {', '.join(inside)}, which are not pooled, since nothing "
                    "shows that they are one. `report --cocopp --label` can merge them."
                )
        given = [options.pop(key) for key in ("-o", "--output-dir") if key in options]
        output = Path([*given, settings.outputdir][0].strip())
        behind = self._background(comparison, options.pop("--input-path", ""))
        ours, results = free_place(output), Results(comparison)
        theirs = cocopp_pipeline.run(comparison, summary_of(results), output, ours, options, behind)
        page = report(results, output=ours)
        cocopp_pipeline.list_in_index(output)
        print(f"cocopp's pages: {theirs}\nReport: {page}")  # cocopp.main is a command
        if settings.interactive_mode and "--no-interactive" not in options:
            webbrowser.open(page.resolve().as_uri())
        return self._data_sets(comparison).dictByAlg()

    def _background(self, comparison: Comparison, folder: str) -> dict[Any, list[SolverTrials]]:
        behind = {}
        for style, names in self._cocopp.genericsettings.background.items():
            found = cocopp_arguments.ours(placed(words(names), folder), is_sure=True)
            assert found is not None
            found.suite = found.suite or comparison.suite.coco_name
            behind[style] = list(found.load(each_apart=True).loaded)
            for solver in behind[style]:
                if any(spec.key not in solver.specs for spec in comparison.problems):
                    raise InputError(
                        f"The background's {solver.name} lacks some of these problems."
                    )
        everyone = [*comparison.loaded, *(solver for each in behind.values() for solver in each)]
        require_one_suite([source for solver in everyone for source in solver.sources])
        require_same_problems((s.places[0], spec) for s in everyone for spec in s.specs.values())
        return behind
