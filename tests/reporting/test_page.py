"""The page's controls, in Chromium, from file://."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, browser, read_csv
from matplotlib.image import imread

import coco_clustering as cc

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(results, tmp_path_factory):
    return cc.report(list(results.values()), output=tmp_path_factory.mktemp("site")).parent


@pytest.fixture(scope="module")
def chromium():
    with browser() as launched:
        yield launched


def opened(chromium, site, **keywords):
    page = chromium.new_page(**keywords)
    page.goto((site / "index.html").as_uri())
    return page


def styles(page, solver, name):
    every = f'svg [data-solver="{solver}"]'
    return set(page.eval_on_selector_all(every, f"all => all.map(e => getComputedStyle(e).{name})"))


def test_hiding_and_highlighting_reach_every_figure_and_the_next_page(chromium, site):
    page = opened(chromium, site)
    page.get_by_label("Show random-search").uncheck()
    page.locator(".solvers").get_by_role("button", name="nelder-mead").click()
    for _ in range(2):
        assert styles(page, 1, "visibility") == {"hidden"} and styles(page, 0, "visibility") == {
            "visible"
        }
        assert styles(page, 0, "opacity") == {"1"} and styles(page, 2, "opacity") == {"0.12"}
        page.get_by_role("link", name="Each problem").click()
        page.wait_for_url("**/problems.html")


def test_a_curve_is_read_by_keyboard_and_by_pointer(chromium, site):
    page = opened(chromium, site)
    plot, reading = page.locator("#figure-ecdf-all .plot"), page.locator("#figure-ecdf-all output")
    rows = [
        row for row in read_csv(site / "figures/ecdf-all.csv") if row["solver"] == "nelder-mead"
    ]
    plot.press("Home")
    for _ in range(20):
        plot.press("ArrowRight")
    assert rows[200]["evaluations_per_dimension"] == "100.0" and "100·n" in reading.inner_text()
    shown = float(reading.locator("b").first.inner_text())
    assert shown == pytest.approx(float(rows[200]["fraction"]), rel=1e-3)
    tick = plot.locator("text", has_text="1").first.bounding_box()
    page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 40)
    assert reading.inner_text().startswith("10·n")


def test_tables_sort(chromium, site):
    table = opened(chromium, site).locator("table.ranking")
    for sign in (1, -1):
        table.get_by_role("button", name="Area").click()
        areas = list(map(float, table.locator("td:nth-child(3)").all_inner_texts()))
        assert areas == sorted(areas)[::sign] and len(set(areas)) == 3


def test_a_table_sorts_by_value_with_missing_ones_last_and_the_kinds_apart(chromium):
    def fragile(problem, budget, rng):
        raise RuntimeError

    def sorted_names(table, heading):
        table.get_by_role("button", name=heading).click()
        return [
            text.split()[0] for text in table.locator("td.text:not([data-value])").all_inner_texts()
        ]

    with pytest.warns(cc.ClusteringWarning):
        cc.run(fragile, **TINY)
        baselines = "cma,random-search,kmeans"
        cc.report("exdata", baselines=baselines, budget_multiplier=2000, virtual_best=False)
    page = opened(chromium, Path("ppdata").resolve())
    assert sorted_names(page.locator("table.ranking"), "Rank")[:3] == [
        "cma",
        "random-search",
        "kmeans",
    ]
    page.get_by_role("link", name="Each problem").click()
    erts = page.locator("table.ert-ruspini-k2")
    assert sorted_names(erts, "gap 1e-8") == ["kmeans", "cma", "random-search", "fragile"]
    assert sorted_names(erts, "gap 1e-8") == ["random-search", "cma", "kmeans", "fragile"]
    assert page.get_by_text("marked [incomplete] has failed trials").is_visible()


def test_a_curve_that_has_ended_has_no_reading_unless_it_has_solved_the_problem(chromium):
    cc.run("random-search", **TINY)
    report = cc.report("exdata", baselines="random-search,swap")
    page = chromium.new_page()
    page.goto(report.with_name("problems.html").resolve().as_uri())
    page.locator("#figure-convergence-ruspini-k2 .plot").press("End")
    reading = page.locator("#figure-convergence-ruspini-k2 output")
    mine, longer, solved = reading.locator("b").all_inner_texts()
    assert float(solved) <= 1e-8
    assert (
        reading.inner_text().startswith("8,000 evaluations") and mine == "ended" and float(longer)
    )


def test_a_long_table_is_folded_and_then_whole_and_keeps_its_labels(chromium):
    report = cc.report([], baselines="cma,swap,kmeans", datasets="ruspini", k="2-9")
    page = opened(chromium, report.parent.resolve(), viewport={"width": 360, "height": 700})
    box = page.locator(".table:has(.fixed-budget)")
    assert box.is_hidden()
    page.get_by_text("The table has 40 rows").click()
    assert box.evaluate("e => (e.scrollTop = 200, e.scrollTop)") == 200
    assert box.locator("thead").bounding_box()["y"] == pytest.approx(box.bounding_box()["y"], abs=1)
    labels = box.locator("tbody tr").nth(1).locator(".text").all()
    before = [label.bounding_box()["x"] for label in labels]
    assert box.evaluate("e => (e.scrollLeft = 80, e.scrollLeft)") == 80
    # A number that has passed under the labels must not read as a smaller one.
    page.wait_for_function(
        "e => getComputedStyle(e, '::after').content.includes('…')", arg=labels[-1].element_handle()
    )
    assert [label.bounding_box()["x"] for label in labels] == pytest.approx(before, abs=1)
    assert [label.inner_text() for label in labels] == ["f* = 89337.8", "median"]

    page.set_viewport_size({"width": 1280, "height": 700})
    heights = page.locator(".provenance tbody tr").evaluate_all(
        "all => all.map(e => e.offsetHeight)"
    )
    assert max(heights) < 60 and page.get_by_text("start=uniform (at the instance").is_visible()


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Its tables of every problem are wider than a window, and higher."""
    root = tmp_path_factory.mktemp("wide")
    settings = TINY | {"k": "2-5", "max_evaluations": None, "output": root / "exdata"}
    cc.run("random-search", budget_multiplier=200, **settings)
    return cc.report(root / "exdata", baselines="all", output=root / "report").parent


