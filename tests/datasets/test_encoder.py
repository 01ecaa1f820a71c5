import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import logitbench as lb
from customer_table import HEADER, as_csv, changed, customers, dense


def frame(n=60):
    return pd.DataFrame(customers(n), columns=HEADER).drop(columns="churned")


@estimator_checks.parametrize_with_checks([lb.TableEncoder(), lb.TableEncoder(standardize=True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_scikit_learns_checks_of_names(check):
    getattr(estimator_checks, check)("TableEncoder", lb.TableEncoder())


FRAMES = {
    "pandas": frame,
    "pandas categories": lambda: frame().astype({"plan": "category"}),
    "polars": lambda: pl.from_pandas(frame()),
    "polars categories": lambda: pl.from_pandas(frame()).cast(
        {"city": pl.Categorical, "plan": pl.Enum(["basic", "pro", "team plus"])}
    ),
}


@pytest.mark.parametrize("form", FRAMES)
@pytest.mark.parametrize("keys", [{}, {"standardize": True, "drop_first": True, "impute": "mean"}])
def test_it_gives_the_matrix_that_the_readers_give(read, form, keys):
    data, encoder = read(as_csv(customers()), target="churned", **keys), lb.TableEncoder(**keys)
    np.testing.assert_array_equal(dense(encoder.fit_transform(FRAMES[form]())), dense(data.X))
    assert encoder.get_feature_names_out().tolist() == data.feature_names
    for new in (frame()[:1], frame().iloc[:1, ::-1], frame()[:1].to_numpy(), pl.from_pandas(frame()[:1])):
        if isinstance(new, np.ndarray):
            with pytest.warns(UserWarning, match="feature names"):
                encoded = encoder.transform(new)
        else:
            encoded = encoder.transform(new)
        np.testing.assert_array_equal(dense(encoded), dense(data.X)[:1])


def test_a_pickle_holds_no_rows():
    small, large = (len(pickle.dumps(lb.TableEncoder(True).fit(frame(n)))) for n in (60, 6000))
    assert large < small + 100 < 4000


def test_unseen_levels_are_named():
    encoder = lb.TableEncoder(sparse_output=False).fit(frame())
    with pytest.warns(UserWarning, match=r"never saw, in 'plan' \(2 rows\): 'gold'"):
        X = encoder.transform(frame()[:3].assign(plan=["gold", "PRO", "gold"]))
    assert X[:, :3].tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
    with pytest.raises(lb.InputError, match="'spend'"):
        encoder.transform(frame().drop(columns="spend"))


def test_a_column_called_label_is_a_feature():
    assert lb.TableEncoder().fit_transform(pd.DataFrame({"label": [1.5, 2], "y": [4, 3]})).shape == (2, 2)


@pytest.mark.parametrize("sparse_output", [True, False])
def test_reference_levels(sparse_output):
    table = pd.DataFrame(
        {
            "same": "a",
            "size": pd.Categorical(["large", "small", None, "small"], ["tiny", "small", "large"]),
            "floor": [10, 2, 2, 10],
            "same too": "a",
        }
    )
    encoder = lb.TableEncoder(drop_first=True, categorical="floor", sparse_output=sparse_output)
    assert dense(encoder.fit_transform(table)).tolist() == [[1, 0, 1], [0, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert encoder.get_feature_names_out().tolist() == ["size=large", "size=(missing)", "floor=10"]


def test_read_table_leads_to_the_users_own_labels(write):
    rows = changed("churned", lambda v, i: "" if i == 3 else v, changed("spend", lambda v, _: f"${v:,}"))
    keys = {"target": "churned", "categorical": "age", "keep": "signup", "drop": "city"}
    path = write("Report\n" + as_csv(rows, delimiter=";"))
    data, (X, y) = lb.read_data(path, test_size=0, standardize=True, **keys), lb.read_table(path, **keys)
    model = make_pipeline(lb.TableEncoder(standardize=True, keep="signup"), lb.LogitClassifierCV()).fit(X, y)
    np.testing.assert_allclose(dense(model[0].transform(X)), dense(data.X))
    assert y.tolist() == [data.classes[k] for k in data.y] and list(model.classes_) == ["no", "yes"]
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == model.predict(X).tolist()
    with pytest.raises(lb.InputError, match="use read_data"):
        lb.read_table(write("0 1:2\n1 1:3\n", "a.svm"))


def test_reading_a_file_does_not_import_scikit_learn(write):
    code = "import sys, logitbench as lb; lb.read_data(sys.argv[1], target=-1)"
    code += "; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, write(as_csv(customers()))], check=True)
