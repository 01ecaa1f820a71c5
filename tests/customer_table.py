"""A small customer table with one column of each kind, and the design matrix that it should give."""

import csv
import datetime
import io

import numpy as np

HEADER = ["customer_id", "name", "signup", "plan", "city", "age", "spend", "churned"]
PLANS, CITIES = ["basic", "pro", "team plus"], ["Köln", "São Paulo", "Zürich"]


def customers(n=60):
    rng = np.random.default_rng(0)
    return [
        [
            1000 + 7 * i,
            f"Doe, José {i}",
            datetime.date(2023, 1, 1) + datetime.timedelta(days=int(rng.integers(600))),
            PLANS[rng.integers(3)],
            CITIES[rng.integers(3)],
            None if i % 13 == 5 else int(rng.integers(18, 80)),
            round(float(rng.lognormal(6.5, 1)), 2),
            ["no", "yes"][rng.integers(2)],
        ]
        for i in range(n)
    ]


def as_csv(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows] if header else rows)
    return text.getvalue()


def changed(column, change, rows=None):
    """The customers, with `change(value, row number)` in one column."""
    j = HEADER.index(column)
    return [[*row[:j], change(row[j], i), *row[j + 1 :]] for i, row in enumerate(rows or customers())]


def with_cell(column, row, value):
    return changed(column, lambda old, i: value if i == row else old)


def dense(X):
    return X.toarray() if hasattr(X, "toarray") else X


def assert_is_customers(data, n=60):
    rows = customers(n)
    median = np.median([row[5] for row in rows if row[5] is not None])
    expected = [
        [*(plan == p for p in PLANS), *(city == c for c in CITIES), age or median, spend]
        for *_, plan, city, age, spend, _ in rows
    ]
    np.testing.assert_array_equal(dense(data.X), np.array(expected, dtype=float))
    assert [data.classes[k].lower() for k in data.y] == [row[-1] for row in rows]
