"""A two-column article to start from. Its figures and tables are laid out for its own columns."""

import re
from collections import defaultdict
from collections.abc import Sequence

from coco_clustering.analysis.study import Study
from coco_clustering.loading import targets
from coco_clustering.loading.notes import Weight
from coco_clustering.reporting import labels, set_up
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.pictures import Easel
from coco_clustering.reporting.plots import Plots
from coco_clustering.reporting.remarks import remarks
from coco_clustering.reporting.sections import Section
from coco_clustering.reporting.tables import Names
from coco_clustering.reporting.templates import templates
from coco_clustering.reporting.verdict import verdict
from coco_clustering.version import VERSION

_COLUMN, _PAGE = 3.3, 6.85  # inches, as in article.tex
_TABLES = {
    "ranking": _COLUMN,
    "friedman": _COLUMN,
    "pairwise": _PAGE,
    "fixed-budget": _PAGE,
    "ert-all": _PAGE,
    "timing": _PAGE,
}


class Sentences:
    """Turns a sentence into LaTeX in which each label's math stays math."""

    def __init__(self, names: Names) -> None:
        self._codes = {}
        for solver, name in names.items():
            if name.is_math:  # a sentence has the name without marks, or the label as on a page
                self._codes[solver] = labels.latex_label(solver)
                self._codes[name.plain] = labels.latex_label(name)

    def __call__(self, text: str) -> str:
        if not self._codes:
            return _breakable(text)
        known = "|".join(map(re.escape, sorted(self._codes, key=len, reverse=True)))
        parts = enumerate(re.split(rf"(?<!\w)({known})(?!\w)", text))
        return "".join(self._codes[part] if i % 2 else _breakable(part) for i, part in parts)


def _breakable(text: str) -> str:
    """A line may break inside a long name such as scipy:differential_evolution[popsize=5]."""
    parts = re.split(r"(?<=[a-z][:_/\[,=])(?=\w)|(?<=\d,)(?=[a-z])", text)
    return r"\allowbreak{}".join(map(labels.latex_text, parts))


def build(
    study: Study,
    names: Names,
    overview: Sequence[Section],
    plots: Plots,
    surface: Easel,
    reference: str | None,
) -> dict[str, bytes | str]:
    """`article.tex`, and the folder `article` with what it includes."""
    comparison, sections = study.comparison, {section.anchor: section for section in overview}
    files: dict[str, bytes | str] = {}
    tables = {t.name: t for section in overview for t in section.tables if t.name in _TABLES}
    for name, table in tables.items():
        files[f"article/{name}.tex"] = as_latex(table, _TABLES[name])
    files["article/set-up.tex"] = as_latex(set_up.short_table(study, names), _PAGE)

    # The hardest target's is the last of each dataset's scaling figures.
    step = len(targets.for_scaling(comparison.targets))
    scaling = sections["scaling"].figures[step - 1 :: step]
    by_dataset = list(zip(sections["datasets"].figures, scaling, strict=True))
    diagrams = sections["ranks"].figures if "ranks" in sections else []
    for figure in [*sections["ecdf"].figures, *diagrams, *sum(by_dataset, ())]:
        files[f"article/{figure.name}.pdf"] = surface.pdf(figure.plot, _COLUMN)

    own_names = {solver.name: solver.name for solver in comparison.solvers}
    by_versions = defaultdict(list)
    for solver in comparison.solvers:
        by_versions[set_up.facts(comparison, solver)["Made with"]].append(solver.name)
    files["article.tex"] = (
        templates()
        .get_template("article.tex")
        .render(
            c=comparison,
            names=names,
            sentence=Sentences(names),
            version=VERSION,
            by_versions=by_versions,
            set_up=set_up.short_table(study, names),
            verdict=verdict(study, own_names, reference),
            remarks=remarks(study, own_names),
            cautions=[note.text for note in study.notes if note.weight < Weight.INFORMATIVE],
            tables=tables,
            by_dataset=by_dataset,
            has_diagram=bool(diagrams),
            virtual_best=plots.shows_virtual_best and study.runtimes.virtual_best_name,
        )
    )
    return files
