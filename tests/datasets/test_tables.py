import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import logitbench as lb
from customer_table import HEADER, as_csv, changed, customers, dense, with_cell

N = 120
SHUFFLED = np.random.default_rng(0).permutation(N)


def beside_x(name, values):
    return as_csv([[i % 7 + 0.5, value, i % 2] for i, value in enumerate(values)], ["x", name, "y"])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("n", range(1, N + 1), "row number"),
        ("n", [i + i // 40 for i in range(N)], "row number"),
        ("row.names", SHUFFLED, "row number"),
        ("rank", SHUFFLED + 1, "number"),
        ("zip", ["02134", "10001", "94110"] * 20, "category"),
        ("account", [f"{37 * i:06}" for i in SHUFFLED], "ID"),
        ("rooms", ["1", "2", "3", "4+"] * 20, "category"),
        ("doors", ["2", "3", "4", "5more"] * 20, "category"),
        ("years", ["<1", "1", "2", "3", "4", ">4"] * 20, "category"),
        ("SHOP_ID", [*range(9), "ONLINE"] * 9, "category"),
        ("dose", [i / 8 if i % 9 == 0 else "#NULL!" for i in range(N)], "number"),
        ("Unnamed: 0", [i % 50 for i in range(N)], "row number"),
        ("CustomerID", SHUFFLED * 37, "ID"),
        ("CUSTOMERID", SHUFFLED * 37, "ID"),
        ("order id", [10**18 + i for i in range(N)], "ID"),
        ("user_id", [f"u{i}" for i in range(N)], "ID"),
        ("amount_paid", SHUFFLED * 37, "number"),
        ("income", SHUFFLED * 37, "number"),
        ("year", range(1990, 2020), "number"),
        ("email", [f"p{i}@example.org" for i in range(N)], "near-unique text"),
        ("ticket", [f"PC {i}" if i % 4 == 0 else i * 9 for i in range(N)], "near-unique text"),
        ("when", [f"2024-03-{i % 9 + 1:02}" for i in range(N)], "date"),
        ("when", [f"{i % 9 + 1} févr. 2024" for i in range(N)], "date"),
        ("when", [f"2024-03-01T10:{i % 9:02}:00+01:00" for i in range(N)], "date"),
        ("OrderDate", [20240301 + i % 9 for i in range(N)], "date"),
        ("month", ["may", "jun"] * 30, "category"),
        ("band", ["10-19", "20-29"] * 30, "category"),
        ("grade", ["A", "B", "C", "1"] * 30, "category"),
        ("flag", ["True", "FALSE", ""] * 30, "number"),
        ("flag", ["True", "False", "unsure"] * 30, "category"),
        ("nothing", ["", "NA"] * 30, "empty"),
    ],
)
def test_kinds(read, name, values, kind):
    data = read(beside_x(name, values))
    assert data.columns[1].kind == kind
    assert (data.X.shape[1] > 1) == (kind in ("number", "category"))
    assert kind == "number" or any(repr(name) in note for note in data.notes)


def test_many_distinct_words_are_judged_with_their_counts(read):
    assert read(beside_x("c", [f"w{i}" for i in range(9000)])).columns[1].kind == "near-unique text"
    long_tail = [f"w{i}" for i in range(5000)] + ["common"] * 9000
    assert read(beside_x("c", long_tail)).X.shape == (14_000, 5002)


def test_single_letters_keep_their_case(read):
    data = read(beside_x("c", ["a", "A", "Yes", "yes ", "YES", "Yes", "", "?"] * 3))
    assert data.feature_names == ["x", "c=A", "c=a", "c=Yes", "c=(missing)"]
    assert dense(data.X)[:, 1:].sum(axis=0).tolist() == [3, 3, 12, 6]


def test_it_agrees_with_scikit_learn_fitted_on_the_training_file(read, write):
    rows = customers(90)
    rows[70][3] = "new plan"
    train, test = pd.DataFrame(rows[:60], columns=HEADER), pd.DataFrame(rows[60:], columns=HEADER)
    test_path = write(test[HEADER[::-1]].rename(columns=str.upper).to_csv(index=False), "test.csv")
    data = read(train.to_csv(), target="churned", test_path=test_path, standardize=True, storage="dense")
    coder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["plan", "city"]),
        (SimpleImputer(strategy="median"), ["age", "spend"]),
    )
    scaler = StandardScaler()
    np.testing.assert_allclose(data.X, scaler.fit_transform(coder.fit_transform(train)), atol=1e-12)
    np.testing.assert_allclose(data.X_test, scaler.transform(coder.transform(test)), atol=1e-12)
    with pytest.warns(UserWarning, match="'new plan'"):
        np.testing.assert_array_equal(data.encode(test), data.X_test)
    assert any("never saw, in 'plan' (1 row)" in note for note in data.notes)


