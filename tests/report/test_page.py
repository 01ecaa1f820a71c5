"""report.html, driven in headless Chromium."""

import shutil

import pytest

from fabricated_results import made_up, row
from logitbench.report.charts.styles import solver_styles
from logitbench.report.renderers.page import render_page
from logitbench.report.statistics.analysis import Analysis

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\">{{ 7 * 7 }}"
EARLY = {"time": [0.001, 0.002, 10], "gap": [0.1, 9e-4, 5e-4]}
ROWS = [
    *(row("first", "newton", 0.01), row("first", "cd", 0.04), row("first", "glum", 0.5)),
    row("first", "sgd", 10, "timeout", curve=EARLY),
    *(row("second", "newton", 0.03, passes=100), row("second", "cd", 0.02, passes=9)),
    *(row("second", "glum", status="skipped"), row("second", "sgd", 10, "timeout", curve=EARLY)),
]


def page_of(rows, **about):
    analysis = Analysis(made_up(rows, **about))
    return render_page(analysis, solver_styles(analysis))


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of some rows, and fails the test if the page logs an error or asks for anything."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(rows):
        (tmp_path / "report.html").write_text(page_of(rows), encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    page.locator("nav [aria-current=true]", has_text=view).wait_for()


def column(page, number):
    return page.locator("table.figures").first.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_the_answer_comes_first_and_follows_the_target(visit):
    page = visit(ROWS)
    assert "use newton" in page.locator("main > *").first.inner_text()
    assert "The reason for skipped." in page.inner_text("main")
    assert page.locator("figure h3").all_inner_texts() == [
        "Performance profile by time",
        "Performance profile by passes",
    ]
    page.get_by_label("Target gap").select_option(label="10⁻³")
    assert "use sgd" in page.locator("main > *").first.inner_text()


def test_a_problem_is_picked_sorted_and_ranked_again(visit):
    page = visit(ROWS)
    go(page, "Problems")
    assert column(page, 2) == ["newton", "cd", "glum", "sgd"]
    assert page.locator("figure").count() == 5
    level = float(page.locator(".target").first.get_attribute("y1"))
    page.get_by_label("Target gap").select_option(label="10⁻³")
    assert column(page, 2) == ["sgd", "newton", "cd", "glum"]
    assert [time.startswith("≤") for time in column(page, 4)] == [False, False, False, True]
    assert float(page.locator(".target").first.get_attribute("y1")) < level

    page.get_by_label("Target gap").select_option(index=0)
    page.locator("#problem").select_option(label="second")
    page.get_by_role("heading", name="second").wait_for()
    page.get_by_role("button", name="passes").click()
    assert column(page, 8) == ["9", "40", "100", ""]
    page.get_by_role("button", name="passes").click()
    assert column(page, 8) == ["100", "40", "9", ""]


def test_a_hidden_solver_leaves_every_table_and_chart(visit):
    page = visit(ROWS)
    page.get_by_text("Solvers shown").click()
    page.get_by_role("checkbox", name="cd").uncheck()
    assert column(page, 1) == ["newton", "sgd", "glum"]
    assert page.locator(".heat thead th").all_inner_texts() == ["newton", "sgd", "glum [fit]"]
    go(page, "Problems")
    assert set(page.locator("figure title").all_text_contents()) == {"newton", "sgd", "glum [fit]"}
    page.get_by_role("checkbox", name="cd").check()
    assert "cd" in column(page, 2)


def test_every_view_fits_a_phone_and_keeps_names_as_text(visit):
    rows = [
        row(f"{MARKUP} {alpha}", name, 1, status, reason=MARKUP, dataset=MARKUP, alpha=alpha)
        for alpha in (0.1, 1.0)
        for name, status in ((MARKUP, "converged"), ("__proto__", "stalled"))
    ]
    page = visit(rows)
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("Problems", "Trends", "Method", "Answer"):
        go(page, view)
        assert MARKUP in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_method_says_how_it_was_measured(visit):
    page = visit(ROWS)
    go(page, "Method")
    for fact in (
        "A CPU",
        "openblas",
        "2.1.0",
        "2.0% of the time",
        "1e-14",
        "name: made-up",
        "within 120 s",
    ):
        assert fact in page.inner_text("main")


def test_200_problems_with_long_curves_stay_under_20_mb():
    rows = [
        row(f"problem {problem}", f"solver-{solver}", 0.0123 * (1 + solver) / (1 + problem))
        for problem in range(200)
        for solver in range(20)
    ]
    assert len(page_of(rows, points=60).encode()) < 20e6
