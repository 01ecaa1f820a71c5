"""What the figures hold, read back from their Axes."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from fabricated_results import lesson, made_up, row
from logitbench import InputError
from logitbench.report import write_report
from logitbench.report.charts.chart import Chart, log_axis, time_axis
from logitbench.report.charts.styles import nth_style
from logitbench.report.charts.summary import profiled
from logitbench.report.renderers.draw import figure_of
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.text import numbered_slug
from logitbench.results import CostGrid


def axes():
    return Figure().subplots()


def lines(ax):
    return {line.get_label(): line for line in ax.lines if not line.get_label().startswith("_child")}


def look(line):
    return line.get_color(), line.get_marker(), line.get_markerfacecolor()


def test_convergence_draws_the_saved_checkpoints_and_their_spread():
    curve = {"time": [1, 2], "time_low": [0.5, 1], "time_high": [2, 3], "passes": [4, 8], "gap": [0.1, 1e-7]}
    report = made_up([row("p", "a", 2, curve=curve), row("p", "glum", 1, passes=np.nan)])
    ax = report.plot_convergence(ax=axes())
    assert lines(ax)["a"].get_xydata().tolist() == [[1, 0.1], [2, 1e-7]]
    assert set(ax.patches[0].get_xy()[:, 0]) == {0.5, 1, 2, 3}
    assert (ax.get_xscale(), ax.get_yscale(), set(lines(ax))) == ("log", "log", {"a", "glum [fit]"})
    assert set(lines(report.plot_convergence(x="passes", ax=axes()))) == {"a"}


def test_a_fit_far_past_the_target_is_still_in_the_picture():
    ax = made_up([row("p", "glum", 1, curve={"time": [1], "gap": [0.0]})]).plot_convergence(ax=axes())
    assert ax.get_ylim()[0] < lines(ax)["glum [fit]"].get_ydata()[0] == ax.get_yticks()[0]
    assert ax.get_yticklabels()[0].get_text() == "≤10⁻⁸"


def test_a_quick_failure_gets_no_point_in_the_time_chart():
    ax = made_up([row("p", "zeros", 1e-6, "stalled"), row("p", "a", 2)]).plot_time_to_target(ax=axes())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "zeros"]
    assert list(lines(ax)) == ["a"]
    assert [note.get_text() for note in ax.texts] == ["2.00 s", "stalled"]


def test_the_heat_map_tells_a_failure_from_a_skip():
    rows = [row("p", "a", 1), row("p", "b", 3), row("q", "a", 1e-3, "stalled"), row("q", "b", 1)]
    ax = made_up([*rows, row("p", "c", 25), row("q", "c", status="skipped")]).plot_heat_map(ax=axes())
    columns = [label.get_text() for label in ax.get_xticklabels()]
    cells = {("pq"[t.get_position()[1]], columns[t.get_position()[0]]): t.get_text() for t in ax.texts}
    assert [cells[problem, solver] for problem in "pq" for solver in "abc"] == [
        *("1.0", "3.0", "25"),
        *("stalled", "1.0", "skipped"),
    ]


def test_a_profile_rises_at_each_ratio():
    rows = [row("p", "a", 1), row("p", "b", 3), row("q", "a", 2), row("q", "b", 1)]
    x, y = lines(made_up(rows).plot_profile(ax=axes()))["b"].get_data()
    assert np.interp([1.01, 2.99, 3.01], x, y).tolist() == [0.5, 0.5, 1]


def test_twenty_solvers_differ_without_colour_and_keep_their_looks():
    names = ["lbfgs", "gd", "newton-cg", *(f"plugin{n}" for n in range(17))]
    report = made_up(
        [row(p, name, 1 + (n if p == "p" else -n) / 30) for p in "pq" for n, name in enumerate(names)]
    )
    plots = [report.plot_convergence("p", ax=axes()), report.plot_time_to_target("q", ax=axes())]
    first, *others = (
        {n: look(line) for n, line in lines(ax).items()} for ax in [*plots, report.plot_profile(ax=axes())]
    )
    assert others == [first, first]
    assert len({(marker, face == "white") for _, marker, face in first.values()}) == 20
    assert look(lines(made_up([row("r", "gd", 1)]).plot_accuracy(ax=axes()))["gd"]) == first["gd"]


def test_no_two_solvers_share_a_colour_and_a_line():
    assert len({(style.colour, style.dashes) for style in map(nth_style, range(60))}) == 60


def test_the_cost_is_drawn_plainly_from_the_start():
    ax = made_up([row("p", "gd", 1), row("p", "glum", 1)]).plot_cost(ax=axes())
    assert (ax.get_xscale(), ax.get_yscale(), list(lines(ax))) == ("linear", "linear", ["gd"])
    assert lines(ax)["gd"].get_xydata()[[0, -1]] == pytest.approx(
        np.array([[0, np.log(2)], [20, 0.1]]), abs=1e-6
    )


def test_the_grid_for_a_paper_has_the_tuned_setting_with_a_band_over_seeds():
    rows = [
        row(f"{data}, l2 C={C}{f', seed={seed}' * (seed > 0)}", "sgd", 1, passes=passes * (1 + seed), **keys)
        for data in ("a9a", "rcv1")
        for C in (1, 10, 100)
        for seed in range(3)
        for rate, passes in ((1, 10), (2, 1000))
        for keys in [{"dataset": data, "params": f"rate={rate}", "label": "Ours"}]
    ]
    figure = made_up(rows).plot_grid("epochs", "linear")
    assert [ax.get_title("left") for ax in figure.axes][2:4] == ["a9a\nl2 C=100", "rcv1\nl2 C=1"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["Ours"]
    ax = figure.axes[0]
    epochs, gaps = lines(ax)["Ours"].get_data()
    assert (ax.get_xscale(), epochs[0], gaps[0]) == ("linear", 0, pytest.approx(np.log(2) - 0.1))
    assert epochs[gaps < 1e-6][0] == 10  # the middle seed's 20 passes
    band = ax.collections[0].get_paths()[0].vertices
    assert band[band[:, 1] < 1e-6, 0].min() == 5


def test_a_plugin_does_not_take_the_colour_of_a_built_in_solver():
    drawn = lines(made_up([row("p", "saga", 1), row("p", "mine", 2)]).plot_convergence())
    assert drawn["saga"].get_color() != drawn["mine"].get_color()


def test_the_grid_names_the_solvers_that_it_cannot_draw():
    results = made_up([row("p", "sgd", 1, passes=10), row("p", "glum", 1, passes=np.nan)])
    assert "against epochs: glum." in " ".join(results.plot_grid("epochs").get_suptitle().split())
    assert results.plot_grid("time").get_suptitle() == ""


def test_a_sweep_over_the_strength_takes_the_model_nearest_the_optimum():
    rows = []
    for alpha, train, test, nonzeros in ((0.001, 1.0, 0.9, 30), (0.1, 0.75, 0.7, 2)):
        shared = {"dataset": "d", "penalty": "l1", "alpha": alpha}
        scores = {"train_accuracy": train, "test_accuracy": test, "nonzeros": nonzeros}
        rows += [row(f"d {alpha}", "cd", 1 / alpha / 1e3, gap=1e-9, **shared, **scores)]
        rows += [row(f"d {alpha}", "sgd", 1, "stalled", nonzeros=0, **shared), row(f"e {alpha}", "cd", 1)]
    report = made_up(rows)
    table = report.strengths().set_index("sweep").loc["d, l1"]
    assert table.to_numpy() == pytest.approx(np.array([[0.001, 0, 0.1, 30], [0.1, 0.25, 0.3, 2]]))
    assert lines(report.plot_strength(ax=axes()))["test error"].get_ydata() == pytest.approx([0.1, 0.3])
    assert list(lines(report.plot_strength("time", ax=axes()))) == ["cd"]


def test_the_exponent_is_fitted_to_the_sizes_that_were_solved():
    rows = []
    for n in (100, 1000, 10000):
        problem, size = f"synthetic(n_samples={n}, n_features=30), l2 C=1", {"n_samples": n, "alpha": 1 / n}
        slow = (n * n * 1e-6, "converged") if n < 10000 else (10, "timeout")
        rows += [row(problem, "linear", n * 1e-4, **size), row(problem, "square", *slow, **size)]
    report = made_up([*rows, row("another", "linear", 5, n_samples=7)])
    assert report.scaling().set_index("solver")["exponent"].to_dict() == pytest.approx(
        {"linear": 1, "square": 2}
    )
    assert set(lines(report.plot_scaling(ax=axes()))) == {"linear: 1.00", "square: 2.00, solved 2 of 3"}


def test_paths_start_at_zero_and_the_optimum_is_marked():
    curve = {"time": [1, 2], "gap": [0.1, 1e-7], "w0": [0.5, 1], "w1": [3, 2]}
    report = made_up([row("p", "gd", 2, curve=curve)])
    x, y = np.linspace(-1, 2, 20), np.linspace(-1, 4, 30)
    report.cost_grids["p"] = CostGrid(x, y, (x - 1) ** 2 + (y[:, None] - 2) ** 2, np.array([1.0, 2.0]))
    ax = report.plot_paths(ax=axes())
    assert lines(ax)["gd"].get_xydata().tolist() == [[0, 0], [0.5, 3], [1, 2]]
    assert ax.get_box_aspect() == pytest.approx(5 / 3)  # so the rings are round on paper too
    assert lines(ax)["optimum"].get_xydata().tolist() == [[1, 2]]
    assert all(np.ptp(np.hypot(*(ring - [1, 2]).T)) < 0.05 for ring in ax.collections[0].get_segments())


def test_the_penalty_touches_a_contour_of_the_loss_at_the_optimum():
    drawn = lines(lesson().plot_penalty(1, ax=axes()))
    assert np.abs(drawn["the same penalty"].get_xydata()).sum(axis=1) == pytest.approx(0.5)
    distances = np.hypot(*(drawn["the same loss"].get_xydata() - [1, 2]).T)
    assert distances == pytest.approx(np.hypot(1, 1.5), abs=0.01)


def test_an_iteration_shows_the_point_and_its_boundary():
    on_contours, among_rows = (lines(ax)["gd"].get_xydata() for ax in lesson().plot_iteration(1).axes)
    assert on_contours.tolist() == [[0, 0], [1, 1]]
    assert among_rows @ [1, 1] == pytest.approx([0, 0])


def test_names_are_neither_formulas_nor_paths(tmp_path):
    problems = [r"../../$\broken{$", "../../$broken$"]
    report = made_up([row(p, r"_$\oops$", 1) for p in problems], folder=tmp_path / "a" / "b")
    write_report(report)
    assert {file.parent for file in tmp_path.rglob("*.png")} == {report.folder / "plots"}
    assert len(list(report.folder.glob("plots/convergence-*.png"))) == 2
    assert report.plot_convergence(ax=axes()).get_legend().get_texts()[0].get_text() == r"_$\oops$"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda report: report.plot_convergence("irs"), "did you mean 'iris'"),
        (lambda report: report.plot_convergence(x="pases"), "did you mean 'passes'"),
        (lambda report: report.plot_paths(), "two parameters"),
        (lambda report: report.plot_scaling(), "no sweep 0"),
        (lambda report: write_report(report, ["jpg"]), "unknown format"),
    ],
)
def test_a_plot_that_cannot_be_made_says_why(call, message):
    with pytest.raises(InputError, match=message):
        call(made_up([row("iris", "a", 1)]))


def test_a_fit_that_a_cheaper_one_beats_is_not_drawn():
    curve = {"time": [1, 5, 3, 4], "gap": [0.1, 1e-3, 1e-4, 1e-7]}
    ax = made_up([row("p", "glum", 4, curve=curve)]).plot_convergence(ax=axes())
    assert lines(ax)["glum [fit]"].get_xydata().tolist() == [[1, 0.1], [3, 1e-4], [4, 1e-7]]


@pytest.mark.parametrize(("passes", "panels"), [(np.nan, 1), (10, 2)])
def test_a_profile_by_passes_needs_two_solvers_that_report_them(passes, panels):
    analysis = Analysis(made_up([row("p", "estimator", 1), row("p", "glum", 2, passes=passes)]))
    assert len(profiled(analysis)) == panels


def test_an_axis_keeps_to_one_notation():
    assert [label for _, label in log_axis("n", [10, 1e4]).ticks] == ["10", "100", "1000", "10000"]
    assert [label for _, label in log_axis("n", [100, 1e5]).ticks] == ["10²", "10³", "10⁴", "10⁵"]


def test_the_label_of_a_time_axis_is_inside_the_figure():
    figure = figure_of([Chart("", log_axis("n", [1, 9]), time_axis("time", [1e-3, 0.5]), [])], "title")
    figure.draw_without_rendering()
    assert figure.axes[0].yaxis.label.get_window_extent().x0 > 5


def test_a_long_file_name_keeps_the_end_that_tells_grid_points_apart():
    slug = numbered_slug(1, "synthetic " * 20 + "alpha=0.003")
    assert slug.endswith("alpha-0-003")
    assert len(slug) <= 80