def test_held_out_rows_teach_nothing(read):
    keys = {"target": "churned", "test_size": 0.25, "storage": "dense"}
    held = set(read(as_csv(customers()), **keys).X_test[:, [-1]].ravel().tolist())
    altered = [[*row[:3], "other", row[4], 999, *row[6:]] if row[6] in held else row for row in customers()]
    first, second = (read(as_csv(rows), standardize=True, **keys) for rows in (customers(), altered))
    assert len(held) == 15
    np.testing.assert_array_equal(first.X, second.X)
    assert first.fingerprint != second.fingerprint


def test_sparse_when_smaller_and_still_sparse_when_standardised(read):
    text = beside_x("c", [f"level {i % 12}" for i in range(N)])
    sparse, full = read(text, standardize=True), read(text, storage="dense")
    assert sparse.X.nnz == 2 * N and sparse.X.indices.dtype == np.int32
    np.testing.assert_allclose(sparse.X.toarray(), full.X / full.X.std(axis=0))
    assert any("stays sparse" in note for note in sparse.notes)


def test_rows_with_no_label_are_left_out_and_counted(read):
    data = read(as_csv(changed("churned", lambda v, i: {3: "", 9: "?"}.get(i, v))), target="churned")
    assert data.X.shape[0] == 58 and "Left out 2 rows with no label." in data.notes


def test_a_test_label_never_seen_in_training(read, write):
    test_path = write(as_csv(changed("churned", lambda v, _: f"{v}.")), "test.csv")
    with pytest.raises(
        lb.InputError, match=r"test\.csv, line 2, column 8 .*never seen in training: 'no\.', 'yes\.'"
    ):
        read(as_csv(customers()), target="churned", test_path=test_path)


def test_a_test_file_gets_the_kinds_of_the_training_file(read, write):
    train = "code,x,y\nab,1.5,0\n7,2.5,1\ncd,3.5,1\nef,4.5,0\ngh,4.5,0\n"
    data = read(train, test_path=write("7,9,1.0\n7,8,0.0\n", "test.csv"))
    assert dense(data.X_test).tolist() == [[1, 0, 0, 0, 0, 9], [1, 0, 0, 0, 0, 8]]
    assert data.y_test.tolist() == [1, 0]
    with pytest.raises(lb.InputError, match=r"test\.csv, line 2, column 2"):
        read(train, test_path=write("code,x,y\nab,high,1\n", "test.csv"))


def test_overrides(read):
    def load(rows=None, **keys):
        return read(as_csv(rows or customers()), target="churned", **keys)

    assert load(columns=["spend", "age"]).feature_names == ["age", "spend"]
    assert load(drop=["plan", 5], keep="Customer ID").feature_names == ["customer_id", "age", "spend"]
    assert load(columns="signup").X[0, 0] == (customers()[0][2] - pd.Timestamp(0).date()).days
    assert load(columns="age", categorical="age").feature_names[-1] == "age=(missing)"
    assert load(columns="age", impute="zero").X[5, 0] == 0
    assert load(with_cell("age", 0, -999), columns="age", missing=-999, impute="zero").X[0, 0] == 0
    assert load(with_cell("age", 0, "Refused"), columns="age", missing="refused", impute="zero").X[0, 0] == 0
    assert load(with_cell("plan", 0, "PRO"), columns="plan", fold_case=False).X.shape[1] == 4
    assert load(columns="spend", scale=0.5).X[0, 0] == customers()[0][6] / 2
    weighted = load(weight="spend")
    assert weighted.sample_weight.tolist() == [row[6] for row in customers()]
    assert "spend" not in weighted.feature_names


def test_codes_listed_as_categorical_are_not_read_as_numbers(read):
    data = read(beside_x("code", ["1.1", "1.10", "01"] * 4), categorical="code")
    assert data.feature_names == ["x", "code=01", "code=1.1", "code=1.10"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"impute": "error"}, r"line 7, column 6 \('age'\): the value is missing"),
        ({"weight": "age"}, r"line 7, column 6 \('age'\): the weight is missing"),
        ({"numeric": "plan"}, "line 2, column 4"),
        ({"drop": "age", "keep": "age"}, "both drop and keep"),
        ({"drop": ["plan", "city", "age", "spend"]}, "no column is left"),
        ({"drop": "agee"}, "did you mean 'age'"),
        ({"target": None}, "which column holds the labels"),
        ({"target": "name"}, "looks like an ID"),
        ({"target": 9}, "no column 9"),
        ({"standardise": True}, "did you mean 'standardize'"),
    ],
)
def test_refusals(read, keys, message):
    with pytest.raises(lb.InputError, match=message):
        read(as_csv(customers()), **{"target": "churned", **keys})
