import gzip
import io
from decimal import Decimal
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file

import logitbench as lb
from customer_table import HEADER, assert_is_customers, changed, customers, dense, with_cell
from logitbench.datasets import DatasetSpec, load_dataset


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def in_memory(X, y=None, sample_weight=None, **keys):
    return load_dataset(DatasetSpec(data=lb.Data(X, y, sample_weight), **{"test_size": 0, **keys}), {}, 0)


def frame():
    return pd.DataFrame(customers(), columns=HEADER)


SHEETS = {
    "plain": {"Data": [HEADER, *customers()]},
    "notes first": {"Notes": [["Read me"]] * 99, "Data": [HEADER, *customers()]},
    "title and offset": {
        "Data": [[], [None, "Churn"], [], *([None, *row] for row in [HEADER, *customers()])]
    },
    "some numbers as text": {"Data": [HEADER, *changed("spend", lambda v, i: f" {v}" if i % 2 else v)]},
    "#N/A": {"Data": [HEADER, *changed("age", lambda v, _: v or "#N/A")]},
}


@pytest.mark.parametrize("form", SHEETS)
def test_workbooks(read, form):
    assert_is_customers(read(workbook(**SHEETS[form]), "churn.xlsx", target="churned"))


def test_a_workbook_fault_has_its_sheet_and_row(read):
    book = workbook(Good=[HEADER, *customers()], Bad=[[], HEADER, *with_cell("spend", 3, "#DIV/0!")])
    with pytest.raises(lb.InputError, match=r"sheet 'Bad', row 6, column 7 \('spend'\): '#DIV/0!'"):
        read(book, "churn.xlsx", target="churned", sheet="bad")
    with pytest.raises(lb.InputError, match="unknown sheet"):
        read(book, "churn.xlsx", target="churned", sheet="Third")


