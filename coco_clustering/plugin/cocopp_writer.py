"""What is done while cocopp fills a folder: each figure is mended, and what it lacks is added."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cocopp import genericsettings
from matplotlib import pyplot
from matplotlib.colors import TABLEAU_COLORS

from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.plugin import cocopp_figures, cocopp_pages, cocopp_pooling
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.plugin.cocopp_tables import Tables
from coco_clustering.plugin.cocopp_wording import Wording


class Writer:
    """Its methods stand in for cocopp's functions. `rivals` make up the virtual best, if any."""

    def __init__(self, wording: Wording, rivals: Sequence[SolverTrials]) -> None:
        self._wording, self.rivals = wording, rivals
        self.folders: list[Folder] = []
        dimensions = sorted({spec.dimension for spec in wording.comparison.problems})
        # In a runtime profile, + and x mark the lengths of trials.
        markers = [each for each in genericsettings.dim_related_markers if each not in ("+", "x")]
        markers, colours = markers or ["o"], list(TABLEAU_COLORS.values())
        self.looks = {}  # a marker and a colour for each dimension
        for position, dimension in enumerate(dimensions):
            # Each round through the colours begins at another marker, so that no pair comes twice.
            turn, colour = divmod(position, len(colours))
            self.looks[dimension] = markers[(colour + turn) % len(markers)], colours[colour]

    def folder_of_one(self, theirs: Callable[..., Any], path: str, output: str, argv: Any) -> Any:
        return self._fill(lambda: theirs(path, output, argv), [path], Path(output), False)

    def folder_of_several(self, theirs: Callable[..., Any], paths: list[str], output: str) -> Any:
        behind = [path for each in genericsettings.background.values() for path in each]
        return self._fill(lambda: theirs(paths, output), [*paths, *behind], Path(output), True)

    def _fill(
        self, theirs: Callable[[], Any], paths: list[str], output: Path, is_comparison: bool
    ) -> Any:
        wording = self._wording
        given = {wording.solver(path): path for path in paths}
        folder, before = Folder(list(given), is_comparison), _folders_in(output)
        self.folders.append(folder)
        loaded = theirs()
        (folder.path,) = _folders_in(output) - before
        if genericsettings.isRLDistr:
            by_solver = {wording.solver(name): data for (name, _), data in loaded.items()}
            cocopp_pooling.draw({given[s]: by_solver[s] for s in given}, folder.path)
        Tables(wording.comparison, self.rivals, wording.reference).write(folder)
        return loaded

    def save_figure(self, filename: str, *others: Any, **layout: Any) -> None:
        figure, folder, path = pyplot.gcf(), self.folders[-1], Path(filename)
        if not cocopp_pages.shows(folder, path.name):
            return
        figure.set_size_inches(genericsettings.figsize)
        title = cocopp_figures.mend(figure, path.name, folder, self._wording, self.looks)
        folder.figures[path] = title
        kind = path.name.partition("_")[0]
        folder.marks |= {(kind, mark) for mark in cocopp_figures.marks_in(figure.axes[0])}
        for ending in genericsettings.figure_file_formats:
            figure.savefig(f"{filename}.{ending}", dpi=300)


def _folders_in(output: Path) -> set[Path]:
    return {path for path in output.iterdir() if path.is_dir()}
