import bz2
import csv
import gzip
import lzma
import unicodedata

import numpy as np
import pytest

import logitbench as lb
from customer_table import HEADER, as_csv, assert_is_customers, changed, customers, dense, with_cell

CLEAN = as_csv(customers())
LINES = CLEAN.splitlines(keepends=True)


def european(spend, _):
    return f"{spend:,}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "excel unicode text": as_csv(customers(), delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "some accents apart": "".join(LINES[:30]) + unicodedata.normalize("NFD", "".join(LINES[30:])),
    "tabs": as_csv(customers(), delimiter="\t"),
    "bars": as_csv(customers(), delimiter="|"),
    "decimal commas": as_csv(changed("spend", lambda v, _: str(v).replace(".", ",")), delimiter=";"),
    "decimal commas in quotes": as_csv(changed("spend", lambda v, _: str(v).replace(".", ","))),
    "thousands points": as_csv(changed("spend", european), delimiter=";"),
    "currency": as_csv(changed("spend", lambda v, _: f"${v:,}")),
    "all quoted": as_csv(customers(), quoting=csv.QUOTE_ALL),
    "space after separator": as_csv(customers(), delimiter="|", quoting=csv.QUOTE_ALL).replace("|", ", "),
    "title": "Churn report\n\n" + CLEAN,
    "title, crlf": ("Churn report\n\n" + CLEAN).replace("\n", "\r\n"),
    "title, bare cr": ("Churn report\n\n" + CLEAN).replace("\n", "\r"),
    "title that names the target": "Churned,,,,,,,\n,,,,,,,\n" + CLEAN,
    "export details": "Exported,2024-05-01,,,,,,\nRows,60,,,,,,\n" + CLEAN,
    "comments": "# from the CRM, with thanks\n# v2\n" + CLEAN,
    "sep line": "sep=;\n" + as_csv(customers(), delimiter=";"),
    "empty rows": "".join([*LINES[:9], "\n", *LINES[9:], "\n,,,,,,,\n\n"]),
    "rows of spaces": "".join([*LINES[:9], "  \n", *LINES[9:], " \n"]),
    "final separators": CLEAN.replace("\n", ",\n"),
    "final separators below the header": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "no final newline": CLEAN.rstrip(),
    "header in capitals": as_csv(customers(), [f" {name.upper()} " for name in HEADER]),
    "label case": as_csv(changed("churned", lambda v, i: [v, v.upper(), f"{v.title()} "][i % 3])),
    "value case": as_csv(changed("plan", lambda v, i: [v, v.upper(), f" {v.replace(' ', '  ')}"][i % 3])),
    "gap words": as_csv(changed("age", lambda v, i: v or ["?", "NA", "n/a", "NULL", "-"][i // 13])),
    "pandas index": as_csv([[3 * i, *row] for i, row in enumerate(customers())], ["", *HEADER]),
    "R row names": as_csv([[i + 1, *row] for i, row in enumerate(customers())]),
    "day-first dates": as_csv(changed("signup", lambda v, _: f"{v:%d/%m/%Y}")),
    "dates with times": as_csv(changed("signup", lambda v, _: f"{v:%b %d, %Y} 3:15 PM")),
    "line break in a cell": as_csv(with_cell("name", 3, "a, b, c, d,\ne, f, g, h")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_gives_the_same_matrix(read, form):
    data = read(FORMS[form], target="churned")
    assert_is_customers(data)
    assert not any("no label" in note for note in data.notes)


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("GZIP", gzip), ("bz2", bz2), ("xz", lzma)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_packed_file_goes_by_its_ending(read, ending, packer, encoding):
    packed = packer.compress(CLEAN.encode(encoding))
    data = read(packed, f"churn.csv.{ending}", target="churned")
    assert_is_customers(data)
    assert not any("no label" in note for note in data.notes)
    with pytest.raises(lb.InputError, match=rf"churn\.csv\.{ending}: cannot unpack"):
        read(packed[:-30], f"churn.csv.{ending}", target="churned")
    with pytest.raises(lb.InputError, match=r"churn\.csv: cannot read it as text.*packed"):
        read(packed, target="churned")


@pytest.mark.parametrize("target", [8, "8", -1])
@pytest.mark.parametrize("above", ["", "Churn report\n"])
def test_a_file_with_no_header_loses_no_row(read, target, above):
    assert_is_customers(read(above + as_csv(customers(), header=None), target=target, drop=1))


@pytest.mark.parametrize(
    ("text", "X"),
    [
        ("a,x,p\nb,x,q\na,z,q\nb,z,p\n", [[1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 1]]),
        ("u,v,w\na,x,p\nb,x,q\na,z,q\n", [[1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]]),
        ("0,1,2\n5,2.5,0\n3,1.5,1\n", [[5, 2.5], [3, 1.5]]),
        ("400,402,class\n5,2.5,a\n3,1.5,b\n", [[5, 2.5], [3, 1.5]]),
        ("5,5;2,5;0\n3,5;1,5;1\n", [[5.5, 2.5], [3.5, 1.5]]),
        ("  5   2.5  0\n 13   1.5  1 \n", [[5, 2.5], [13, 1.5]]),
        ("5,,0\n3,1.5,1\n4,2.5,1\n", [[5, 2], [3, 1.5], [4, 2.5]]),
    ],
)
def test_headers_are_told_from_data(read, text, X):
    np.testing.assert_array_equal(dense(read(text, target=3).X), X)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            as_csv(with_cell("spend", 7, "about 12")),
            r"line 9, column 7 \('spend'\): 'about 12' is not a number",
        ),
        (as_csv(with_cell("spend", 0, "#DIV/0!")), r"line 2, column 7 \('spend'\): '#DIV/0!'"),
        (as_csv(with_cell("spend", 7, "12,5")), r"line 9, column 7 .*decimal mark"),
        (as_csv(with_cell("spend", 7, "-inf")), r"line 9, column 7 \('spend'\): the value is infinite"),
        (as_csv(with_cell("spend", 7, "1e999")), r"line 9, column 7 \('spend'\): the value is infinite"),
        (
            as_csv(changed("age", lambda v, i: v if i % 3 == 0 else "unknown")),
            r"line 3, column 6 .*'unknown'",
        ),
        (
            "Title\n\n" + as_csv(changed("name", lambda v, _: f"{v}\nJr", with_cell("age", 2, "old"))),
            r"line 8, column 6 \('age'\)",
        ),
        (
            "".join([*LINES[:4], "1,2,3\n", *LINES[4:]]),
            "line 5, column 4: the row has 3 fields, but the header has 8",
        ),
        (
            LINES[0] + LINES[1].rstrip() + ",x\n" + "".join(LINES[2:]),
            "line 2, column 9: the row has 9 fields",
        ),
        (CLEAN + as_csv(with_cell("age", 1, "old")), "line 64, column 6"),
        (LINES[0] + ",,,,,years,EUR,\n" + "".join(LINES[1:]), "line 2, column 6"),
        ('x,churned\n1.5,no\n2.5,"yes\n3.5,no\n4.5,yes\n', "line 3: a quotation mark"),
        ("x;churned\n1.234;no\n567;yes\n", r"line 2, column 1 .*set `decimal`"),
        (as_csv(changed("churned", lambda v, i: i / 7)), r"line 3, column 8 .*continuous"),
        (
            as_csv(changed("churned", lambda v, i: "no")),
            r"column 8 \('churned'\): the target has only one class",
        ),
        (
            as_csv(changed("churned", lambda v, i: "maybe" if i == 4 else i % 2)),
            r"line 6, column 8 .*'maybe'",
        ),
        (as_csv(changed("churned", lambda v, i: i % 2)) + "Total,,,,,,99,30\n", "line 62.*totals"),
        (LINES[0], "no rows"),
        ("\n\n", "no rows"),
        ("", "empty"),
        (CLEAN.replace("churned", "churn"), "did you mean 'churn'"),
        ("".join(LINES[1:]), "no header was found"),
    ],
    ids=lambda value: value[:30] if len(value) < 90 else "",
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(lb.InputError, match=rf"churn\.csv.*{message}"):
        read(text, target="churned")


def test_a_faulty_first_row_is_not_taken_for_a_title(read):
    with pytest.raises(lb.InputError, match="line 1, column 1: '#DIV/0!'"):
        read("#DIV/0!,3,0\n" + "2.5,3,1\n4.5,2,0\n" * 5, target=3)
    with pytest.raises(lb.InputError, match="line 1, column 3"):
        read("1.5,0\n" + "2.5,3,1\n4.5,2,0\n" * 5, target=3)


def test_what_comes_after_the_first_lines_is_read_with_the_same_care(read):
    rows = [[i % 17, "a", i % 2] for i in range(30_000)]
    rows[-2:] = [["2.5", "é", 0], ["None", "a", 1]]
    data = read(as_csv(rows, ["x", "c", "y"]).encode("cp1252"))
    assert data.feature_names == ["x", "c=a", "c=é"]
    np.testing.assert_array_equal(data.X[-2:], [[2.5, 0, 1], [8, 1, 0]])
    rows[-1][0] = "oops"
    with pytest.raises(lb.InputError, match="line 30001, column 1"):
        read(as_csv(rows, ["x", "c", "y"]))


def test_a_character_is_whole_wherever_it_falls(read):
    text = "x,y\n" + "1,a\n" * 16_382 + "25,é\n" * 2
    assert text.encode().index("é".encode()) == 2**16 - 1
    assert read(text).classes == ["a", "é"]


def test_each_guess_can_be_overridden(read):
    assert read("x;y\n1.234;no\n567;yes\n", decimal=",").X.ravel().tolist() == [1234, 567]
    assert read("x;y\n1.234;no\n567;yes\n", decimal=".").X.ravel().tolist() == [1.234, 567]
    assert read("7,8\n1,0\n5,1\n", header=True, target="8").X.ravel().tolist() == [1, 5]
    assert read("a,b\nx,y\n1,0\n5,1\n", skip_rows=1).feature_names == ["x"]
    assert read("x:y\n1:0\n5:1\n", delimiter=":").X.ravel().tolist() == [1, 5]
    assert read("x,y\n1,да\n5,нет\n".encode("cp1251"), encoding="cp1251").classes == ["да", "нет"]


@pytest.mark.parametrize("word", ["Zürich", "Größe", "naïve café", "€5 plan", "São Tomé", "Œuvre"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_even_a_tiny_file_is_decoded(read, word, encoding):
    assert word in read(f"x,y\n1,{word}\n5,b\n".encode(encoding)).classes


@pytest.mark.parametrize("rows", ['x,y\n1.5,"a\nb"\n2.5,"c\nd"\n', 'y,x\n"a\nb",1.5\n"c\nd",2.5\n'])
def test_line_breaks_in_the_only_text_column_of_a_long_file(read, rows):
    header, body = rows.split("\n", 1)
    data = read(f"{header}\n{body * 250_000}")
    assert data.classes == ["a b", "c d"] and np.bincount(data.y).tolist() == [250_000] * 2
