"""The solvers' true names in place of their stand-ins, and our captions in place of bbob's."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from cocopp import genericsettings

from coco_clustering.files import shipped
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import descriptions
from coco_clustering.reporting.labels import latex_text
from coco_clustering.reporting.runtime_tables import marks_of_those_set_aside
from coco_clustering.reporting.set_up import parameters_in_words
from coco_clustering.reporting.tables import Name
from coco_clustering.reporting.templates import latex as name_as_latex
from coco_clustering.reporting.templates import templates
from coco_clustering.wording import joined

REFERENCE = "Solver0Q"
_ARGUMENT = "Argument1Q"  # of a LaTeX macro
_STAND_IN = re.compile(r"Solver\d+Q")


def fullest_dimensions(specs: Sequence[ProblemSpec]) -> list[int]:
    """cocopp singles out two: here those with the most datasets, and nearest to its own 20."""
    counts = Counter(spec.dimension for spec in specs)
    return sorted(sorted(counts, key=lambda n: (-counts[n], abs(n - 20)))[:2])


class Wording:
    def __init__(
        self, comparison: Comparison, solvers: Sequence[SolverTrials], reference: str, budgets: bool
    ) -> None:
        """`reference` names the virtual best if it is used; with `budgets` it sets the targets."""
        self.comparison, self.reference, self.has_budgets = comparison, reference, budgets
        self.suite = comparison.suite_names[0]
        self.stand_ins = {solver: f"Solver{i:03d}Q" for i, solver in enumerate(solvers)}
        self.first_two = [*self.stand_ins.values(), "another solver"][:2]
        self._names: dict[str, str] = {
            stand_in: Name.all([solver])[solver.name] for solver, stand_in in self.stand_ins.items()
        }
        self._names[REFERENCE] = reference
        source = shipped("postprocessing") / "cocopp-captions.toml"
        self._texts = tomllib.loads(source.read_text(encoding="utf-8"))

    def _captions(self, folder: Folder, argument: str) -> dict[str, str]:
        """By key, with stand-ins for the names."""
        problems = self.comparison.problems
        facts: dict[str, Any] = {
            "reference": self.reference and REFERENCE,
            "budgets": self.has_budgets,
            "argument": argument,
            "first": self.first_two[0],
            "second": self.first_two[1],
            "has_other_dimensions": len({spec.dimension for spec in problems}) > 2,
            "has_boxes": genericsettings.scaling_figures_with_boxes,
            "marks": folder.marks,
            "set_aside": marks_of_those_set_aside(folder.solvers),
            "has_failures": any(solver.failures for solver in folder.solvers),
        }
        for key, text in (self._texts["parts"] | self._texts["captions"]).items():
            facts[key] = " ".join(templates(False).from_string(text).render(facts).split())
        return {key: facts[key] for key in self._texts["captions"]}

    def captions(self, folder: Folder) -> dict[str, str]:
        """By key, as plain text for a page."""
        return {key: self._for_page(text) for key, text in self._captions(folder, "").items()}

    def latex_captions(self, folder: Folder) -> dict[str, str]:
        """By key, as the bodies of macros."""
        return {
            key: self._named(latex_text(text).replace(_ARGUMENT, "#1"), name_as_latex)
            for key, text in self._captions(folder, _ARGUMENT).items()
        }

    def _set_up(self, folder: Folder) -> list[str]:
        """The paragraphs on the problems, the solvers and the reference, with stand-ins."""
        comparison = self.comparison
        paragraphs = [descriptions.on_the_objective(comparison)]
        paragraphs += descriptions.on_the_problems(comparison)
        for solver in folder.solvers:
            about = descriptions.on_a_solver(comparison, solver), parameters_in_words(solver)
            if any(about):
                paragraphs.append(f"{self.stand_ins[solver]}: {' '.join(filter(None, about))}")
        if self.reference:
            paragraphs.append(descriptions.on_the_virtual_best(comparison))
        return paragraphs

    def set_up(self, folder: Folder) -> list[str]:
        """As plain text for a page."""
        return list(map(self._for_page, self._set_up(folder)))

    def latex_set_up(self, folder: Folder, marked: Callable[[str], str]) -> list[str]:
        """`marked` deals with the citations."""
        texts = map(marked, self._set_up(folder))
        return [self._named(latex_text(text), name_as_latex) for text in texts]

    def latex_name(self, solver: SolverTrials) -> str:
        return self._named(self.stand_ins[solver], name_as_latex)

    def subject(self, solvers: Sequence[SolverTrials]) -> str:
        """The heading of a folder's pages, as plain text."""
        names = self._for_page(joined([self.stand_ins[solver] for solver in solvers]))
        return f"Results of {names} on the {self.suite} Benchmark Suite"

    def solver(self, given: str) -> SolverTrials:
        """By its stand-in name, or by the path that cocopp got."""
        stand_in = _STAND_IN.findall(given)[-1]
        return next(solver for solver, name in self.stand_ins.items() if name == stand_in)

    def _named(self, text: str, escape: Callable[[str], str]) -> str:
        return _STAND_IN.sub(lambda found: escape(self._names.get(found[0], found[0])), text)

    def plain(self, text: str) -> str:
        return self._named(text, str)

    def for_folders(self, given: str | Sequence[str]) -> str | list[str]:
        """From the paths that cocopp got to what it should make a folder's name of."""
        if not isinstance(given, str):
            return [str(self.for_folders(path)) for path in given]
        name = self._names[_STAND_IN.findall(given)[-1]]
        return re.sub(r"[^A-Za-z0-9+-]+", "-", name).strip("-")[:30] or "solver"

    def mathtext(self, text: str) -> str:
        def escape(name: str) -> str:
            return name if isinstance(name, Name) and name.is_math else name.replace("$", r"\$")

        return self._named(text, escape)

    def _for_page(self, text: str) -> str:
        return self._named(text, lambda name: name.plain if isinstance(name, Name) else name)
