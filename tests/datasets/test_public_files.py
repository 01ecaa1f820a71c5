"""Real files against their published shapes. They are found through $LOGITBENCH_DATA."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import logitbench as lb

# Rows, columns before one-hot coding, and the size of each class or else the number of classes.
FILES = {
    "heart_scale": (None, 270, 13, [150, 120]),
    "a9a.bz2": (None, 32561, 123, [24720, 7841]),
    "a9a.t.bz2": (None, 16281, 123, [12435, 3846]),
    "w8a.bz2": (None, 49749, 300, [48270, 1479]),
    "agaricus.txt.train.bz2": (None, 6513, 126, [3373, 3140]),
    "agaricus.txt.test.bz2": (None, 1611, 126, [835, 776]),
    "german.numer.bz2": (None, 1000, 24, [700, 300]),
    "dna.scale.bz2": (None, 2000, 180, [464, 485, 1051]),
    "dna.scale.t.bz2": (None, 1186, 180, [303, 280, 603]),
    "news20_counts.svm.bz2": (None, 18846, 173762, 20),
    "news20_binary_tfidf.svm.bz2": (None, 18846, 173762, [9028, 9818]),
    "leukemia_golub.csv.bz2": ("label", 72, 7129, [47, 25]),
    "madelon.csv.bz2": ("label", 2600, 500, [1300, 1300]),
    "adult.data.bz2": (15, 32561, 14, [24720, 7841]),
    "adult.test.bz2": (15, 16281, 14, [12435, 3846]),
    "bank-additional-full.csv.bz2": ("y", 41188, 20, [36548, 4640]),
    "spambase.csv.bz2": (-1, 4601, 57, [2788, 1813]),
    "HTRU_2.csv.bz2": ("class", 17898, 8, [16259, 1639]),
    "titanic.csv": ("Survived", 891, 7, [549, 342]),  # of ten: Name, Ticket and Cabin are near-unique
    "letter.csv.bz2": (1, 20000, 16, 26),
    "mnist_5k.csv.gz": (785, 5000, 784, [500] * 10),
    "diabetes.arff": (None, 768, 8, [500, 268]),
    "credit-g.arff": (None, 1000, 20, [300, 700]),
    "tr11.wc.arff.bz2": (None, 414, 6429, 9),
}


def public(name):
    path = Path(os.environ.get("LOGITBENCH_DATA", ""), name)
    if not path.is_file():
        pytest.skip(f"{name} is not in $LOGITBENCH_DATA")
    return path


@pytest.mark.parametrize("name", FILES)
def test_shape(name):
    target, n, p, classes = FILES[name]
    data = lb.read_data(public(name), target=target, test_size=0)
    assert (data.X.shape[0], len(data.recipe.features) or data.X.shape[1]) == (n, p)
    assert classes in (np.bincount(data.y).tolist(), len(data.classes))


def test_adult_test_labels_end_in_a_full_stop():
    with pytest.raises(lb.InputError, match=r"adult\.test\.bz2, line 1, column 15.*'<=50K\.', '>50K\.'"):
        lb.read_data(public("adult.data.bz2"), target=15, test_path=public("adult.test.bz2"))


def optimum(X, y):
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
    return log_loss(y, model.predict_proba(X)) + (model.coef_**2).sum() / 2 / len(y)


@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_bank_has_the_optimum_that_pandas_gives_it(storage):
    path = public("bank-additional-full.csv.bz2")
    data = lb.read_data(path, test_size=0, standardize=True, storage=storage)
    assert data.X.shape == (41188, 63)
    table = pd.read_csv(path, sep=";")
    X = pd.get_dummies(table.drop(columns="y")).to_numpy(float)
    expected = optimum((X - X.mean(axis=0)) / X.std(axis=0), table["y"] == "yes")
    assert optimum(data.X, data.y) == pytest.approx(expected, abs=1e-9)


def test_titanic_has_the_odds_ratios_of_statsmodels():
    formulas = pytest.importorskip("statsmodels.formula.api")
    table = pd.read_csv(public("titanic.csv")).dropna(subset=["Age", "Embarked"])
    theirs = formulas.logit("Survived ~ C(Pclass) + Sex + Age + Embarked", table).fit(disp=False).params
    encoder = lb.TableEncoder(drop_first=True, categorical="Pclass")
    X = encoder.fit_transform(table[["Pclass", "Sex", "Embarked", "Age"]])
    ours = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, table["Survived"])
    assert encoder.get_feature_names_out()[2] == "Sex=male"
    np.testing.assert_allclose(ours.coef_[0], theirs.iloc[1:], rtol=1e-6)
