"""What several test files need."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from collections import Counter
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import psutil
import pytest

from coco_clustering.logs.reading import ResultFolder

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "coco_clustering"]
TINY = {"datasets": "ruspini", "k": 2, "trials": 3, "max_evaluations": 40, "jobs": 1}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or limits")


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


# The exact costs of the best partitions, from a search that shares nothing with ours.
F_STAR = {
    (row["dataset"], int(row["k"])): float(row["f_star"])
    for row in read_csv(ROOT / "tests/reference/optima.csv")
}


def execute(command, status=0, env=None, cwd=None):
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=240,
        cwd=cwd,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


@contextmanager
def started(*command, **keywords):
    """A process that is killed at the end, so that a failed test does not wait for it."""
    with subprocess.Popen(list(map(str, command)), **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


class Killed(BaseException):
    pass


@contextmanager
def stopping_at(write):
    """As after a kill, no file is replaced or removed from that write on."""
    count = 0

    def stopping(genuine):
        def step(path, *others, **keywords):
            nonlocal count
            if not str(path).endswith(".lock"):  # the system releases that of a killed process
                count += 1
                if write is not None and count >= write:
                    raise Killed
            return genuine(path, *others, **keywords)

        return step

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "unlink", "rmdir"):
            patch.setattr(os, name, stopping(getattr(os, name)))
        yield


def cli(*arguments, **keywords):
    return execute([*COMMAND, *arguments], **keywords)


def python(source, **keywords):
    return execute([sys.executable, "-c", textwrap.dedent(source)], **keywords)


def program(name):
    if not shutil.which(name) and not os.getenv("CI"):
        pytest.skip(f"needs {name}")
    return name


def exact_f(points, centres):
    return sum(
        min(
            sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(point, centre, strict=True))
            for centre in centres.tolist()
        )
        for point in points.tolist()
    )


def records(folder):
    return [trial.record for trial in ResultFolder(Path(folder)).trials()]


def contents(folder, *patterns):
    paths = (path for pattern in patterns or ["*"] for path in Path(folder).rglob(pattern))
    files = (path for path in paths if path.is_file() and path.name != "timing.csv")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def coco_files(folder):
    return contents(folder, "*.info", "*dat")


def rows(path):
    lines = Path(path).read_text().splitlines()
    return [[float(word) for word in line.split()] for line in lines if line[0] != "%"]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def exact_p(one, other):
    """Of the two-sided rank-sum test, by counting the subsets of ranks in whole numbers."""
    from scipy.stats import rankdata

    ranks = [int(2 * rank) for rank in rankdata([*one, *other])]
    ways = Counter({(0, 0): 1})
    for rank in ranks:
        ways += Counter({(size + 1, total + rank): count for (size, total), count in ways.items()})
    mean = len(one) * (len(ranks) + 1)
    sums = {total: count for (size, total), count in ways.items() if size == len(one)}
    seen = abs(sum(ranks[: len(one)]) - mean)
    return sum(count for total, count in sums.items() if abs(total - mean) >= seen) / sum(
        sums.values()
    )


@contextmanager
def browser():
    """Chromium, which can resolve no name."""
    path = shutil.which(program("chromium"))
    from playwright.sync_api import sync_playwright

    flags = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=flags)


def crawl(chromium, first):
    """Every page that links lead to. Returns their texts, and all that is broken."""
    page, texts, broken, anchors = chromium.new_page(), {}, [], {}
    page.on("pageerror", broken.append)
    page.on("requestfailed", lambda request: broken.append(request.url))
    waiting, links = [Path(first).resolve()], set()
    while waiting:
        path = waiting.pop()
        if path not in texts:
            page.goto(path.as_uri())
            texts[path] = page.evaluate("document.body.textContent")
            anchors[path] = page.evaluate(
                "[...document.querySelectorAll('[id], a[name]')].map(e => e.id || e.name)"
            )
            broken += page.evaluate(
                "[...document.images].filter(i => !i.naturalWidth).map(i => i.src)"
            )
            for link in map(urlparse, page.evaluate("[...document.links].map(a => a.href)")):
                target = Path(url2pathname(link.path))
                links.add((target, link.fragment))
                if target.suffix == ".html" and target.exists():
                    waiting.append(target)
    broken += [(t, a) for t, a in links if not t.exists() or (a and a not in anchors[t])]
    return texts, broken


def pages_of(tex):
    """Of a document that has been compiled."""
    log = Path(tex).with_suffix(".log").read_text(errors="replace")
    return int(re.search(r"\((\d+) pages?,", log.replace("\n", ""))[1])


def compiled(tex):
    """Runs pdfLaTeX as a user would. Returns the PDF's text, and its smallest type in points."""
    # Without LaTeX this skips the test, before the imports below can fail for lack of pdfminer.
    pdflatex = program("pdflatex")
    from pdfminer.converter import TextConverter
    from pdfminer.layout import LAParams
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    tex, sizes, text = Path(tex), [], io.StringIO()
    command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", tex.name]
    execute(command, cwd=tex.parent)
    log = tex.with_suffix(".log").read_text(errors="replace")
    assert re.findall(r"(?m)^(?:Overfull|Missing character|.*Float too large).*", log) == []

    class Measuring(TextConverter):
        def render_char(self, matrix, font, size, *others):
            a, b, c, d, _, _ = matrix
            sizes.append(size * abs(a * d - b * c) ** 0.5)
            return super().render_char(matrix, font, size, *others)

    resources = PDFResourceManager()
    interpreter = PDFPageInterpreter(resources, Measuring(resources, text, laparams=LAParams()))
    with tex.with_suffix(".pdf").open("rb") as file:
        for page in PDFPage.get_pages(file):
            interpreter.process_page(page)
    return " ".join(text.getvalue().split()), min(sizes)
