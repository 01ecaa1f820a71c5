import pytest

from logitbench.errors import InputError
from logitbench.suite import load_suite

BASE = "datasets: blobs\nsolvers: walk\n"


@pytest.mark.parametrize(
    ("third_line", "message"),
    [
        ("timout: 1", "unknown key 'timout'; did you mean 'timeout'?"),
        ("solvers: needy", "'solvers' is given twice: a duplicate of line 2"),
        ("timeout: -1", "timeout is -1: Input should be greater than 0"),
        ("timeout: .nan", "timeout is nan"),
        ("timeout: [1, 2]", "timeout takes one value"),
        ("repeats: true", "repeats is True"),
        ("repeats: 2.5", "repeats is 2.5"),
        ("seed: []", "the list is empty"),
        ("seed: " + "9" * 5000, "cannot read"),
        ("multiclass: ova", "'multinomial' or 'ovr'"),
        ("memory_limit: 4", "give a unit"),
        ("memory_limit: lots", "memory_limit is 'lots'"),
        ("name: [a, b]", "name is"),
        ("penalties: elastic-net", "did you mean 'elasticnet'?"),
        ("penalties: {C: 1}", "needs the key 'penalty'"),
        ("penalties: {penalty: l2, alfa: 1}", "did you mean 'alpha'?"),
        ("penalties: {penalty: l2, C: 1, alpha: 1}", "C and alpha each set the strength"),
        ("penalties: {penalty: none, C: 1}", "takes no C"),
        ("penalties: {penalty: l2, C: 0}", "C is 0"),
        ("penalties: {penalty: l2, C: .inf}", "C is inf"),
        ("penalties: {penalty: l2, alpha_ratio: 0.1}", "alpha_ratio needs an l1 term"),
        ("penalties: {penalty: elasticnet, alpha_ratio: 0.1, l1_ratio: 0}", "alpha_ratio needs an l1 term"),
        ("penalties: {penalty: l1, l1_ratio: 0.5}", "l1_ratio is for elasticnet"),
        ("penalties: {penalty: elasticnet, l1_ratio: 2}", "l1_ratio is 2"),
        ("seed: !!python/object/apply:os.getpid []", "a suite is plain data"),
        ("seed: *nowhere", "undefined alias"),
        ("seed: &a [*a]", "an alias refers to something that contains it"),
        ("seed: {<<: 1}", "merges mappings only"),
        ("[a]: 1", "a key must be a single word"),
        ("\tseed: 1", "tab"),
        ("penalties: {penalty: l2, C:0.1}", "'C:0.1' has no value; write `key: value`"),
        ("penalties: {penalty: l2, C: 1,5}", "'5' has no value; write numbers with no comma"),
        ("penalties: {penalty: l2, alpha: [0,1, 0,5]}", "0,1 could be one number or more"),
        ("penalties: {penalty: l2, C: [1,000]}", "1,000 could be one number or more"),
        ("seed: [5, 1,500,250]", "1,500,250 could be one number or more"),
        ("penalties: l1, l2", "a list goes in brackets: [l1, l2]"),
        ("seed: [1", "not valid YAML"),
        ("seed: \x1b", "does not allow"),
        ("seed: " + "[" * 100_000, "nested more than 20"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_line_is_named(load, third_line, message):
    with pytest.raises(InputError, match=r"mine\.yaml, line 3: ") as caught:
        load(BASE + third_line)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the suite is empty"),
        ("a,b\n1,2\n", "--target"),
        ("solvers: walk", "no `datasets`"),
        ("datasets: blobs\nsolvers:\n- walk\n- wakl", "line 4: unknown solver 'wakl'; did you mean 'walk'"),
        ("datasets: blobs\nsolvers:\n- name: walk\n  strid: 1", "line 4: .*did you mean 'stride'"),
        ("datasets: blobs\nsolvers:\n- name: walk\n  batch:\n  - 1\n  - big", "line 6: .*'batch' is 'big'"),
        ("datasets: blobs\nsolvers:\n- walk:\n    batch: 2", "line 3: .*needs the key 'name', as in"),
        (BASE + "penalties:\n- penalty: l2\n  C:", "line 5: the key 'C' has no value"),
        (BASE + "penalties:\n- l2\n-", "line 4: .* nothing after it"),
        ("solvers: walk\ndatasets: {name: blobs, standardize}", "line 2: the key 'standardize' has no value"),
        ("solvers: walk\ndatasets: {name: blobs, n: 10,000}", "line 2: .* with no comma"),
        (BASE + "seed: [" + "1," * 400_000 + "]", "more than 25,000 values"),
        ("solvers: walk\ndatasets: shelf", "line 2: .*'title' is required"),
        ("solvers: walk\ndatasets: blob", "line 2: unknown data set 'blob'; did you mean 'blobs'"),
        ("solvers: walk\ndatasets: a.csv", r"write \{path: a.csv\}"),
        ("solvers: walk\ndatasets: {path: a.csv}", "line 2: there is no file 'a.csv'"),
        ("solvers: walk\ndatasets: {pth: a.csv}", "did you mean 'path'"),
        ("solvers: walk\ndatasets:\n- name: blobs\n  standardise: true", "line 4: .*mean 'standardize'"),
        ("solvers: walk\ndatasets:\n- name: blobs\n  test_size: 1", "line 4: test_size is 1"),
        ("solvers: walk\ndatasets:\n- name: blobs\n  n: many", "line 4: option 'n' is 'many'"),
        ("solvers: walk\ndatasets: {X: [[1], [2]], y: [0, 1]}", "in a file, give a path"),
        (BASE + "#" * 1_000_000, "larger than 1,000,000 bytes"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_suite_names_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize("form", ["[{0}, {0}, {0}, {0}, {0}, {0}]", "{{<<: [{0}, {0}, {0}, {0}, {0}, {0}]}}"])
def test_aliases_are_sized_without_being_expanded(load, form):
    lines = ["a0: &a0 {word: " + "x" * 1000 + "}"]
    lines += [f"a{n}: &a{n} " + form.format(f"*a{n - 1}") for n in range(1, 60)]
    with pytest.raises(InputError, match="line 5: its aliases expand to more than"):
        load("\n".join(lines))


def test_aliases_cannot_nest_past_the_limit(load):
    with pytest.raises(InputError, match="nested more than 20"):
        load("\n".join(["a0: &a0 1", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 2000))]))


def test_a_grid_is_sized_without_being_expanded(load, registry):
    axis = list(range(1, 1001))
    with pytest.raises(InputError, match=r"line 2: the grid has 1,000,000,000 runs .* limit is 100,000"):
        load(f"datasets: blobs\nsolvers: {{name: walk, stride: {axis}, batch: {axis}, rule: {axis}}}")
    with pytest.raises(InputError, match="limit is 100,000"):
        load_suite({"datasets": "blobs", "solvers": "walk", "seed": range(10**15)}, registry)
    at_the_limit = {"datasets": "blobs", "solvers": {"name": "walk", "batch": axis}, "seed": range(100)}
    assert len(load_suite(at_the_limit, registry).solvers) == 1000