def test_every_column_sorts_by_value(chromium, wide):
    page = opened(chromium, wide)
    table = page.locator("table.provenance")
    table.get_by_role("button", name="Budget").click()
    column = table.locator("th").all_inner_texts().index("Budget")
    budgets = table.locator(f"td:nth-child({column + 1})").all_inner_texts()
    assert list(dict.fromkeys(budgets)) == ["200·n", "2,000·n", "10,000·n"]
    # The order of texts is that of their numbers only for plain whole numbers and their ranges.
    without_a_value = "table.sortable td:not([data-value])"
    for name in ("index.html", "problems.html"):
        page.goto((wide / name).as_uri())
        texts = page.locator(without_a_value).all_text_contents()
        assert [t for t in texts if re.match(r"[−+<≈∞]|\d+[,.e]\d", t) and "·n" not in t] == []


def test_a_wide_table_keeps_its_header_and_shows_where_it_is_cut(chromium, wide):
    page = opened(chromium, wide, viewport={"width": 1280, "height": 400})
    page.get_by_text("The table has 20 rows").click()
    box = page.locator(".table:has(.fixed-budget)")
    more = page.locator(".more:has(+ .table .fixed-budget)")
    more.wait_for(state="visible")
    assert box.evaluate("e => getComputedStyle(e).maskImage") != "none"
    assert box.evaluate("e => (e.scrollTo(9999, 100), e.scrollTop)") == 100
    page.get_by_text("← More columns", exact=True).wait_for()
    assert box.locator("thead").bounding_box()["y"] == pytest.approx(box.bounding_box()["y"], abs=1)


def test_highlighting_shows_on_striped_rows_too(chromium, site):
    page, colours = opened(chromium, site), set()
    for name in ("nelder-mead", "random-search"):
        page.locator(".solvers").get_by_role("button", name=name).click()
        cell = page.locator("table.ranking").get_by_text(name)
        colours.add(cell.evaluate("e => getComputedStyle(e).backgroundColor"))
    assert colours == {"rgb(255, 240, 179)"}


def test_on_a_phone_a_reading_ends_with_the_next_scroll(chromium, site):
    page = opened(chromium, site, viewport={"width": 360, "height": 700}, has_touch=True)
    plot, reading = page.locator("#figure-ecdf-all .plot"), page.locator("#figure-ecdf-all output")
    plot.scroll_into_view_if_needed()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    plot.tap()
    assert "fraction reached" in reading.inner_text()
    page.evaluate("scrollBy(0, 40)")
    reading.wait_for(state="hidden")


