"""The page's controls, in Chromium, from file://."""

import pytest
from helpers import browser, read_csv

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
    assert box.evaluate("e => (e.scrollLeft = 200, e.scrollLeft)") == 200
    assert first.bounding_box()["x"] == left
