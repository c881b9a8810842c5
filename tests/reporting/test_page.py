"""The page's controls, in Chromium, from file://."""

import io

import numpy as np
import pytest
from helpers import TINY, browser, read_csv
from matplotlib.image import imread

import coco_clustering as cc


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
    assert 0 <= name["x"] < 30 and ranking.evaluate("e => e.scrollLeft") > 100
    page.get_by_role("link", name="Lost centres").click()
    bar, heading = page.locator(".solvers").bounding_box(), page.locator("#idle h2").bounding_box()
    assert bar["y"] + bar["height"] <= heading["y"] < 100


def test_hiding_a_highlighted_solver_takes_its_columns_and_fades_nothing(chromium, site):
    page = opened(chromium, site)
    page.locator(".solvers").get_by_role("button", name="random-search").click()
    page.get_by_label("Show random-search").uncheck()
    assert styles(page, 0, "opacity") == {"1"}
    for table in page.locator("table").all():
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
    """Every colour: seven solvers of a user's, every baseline, and the virtual best."""
    root = tmp_path_factory.mktemp("crowded")
    for seed in range(7):
        cc.run("random-search", name=f"s{seed}", seed=seed, output=root / "exdata", **TINY)
    results = cc.load_results(root / "exdata", baselines="all").select(datasets="ruspini", k=2)
    return cc.report(results, output=root / "report").parent


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_swatch_has_a_marker_and_a_contrast_of_three(chromium, crowded, scheme):
    page = opened(chromium, crowded, color_scheme=scheme, device_scale_factor=3)
    assert page.locator(".solvers .swatch polygon").count() == 17
    for swatch in page.locator(".solvers .swatch").all():
        pixels = imread(io.BytesIO(swatch.screenshot()))[..., :3]
        linear = np.where(pixels <= 0.04045, pixels / 12.92, ((pixels + 0.055) / 1.055) ** 2.4)
        luminance = linear @ [0.2126, 0.7152, 0.0722]  # as in WCAG 2
        assert (luminance.max() + 0.05) / (luminance.min() + 0.05) >= 3, swatch.get_attribute(
            "stroke"
        )