def test_without_javascript_the_grid_leads_to_each_problem(chromium, site):
    page = opened(chromium, site, java_script_enabled=False)
    assert (
        page.locator(".solvers").is_hidden() and page.locator("#figure-ecdf-all svg").is_visible()
    )
    page.locator(".grid td a").nth(1).click()
    page.wait_for_url("**/problems.html#ruspini-k3")
    assert page.locator(".problem:visible h2").all_inner_texts()[0].startswith("Ruspini, k=3")
    assert page.locator(".problem:visible").count() == 1
    page.emulate_media(media="print")
    assert page.locator(".problem:visible").count() == 2


def test_a_phone_in_the_dark(chromium, site):
    page = opened(chromium, site, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 20, 20)"
    box = page.locator(".table:has(.final-f)")
    first = box.locator("td").first
    left = first.bounding_box()["x"]
    assert box.evaluate("e => (e.scrollLeft = 60, e.scrollLeft)") == 60
    assert first.bounding_box()["x"] == left
    ranking = page.locator(".table:has(.ranking)")
    ranking.evaluate("e => e.scrollLeft = 1000")
    name = ranking.get_by_text("nelder-mead").bounding_box()
    assert 0 <= name["x"] < 30 and ranking.evaluate("e => e.scrollLeft") > 50
    page.get_by_role("link", name="CPU time").click()
    bar = page.locator(".solvers").bounding_box()
    heading = page.locator("#timing h2").bounding_box()
    assert bar["y"] + bar["height"] <= heading["y"] < 100


def test_hiding_a_highlighted_solver_takes_its_columns_and_fades_nothing(chromium, site):
    page = opened(chromium, site)
    page.locator(".solvers").get_by_role("button", name="random-search").click()
    page.get_by_label("Show random-search").uncheck()
    assert styles(page, 0, "opacity") == {"1"}
    assert "random-search" not in page.locator("table.head-to-head").inner_text()
    for table in page.locator("table:not(.problems, .head-to-head)").all():
        assert "random-search" not in table.inner_text() and "nelder-mead" in table.inner_text()
    cells = page.locator(".final-f tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].filter(cell => cell.offsetWidth).length)"
    )
    assert set(cells) == {5}  # the problem, n, f* and two solvers


def test_the_readout_stays_in_the_window_and_is_announced(chromium, site):
    page = opened(chromium, site, viewport={"width": 800, "height": 400})
    assert page.get_by_text("Point at a figure").is_visible()
    plot = page.locator("#figure-ecdf-all .plot")
    plot.evaluate("e => scrollBy(0, e.getBoundingClientRect().top - 300)")
    page.mouse.move(plot.bounding_box()["x"] + 200, 350)
    box = page.locator("#figure-ecdf-all output").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= 400


def test_no_number_is_broken_across_lines(chromium, site):
    page = opened(chromium, site, viewport={"width": 360, "height": 700})
    page.goto((site / "problems.html").as_uri())
    too_high = """cells => cells.filter(cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        const tops = new Set([...range.getClientRects()].map(box => Math.round(box.top)));
        return tops.size > cell.textContent.split("\\n").length;
    }).map(cell => cell.textContent)"""
    cells = page.locator("td:not(.text):visible")
    assert cells.count() > 20 and cells.evaluate_all(too_high) == []


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Every colour: ten solvers of a user's, every baseline, and the virtual best."""
    root = tmp_path_factory.mktemp("crowded")
    for seed in range(10):
        cc.run("random-search", name=f"s{seed}", seed=seed, output=root / "exdata", **TINY)
    results = cc.load_results(root / "exdata", baselines="all").select(datasets="ruspini", k=2)
    return cc.report(results, output=root / "report").parent


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_swatch_has_a_marker_and_a_contrast_of_three(chromium, crowded, scheme):
    page = opened(chromium, crowded, color_scheme=scheme, device_scale_factor=3)
    assert page.locator(".solvers .swatch polygon").count() == 20
    for swatch in page.locator(".solvers .swatch").all():
        pixels = imread(io.BytesIO(swatch.screenshot()))[..., :3]
        linear = np.where(pixels <= 0.04045, pixels / 12.92, ((pixels + 0.055) / 1.055) ** 2.4)
        luminance = linear @ [0.2126, 0.7152, 0.0722]  # as in WCAG 2
        assert (luminance.max() + 0.05) / (luminance.min() + 0.05) >= 3, swatch.get_attribute(
            "stroke"
        )