def test_a_cell_merged_down_holds_for_each_row(read):
    book = openpyxl.Workbook()
    for row in [[], [None, "site", "y"], [None, "north", 0], [None, None, 1], [None, "south", 1]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    assert read(saved(book.save), "a.xlsx").X.tolist() == [[1, 0], [1, 0], [0, 1]]


def test_a_stored_number_is_never_read_with_a_decimal_comma(read):
    with pytest.raises(lb.InputError, match="decimal mark"):
        read(workbook(Data=[["x", "y"], [1.234, 0], ["2,5", 1], ["3,5", 1]]), "a.xlsx")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npz", "a.arff", "a.svm"])
def test_a_file_that_is_not_what_its_name_says(read, name):
    with pytest.raises(lb.InputError, match=name):
        read("x,y\n1,0\n2,1\n", name)


FRAMES = {
    "plain": frame,
    "nullable": lambda: frame().convert_dtypes(),
    "arrow-backed": lambda: frame().convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda: frame().astype(object),
    "categories": lambda: frame().astype({"plan": "category", "churned": "category"}),
    "timestamps": lambda: frame().assign(signup=pd.date_range("2024", periods=60, tz="Asia/Tokyo")),
    "an index": lambda: frame().set_axis(np.arange(60) ** 2),
    "lists": lambda: frame().assign(name=[[1, 2]] * 60),
}


@pytest.mark.parametrize("form", FRAMES)
def test_data_frames_and_parquet(read, form):
    table = FRAMES[form]()
    assert_is_customers(in_memory(table, target="churned"))
    assert_is_customers(in_memory(table.drop(columns="churned"), table["churned"]))
    assert_is_customers(in_memory(pa.table(table), target="churned"))
    assert_is_customers(read(saved(table.to_parquet), "churn.parquet", target="churned"))


def test_categories_of_numbers_stay_categories(read):
    table = pd.DataFrame({"zone": pd.Categorical([3, 1, 3, 2]), "y": [True, False, False, True]})
    for data in (in_memory(table), read(saved(table.to_parquet), "a.parquet")):
        assert data.feature_names == ["zone=1", "zone=2", "zone=3"]
        assert data.y.tolist() == [1, 0, 0, 1]


def test_new_rows_for_a_file_with_no_header(read):
    text = "no,1.5,a\nyes,2.5,b\nno,4,b\nyes,3,a\n"
    data, rows = read(text, target=1), pd.read_csv(io.StringIO(text), header=None)
    for new in (rows, rows.drop(columns=0), rows[[2, 1]], rows.to_numpy()):
        assert dense(data.encode(new)).tolist() == [[1.5, 1, 0], [2.5, 0, 1], [4, 0, 1], [3, 1, 0]]
    with pytest.raises(lb.InputError, match="column 3"):
        data.encode(rows.drop(columns=0).set_axis([0, 1], axis=1))


def test_stored_decimals_are_numbers(read):
    table = pd.DataFrame({"x": [Decimal("1.234"), None, Decimal("7.100")], "y": [0, 1, 1]})
    data = read(saved(table.to_parquet), "a.parquet", impute="zero")
    assert data.X.ravel().tolist() == [1.234, 0, 7.1]


def test_periods_are_dates(read):
    months = pd.PeriodIndex(["1970-02", None, "1971-01"], freq="M")
    table = pd.DataFrame({"month": months, "x": [1.5, 2, 3], "y": [0, 1, 1]})
    for load in (partial(in_memory, table), partial(read, saved(table.to_parquet), "a.parquet")):
        assert load().feature_names == ["x"]
        assert load(keep="month", impute="zero").X[:, 0].tolist() == [31, 0, 365]


@pytest.mark.parametrize("ending", ["gz", "gzip"])
def test_a_parquet_file_named_for_its_own_compression(read, ending):
    content = saved(partial(frame().to_parquet, compression="gzip"))
    assert_is_customers(read(content, f"churn.parquet.{ending}", target="churned"))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_npz_takes_what_scipy_saves(read, layout):
    X = np.arange(6.0).reshape(3, 2)
    arrays = np.load(io.BytesIO(saved(lambda f: sparse.save_npz(f, sparse.csr_array(X).asformat(layout)))))
    data = read(saved(lambda f: np.savez(f, y=[1, 0, 1], **arrays)), "a.npz")
    np.testing.assert_array_equal(data.X.toarray(), X)


def test_labels_given_twice_are_refused():
    with pytest.raises(lb.InputError, match="takes no target"):
        in_memory(frame(), frame()["churned"], target="churned")


def test_arrays_and_sparse_matrices_are_left_as_they_were():
    X, y = np.array([[1.0, 0], [0, 2], [np.nan, 4], [5, 0]]), ["a", "b", "a", "b"]
    filled = np.array([[1.0, 0], [0, 2], [1, 4], [5, 0]])
    sparse_frame = pd.DataFrame(X).astype(pd.SparseDtype(float, 0))
    for given in (X.copy(), sparse.csr_array(X), sparse.coo_matrix(X), sparse_frame):
        data = in_memory(given, y, [1, 2, 3, 4], scale=2)
        np.testing.assert_array_equal(dense(data.X), 2 * filled)
        np.testing.assert_array_equal(dense(given), X)
        assert sparse.issparse(data.X) != isinstance(given, np.ndarray)
        assert data.sample_weight.tolist() == [1, 2, 3, 4]


def test_a_constant_column_is_not_blown_up():
    data = in_memory(np.c_[np.full(200, 0.3), np.arange(200)], np.arange(200) % 2, standardize=True)
    assert np.abs(data.X[:, 0]).max() < 1e-15


def test_the_split_is_stratified_and_seeded():
    X, y = np.arange(200.0)[:, None], np.arange(200) < 40
    spec = DatasetSpec(data=lb.Data(X, y))
    first, again, other = (load_dataset(spec, {}, seed) for seed in (0, 0, 1))
    assert np.bincount(first.y_test).tolist() == [40, 10]
    assert sorted([*first.X.ravel(), *first.X_test.ravel()]) == X.ravel().tolist()
    assert first.fingerprint == again.fingerprint != other.fingerprint
    with pytest.raises(lb.InputError, match="no training row"):
        in_memory(X, np.arange(200) < 1, test_size=0.9)


def test_npz(read):
    X, y = np.arange(6.0).reshape(3, 2), np.array([1, -1, 1])
    csr = sparse.csr_array(X)
    parts = {"data": csr.data, "indices": csr.indices, "indptr": csr.indptr, "shape": csr.shape}
    for arrays in ({"X": X}, parts):
        data = read(saved(lambda f, arrays=arrays: np.savez(f, y=y, **arrays)), "a.npz")
        np.testing.assert_array_equal(dense(data.X), X)
        assert data.classes == [-1, 1]
    with pytest.raises(lb.InputError, match="cannot read it as npz"):
        read(saved(lambda f: np.savez(f, X=X.astype(object), y=y)), "a.npz")


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_reads_what_scikit_learn_writes(read, zero_based):
    X = sparse.random_array((50, 8), density=0.3, rng=np.random.default_rng(0)).toarray()
    X[3] = 0
    y = np.arange(50) % 3
    text = saved(lambda f: dump_svmlight_file(X, y, f, zero_based=zero_based, comment="hi", query_id=y))
    data = read(gzip.compress(text.replace(b"\n", b" \r\n")), "train.gz")
    np.testing.assert_allclose(data.X.toarray(), X, rtol=1e-15)
    assert data.y.tolist() == y.tolist()
    assert data.X.indices.dtype == data.X.indptr.dtype == np.int32 and data.X.has_sorted_indices


def test_libsvm_base_and_width_are_decided_for_both_files(read, write):
    data = read("1 0:1 2:3\n0 2:1 1:2\n", "train", test_path=write("1 1:5\n", "test"))
    assert data.X.toarray().tolist() == [[1, 0, 3], [0, 2, 1]]
    assert data.X_test.toarray().tolist() == [[0, 5, 0]]


@pytest.mark.parametrize(
    "line", ["1 1:nan", "1 3000000000:1", "1 1:2 1:3", "1 1:x", "1 -1:2", "1 4", "1:2 3:4"]
)
def test_libsvm_faults_have_their_line(read, line):
    with pytest.raises(lb.InputError, match=r"a\.svm, line 3, field"):
        read(f"0 1:1\n\n{line}\n1 2:1\n", "a.svm")


ARFF = """% 50% of the visits
@RELATION visits
@attribute 'the age'\tREAL
@attribute place {'in town, north', "farm", sea}
@attribute class {no,yes}
@data
"""


def test_dense_arff_agrees_with_scipy(read):
    text = (
        "@relation r\n@attribute a numeric\n@attribute b {1,2}\n@attribute c {u,v}\n@data\n1.5,2,u\n-3,1,v\n"
    )
    rows, _ = arff.loadarff(io.StringIO(text))
    data = read(text, "a.arff")
    np.testing.assert_array_equal(data.X, np.c_[rows["a"], rows["b"] == b"1", rows["b"] == b"2"])


def test_dense_and_sparse_arff_agree(read):
    full = read(ARFF + "30,'in town, north',no % a remark\n\n?, \"farm\", yes\n0,sea,yes\n", "a.arff")
    packed = read(ARFF + "{0 30}\n{0 ?, 1 farm,2 yes}\n{1 'sea', 2 yes}\n", "a.txt")
    for data in (full, packed):
        columns = dict(zip(data.feature_names, dense(data.X).T.tolist(), strict=True))
        assert columns == {
            "the age": [30, 15, 0],
            "place=in town, north": [1, 0, 0],
            "place=farm": [0, 1, 0],
            "place=sea": [0, 0, 1],
        }
        assert [data.classes[k] for k in data.y] == ["no", "yes", "yes"]


@pytest.mark.parametrize(
    "rows",
    [
        *(f"1,sea,no\n{row}" for row in ("old,sea,yes", "1,moon,yes", "1,sea", "inf,sea,yes")),
        *(f"{{0 1}}\n{row}" for row in ("{0 old}", "{1 moon}", "{3 1}", "{0 1,0 2}", "{0 inf}", "{0 1")),
    ],
)
def test_arff_faults_have_their_line(read, rows):
    with pytest.raises(lb.InputError, match=r"a\.arff, line 8"):
        read(ARFF + rows, "a.arff")
