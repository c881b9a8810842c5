"""cocopp's `main`, `load` and `load2` take clustering results, and pass all others on."""

import getopt
import os
import sys
import warnings
import webbrowser
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from coco_clustering.errors import InputError, warn
from coco_clustering.problems.specs import SUITE_NAME
from coco_clustering.reporting import baselines, cocopp_data
from coco_clustering.reporting.entrants import Entrant, collect, require_same_problems
from coco_clustering.reporting.inputs import holds_results
from coco_clustering.reporting.publish import free_place
from coco_clustering.reporting.report import prepare, write_report

_HARMLESS = ("-o", "--output-dir", "--no-interactive", "-v", "--verbose", "--in-a-hurry")


def patch(cocopp: Any) -> None:
    cocopp_data.register_testbed()
    plugin = _Plugin(cocopp)
    cocopp.main = cocopp.rungeneric.main = cocopp.Interface.main = plugin.main(cocopp.main)
    cocopp.load = cocopp.cococommands.load = cocopp.Interface.load = plugin.load(cocopp.load)
    cocopp.load2 = cocopp.cococommands.load2 = plugin.load2(cocopp.load2)


def _words(given: Any) -> list[str]:
    """cocopp splits a string at spaces; a path that exists is kept whole."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)] if os.path.exists(given) else os.fspath(given).split()
    return [os.fspath(word) for word in given]


class _Plugin:
    def __init__(self, cocopp: Any) -> None:
        self._cocopp = cocopp
        self._their_testbed = None

    def _ours(self, words: list[str]) -> tuple[list[Path], list[str]] | None:
        """The paths and the baselines among these arguments, if they concern this suite."""
        paths, names, ours = [], [], False
        for word in words:
            name = word.removeprefix(f"{SUITE_NAME}/").removesuffix("!")
            if name in baselines.NAMES and not os.path.exists(word):
                names.append(name)
                ours = ours or word.startswith(f"{SUITE_NAME}/")
            else:
                paths.append(Path(word))
                ours = ours or holds_results(Path(word))
        if not ours and names and not paths:  # unless COCO's own archive can answer
            archive = self._cocopp.archives.all
            ours = not any(word.endswith("!") or len(archive.find(word)) == 1 for word in words)
        if ours and (absent := [path for path in paths if not path.exists()]):
            raise InputError(
                f"{absent[0]} is neither a path nor a clustering baseline "
                f"({', '.join(baselines.NAMES)}). COCO's archived bbob results cannot be mixed "
                "with clustering results."
            )
        return (paths, names) if ours else None

    def _data_sets(self, entrants: list[Entrant]) -> Any:
        specs = [(e.places[0], spec) for e in entrants for spec in e.specs.values()]
        require_same_problems(specs)
        current = self._cocopp.testbedsettings.current_testbed
        if not isinstance(current, cocopp_data.ClusteringTestbed):
            self._their_testbed = current
        cocopp_data.use_testbed([spec for _, spec in specs])
        loaded = self._cocopp.pproc.DataSetList()
        list.extend(loaded, (d for entrant in entrants for _, d in cocopp_data.data_sets(entrant)))
        loaded.sort()
        return loaded

    def _load(self, given: Any) -> Any:
        """Our data sets; or None, with cocopp as it was before it saw ours."""
        if found := self._ours(_words(given)):
            entrants, notes = collect(*found)
            for note in notes + [
                f"{e.label}: failed trials are left out." for e in entrants if e.failed()
            ]:
                warn(note)
            return self._data_sets(entrants)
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
            if (loaded := self._load(args)) is None:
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
                words = _words(sys.argv[1:] if argv is None else argv)
                options, words = getopt.getopt(words, theirs.short_options, long)
            except getopt.GetoptError:
                return genuine(argv)
            found = None if {"-h", "--help"} & set(dict(options)) else self._ours(words)
            return genuine(argv) if found is None else self._report(*found, dict(options))

        return main

    def _report(self, paths: list[Path], names: list[str], options: dict[str, str]) -> Any:
        settings = self._cocopp.genericsettings
        if ignored := [option for option in options if option not in _HARMLESS]:
            warn(f"{', '.join(ignored)}: no effect on a clustering report.")
        output = options.get("-o") or options.get("--output-dir") or settings.outputdir
        comparison = prepare(paths, names)
        page = write_report(comparison, free_place(Path(output.strip())))
        print(f"Report: {page}")  # cocopp.main is a command, and says where its output is
        if settings.interactive_mode and "--no-interactive" not in options:
            webbrowser.open(page.resolve().as_uri())
        with warnings.catch_warnings(action="ignore"):
            return self._data_sets(comparison.entrants).dictByAlg()
