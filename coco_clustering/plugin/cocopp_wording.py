"""The true names and terms, in place of the stand-ins and of bbob's."""

import html
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence

from coco_clustering.files import shipped
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.labels import latex_text
from coco_clustering.reporting.tables import Name
from coco_clustering.reporting.templates import latex as name_as_latex
from coco_clustering.reporting.templates import templates

REFERENCE = "Solver0Q"
_STAND_IN = re.compile(r"(?:Solver|Dataset)\d+Q")  # Dataset0Q is the suite
_MACRO = re.compile(
    r"(?ms)^\\providecommand\{\\bbob(\w+)\}(\[\d\]).*?(?=^\\providecommand|^% define|\Z)"
)


def fullest_dimensions(specs: Sequence[ProblemSpec]) -> list[int]:
    """cocopp singles out two: here those with the most datasets, and nearest to its own 20."""
    counts = Counter(spec.dimension for spec in specs)
    return sorted(sorted(counts, key=lambda n: (-counts[n], abs(n - 20)))[:2])


class Wording:
    def __init__(
        self, comparison: Comparison, solvers: Sequence[SolverTrials], reference: str, budgets: bool
    ) -> None:
        """`reference` names the virtual best if it is used; with `budgets` it sets the targets."""
        self.comparison, self.reference, self._budgets = comparison, reference, budgets
        self.stand_ins = {solver: f"Solver{i:03d}Q" for i, solver in enumerate(solvers)}
        self.first_two = [*self.stand_ins.values(), ""][:2]
        self.logged_suite = comparison.problems[0].dataset.coco_name
        self._names: dict[str, str] = {
            stand_in: Name.all([solver])[solver.name] for solver, stand_in in self.stand_ins.items()
        }
        self._names |= {
            f"Dataset{s.dataset.function}Q": s.dataset.title for s in comparison.problems
        }
        self._names["Dataset0Q"] = comparison.suite_names[0]
        self._names[REFERENCE] = reference
        source = shipped("postprocessing") / "cocopp-captions.toml"
        self._captions = tomllib.loads(source.read_text(encoding="utf-8"))

    def _caption(self, key: str, latex: bool) -> str:
        facts = {"reference": self.reference, "budgets": self._budgets, "latex": latex}
        facts |= {"first": self.first_two[0], "second": self.first_two[1]}
        for part in ("targets", "ert_table", key):
            facts[part] = " ".join(
                templates(False).from_string(self._captions[part]).render(facts).split()
            )
        return str(facts[key])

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

    def html(self, text: str) -> str:
        """In ASCII, since cocopp's pages declare another encoding than they are written in."""

        def caption(found: re.Match[str]) -> str:
            return html.escape(
                self._caption(found[1].removesuffix("fixed").removesuffix("rlbased"), False)
            )

        text = re.sub(r"Caption##bbob(\w+)##", caption, text)
        text = text.replace(" divided by the best ERT of the reference algorithm", "")
        text = text.replace("per function<", "per dataset<").replace(
            "All functions", "All problems"
        )
        text = re.sub(r" (summary and function groups|per function group)", " by dimension", text)
        text = text.replace(f"<TT>{self.logged_suite}</TT>", "Dataset0Q").replace(
            "f-distr", "gap distr"
        )
        named = self._named(text, lambda n: html.escape(n.plain if isinstance(n, Name) else n))
        return named.encode("ascii", "xmlcharrefreplace").decode()

    def latex(self, text: str) -> str:
        def caption(found: re.Match[str]) -> str:
            body = latex_text(self._caption(found[1], True)).replace("ARG", "#")
            return f"\\providecommand{{\\bbob{found[1]}}}{found[2]}{{{body}}}\n"

        text = _MACRO.sub(caption, text)
        # \StrLeft would cut names at 7 letters.
        text = re.sub(r"\\StrLeft\{(.*?)\}\{\\n\w+\}", r"\1", text)
        text = re.sub(r"(?<=\}:)\S*(?=Solver\d+Q)", " ", text)  # a temporary folder
        text = re.sub(r"\\definecolor\{(\w+)\}\{HTML\}\{(\w+)\}", _as_rgb, text)
        return self._named(text, name_as_latex)


def _as_rgb(colour: re.Match[str]) -> str:
    """Which LaTeX takes without the package xcolor."""
    return rf"\definecolor{{{colour[1]}}}{{RGB}}{{{','.join(map(str, bytes.fromhex(colour[2])))}}}"
