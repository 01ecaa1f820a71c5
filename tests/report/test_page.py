"""report.html, driven in headless Chromium."""

import csv
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

from fabricated_results import lesson, made_up, row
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
    analysis = Analysis(made_up(rows, **about) if isinstance(rows, list) else rows)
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


def column(page, title, table=0):
    return page.locator("table.figures").nth(table).locator(f"td[data-title='{title}']").all_inner_texts()


def untick(page, *names):
    page.get_by_text("Solvers shown").click()
    for name in names:
        page.get_by_role("checkbox", name=name, exact=True).uncheck()


def test_one_answer_comes_first_and_follows_the_target(visit):
    page = visit(ROWS)
    answer = page.locator("main > *").first
    assert page.locator(".answer").count() == 1
    assert all(part in answer.inner_text() for part in ("use newton", "17.3 ms", "model.fit(X, y)"))
    assert not any(word in answer.inner_text() for word in ("iterates", "peer", "gap"))
    assert answer.locator(".bars i").count() == 2
    assert "The reason for skipped." in page.inner_text("main")
    assert page.locator("figure h3").all_inner_texts() == [
        "Performance profile by time",
        "Performance profile by passes",
    ]
    page.get_by_label("Target gap").select_option(label="10⁻³")
    assert "use sgd" in answer.inner_text()


def test_a_problem_is_picked_sorted_and_ranked_again(visit):
    page = visit(ROWS)
    go(page, "Problems")
    assert column(page, "solver") == ["newton", "cd", "glum", "sgd"]
    assert page.locator("figure").count() == 6
    level = float(page.locator(".target").first.get_attribute("y1"))
    page.get_by_label("Target gap").select_option(label="10⁻³")
    assert column(page, "solver") == ["sgd", "newton", "cd", "glum"]
    assert [time.startswith("≤") for time in column(page, "time")] == [False, False, False, True]
    assert float(page.locator(".target").first.get_attribute("y1")) < level

    page.get_by_label("Target gap").select_option(index=0)
    page.locator("#problem").select_option(label="second")
    page.get_by_role("heading", name="second").wait_for()
    page.get_by_role("button", name="passes").click()
    assert column(page, "passes") == ["9", "40", "100", ""]
    page.get_by_role("button", name="passes").click()
    assert column(page, "passes") == ["100", "40", "9", ""]


@pytest.mark.parametrize(
    "hidden", [["estimator"], ["glum", "cd"], ["estimator", "glum", "sklearn-lbfgs", "newton"]]
)
def test_with_solvers_unticked_the_page_says_what_python_says_without_them(visit, hidden):
    rng = np.random.default_rng(0)
    names = ["estimator", "glum", "sklearn-lbfgs", "newton", "cd", "lbfgs"]
    rows = [
        row(p, name, (1 + n) * rng.uniform(0.5, 1.5), spread=0.15)
        for p in "pqr"
        for n, name in enumerate(names)
    ]
    page, expected = visit(rows), made_up(rows).select(without=hidden)
    untick(page, *hidden)
    assert page.locator(".answer p").all_inner_texts() == expected.answer().split("\n\n")[0].splitlines()
    ratios = page.locator("td[data-title='time ratio']").all_inner_texts()
    assert [float(ratio[:-1]) for ratio in sorted(ratios)] == pytest.approx(
        sorted(expected.summary()["ratio"]), rel=5e-3
    )
    assert page.locator("td[data-title='fastest peer']").all_inner_texts() == list(expected.race()["peer"])
    heat = np.array(page.locator(".heat tbody td").all_inner_texts(), dtype=float).reshape(3, -1)
    relative = Analysis(expected).contest.ratios()
    shown = [name.removesuffix(" [fit]") for name in page.locator(".heat thead th").all_inner_texts()]
    assert heat == pytest.approx(relative[shown].to_numpy(), abs=0.051)
    profiles = page.evaluate("profileChart(part('summary').levels[0].filter((b) => b.of)[1]).series")
    for profile in profiles:
        assert profile["x"][1:-1:2] == pytest.approx(sorted(relative[profile["solver"]]), rel=1e-4)

    go(page, "Problems")
    assert [int(place.lstrip("=")) for place in column(page, "place")] == list(expected.ranking()["place"])
    assert not any(name in page.inner_text("main") for name in hidden)


def test_the_address_keeps_the_choice_and_print_shows_it(visit):
    page = visit(ROWS)
    untick(page, "sgd")
    page.get_by_label("Target gap").select_option(label="10⁻³")
    go(page, "Problems")
    page.get_by_role("button", name="solver").click()
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    assert column(page, "solver") == ["cd", "glum", "newton"]
    page.emulate_media(media="print")
    assert page.inner_text("#chosen") == "Target gap 10⁻³, looser than the run's. Left out: sgd."


def test_a_problem_named_anywhere_is_a_link_to_its_top(visit):
    page = visit(ROWS)
    page.set_viewport_size({"width": 900, "height": 400})
    for link in (".heat a >> text=second", ".answer a >> text=second"):
        page.locator(link).last.click()
        page.get_by_role("heading", name="second").wait_for()
        assert page.evaluate("scrollY") == 0
        page.go_back()


def test_trends_are_picked_from_a_list_and_follow_the_target(visit):
    rows = [
        row(f"{data} {alpha}", name, 10, status, dataset=data, alpha=alpha, curve=EARLY)
        for data in ("one", "two")
        for alpha in (0.1, 1.0)
        for name, status in (("cd", "converged"), ("sgd", "timeout"))
    ]
    page = visit(rows)
    go(page, "Trends")
    page.get_by_label("Trend").select_option(index=1)
    assert page.inner_text("main h2").startswith("two")
    assert page.locator("figure .legend").last.inner_text().split() == ["cd"]
    page.get_by_label("Target gap").select_option(label="10⁻³")
    assert page.locator("figure .legend").last.inner_text().split() == ["cd", "sgd"]


def test_a_chart_shows_values_and_can_be_zoomed_enlarged_and_saved(visit):
    page = visit(ROWS)
    go(page, "Problems")
    figure = page.locator("figure", has_text="Gap against time")
    figure.locator("[aria-label=newton] path").last.hover(force=True)
    assert page.inner_text("#tip").split("\n")[:2] == ["newton", "time: 10 ms (9.8 ms to 10.2 ms)"]

    picture = figure.get_by_role("img", name="Gap against time")
    box, ticks = picture.bounding_box(), picture.text_content()
    picture.drag_to(picture, source_position={"x": 100, "y": 40}, target_position={"x": 220, "y": 140})
    assert picture.text_content() != ticks
    figure.get_by_role("button", name="Reset zoom").click()
    assert picture.text_content() == ticks

    with page.expect_download() as download:
        figure.get_by_role("button", name="Save SVG").click()
    assert "glum [fit]" in "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    figure.get_by_role("button", name="Enlarge").click()
    assert picture.bounding_box()["height"] > 1.5 * box["height"]
    page.keyboard.press("Escape")
    assert picture.bounding_box()["height"] == box["height"]


def test_a_saved_table_holds_no_formula(visit):
    page = visit([row("p", '=HYPERLINK("x", 1)', 1), row("p", "b", 2)])
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").first.click()
    saved = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [cells[0] for cells in saved] == ["solver", '\'=HYPERLINK("x", 1)', "b"]


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 718)])  # A4 within its margins
def test_no_cell_is_cut_off_on_a_phone_or_on_paper(visit, media, width):
    long = {"params": "average=true, batch_size=128, learning_rate=0.001", "reason": "A long reason. " * 20}
    page = visit([*ROWS, row("first", "minibatch-sgd", 3, "stalled", setup="float32, dense, dual", **long)])
    page.set_viewport_size({"width": width, "height": 700})
    for view in ("Problems", "Answer"):
        page.emulate_media(media="screen")
        go(page, view)
        page.emulate_media(media=media)
        edges = page.locator(".figures td").evaluate_all(
            "(all) => all.map((td) => td.getBoundingClientRect().right)"
        )
        assert max(edges) <= width


def test_the_page_is_dark_on_a_dark_screen_and_white_on_paper(visit):
    page = visit(ROWS)
    for media, colour in (("screen", "rgb(21, 24, 28)"), ("print", "rgb(255, 255, 255)")):
        page.emulate_media(media=media, color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour


def test_sliders_move_along_the_iterations_and_the_strengths(visit):
    page = visit(lesson())
    go(page, "Problems")
    slider = page.locator(".slider")
    drawn = []
    for iteration in ("1", "2"):
        slider.get_by_role("slider").fill(iteration)
        assert slider.locator("output").inner_text() == f"iteration {iteration}"
        drawn.append(
            [each.get_attribute("points") for each in slider.locator("[aria-label=gd] polyline").all()]
        )
    assert [len(path.split()) for path, _ in drawn] == [2, 3]
    assert drawn[0][1] != drawn[1][1]
    go(page, "Trends")
    slider.get_by_role("slider").first.fill("1")
    assert slider.locator("output").first.inner_text() == "alpha = 3: the optimum is (0, 0.5)"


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
