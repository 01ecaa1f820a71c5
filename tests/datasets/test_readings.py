"""One sensible reading is taken, and said. Two are an error, whose advice leads to the right result."""

import gzip
import io
import tarfile
import tracemalloc
import zipfile
from datetime import time, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import logitbench as lb
from customer_table import HEADER, as_csv, assert_is_customers, customers, dense
from logitbench.datasets.decoding import decoded

CLEAN = as_csv(customers())
NUMBERS = np.random.default_rng(0).random((24, 4)).round(3)


def with_column(values, **dialect):
    return as_csv([[i % 7 + 10, value, i % 2] for i, value in enumerate(values)], ["x", "c", "y"], **dialect)


@pytest.mark.parametrize(
    "codes", [["BB", "Bb", "bb"], ["AaBb", "AABB", "aabb"], ["T/T", "T/t", "t/t"], ["hod", "hOd"]]
)
def test_codes_keep_their_case_and_every_merge_is_named(read, codes):
    data = read(with_column([*codes, "No", "no", "NO"] * 4))
    assert data.X.shape[1] == len(codes) + 2
    assert "Merged spellings in 'c': 'No' = 'no' = 'NO'." in data.notes


def test_merged_and_dropped_labels_are_named(read):
    notes = read("x,y\n1.5,1.1\n2,1.10\n3,2\n4,NA\n").notes
    assert "Merged spellings in the target: '1.1' = '1.10'." in notes
    assert any(note.startswith("Took 'NA' for a missing label") for note in notes)


def test_a_zero_padded_code_is_noticed_wherever_it_is(read):
    assert read(with_column(["117", "42"] * 500 + ["0117"])).feature_names == ["x", "c=0117", "c=117", "c=42"]
    assert read("x,y\n" + "1.5,7\n2.5,8\n" * 500 + "1,07\n").classes == ["07", "7", "8"]


def test_codes_that_are_too_long_for_a_float_stay_apart(read):
    assert len(read("x,y\n" + f"1.5,{2**53}\n2.5,{2**53 + 1}\n" * 9).classes) == 2


@pytest.mark.parametrize("delimiter", ",;\t")
def test_lists_of_options_are_not_taken_for_fractions(read, delimiter):
    text = with_column(["1", "2", "3", "1,2", "2,3"] * 4, delimiter=delimiter)
    with pytest.raises(lb.InputError, match=r"line 5, column 2 .*`categorical`.*`decimal`"):
        read(text)
    assert read(text, categorical="c").feature_names[2] == "c=1,2"
    assert read(text, decimal=",").X[3, 1] == 1.2


def test_halves_with_decimal_commas_are_numbers(read):
    assert read(with_column(["1", "1,5", "2", "2,5", "5"] * 4, delimiter=";")).X[1, 1] == 1.5


@pytest.mark.parametrize("numbers", [[1.5, 2.25], [31, 45, 52, 67]])
def test_a_few_numbers_among_an_unknown_mark(read, numbers):
    text = with_column([*numbers, *["n.d."] * 40])
    with pytest.raises(lb.InputError, match=r"'n\.d\.'.*`missing`"):
        read(text)
    assert read(text, missing="n.d.").X[-1, 1] == np.median(numbers)


@pytest.mark.parametrize("names", [[400, 402, 404, 406], [3999.6, 3997.7, 3995.8, 3993.8]])
@pytest.mark.parametrize("labels", [["oak", "ash"], [0, 1]])
def test_a_header_of_wavelengths(read, names, labels):
    data = read(as_csv([[labels[i % 2], *row] for i, row in enumerate(NUMBERS)], ["wood", *names]), target=1)
    assert "Took line 1 for the header, although it holds numbers." in data.notes
    np.testing.assert_array_equal(data.X, NUMBERS)


def test_a_first_row_that_is_a_class_of_its_own(read):
    text = as_csv([[["oak", "ash"][i % 2], *row] for i, row in enumerate(NUMBERS)], ["wood", 7, 3, 9, 1])
    with pytest.raises(lb.InputError, match=r"line 1.*'wood'.*`header`"):
        read(text, target=1)
    assert [len(read(text, target=1, header=header).classes) for header in (True, False)] == [2, 3]


@pytest.mark.parametrize("target", ["ripe", -1])
@pytest.mark.parametrize("rows", [12, 300])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_joined_with_their_headers(read, target, rows, mark):
    text = mark + "skin,size,ripe\n" + "red,big,yes\ngreen,big,no\nred,small,no\n" * (rows // 3)
    data = read(text * 3, target=target)
    assert data.X.shape == (3 * rows, 4) and data.classes == ["no", "yes"]
    assert "Left out 2 repeats of the header ('skin', 'size', 'ripe')." in data.notes


def test_further_rows_of_the_header(read):
    names, rest = CLEAN.split("\n", 1)
    text = f"{names}\nID,Your name?,When?,plan,Where?,Age?,How much?,Gone?\n,,,,,years,EUR,\n{rest}"
    with pytest.raises(lb.InputError, match="Set `header_rows` to 3"):
        read(text, target="churned")
    assert_is_customers(read(text, target="churned", header_rows=3))


@pytest.mark.parametrize("delimiter", " ,\t")
@pytest.mark.parametrize("above", ["", "made on Monday by me\n"])
def test_numpys_savetxt(read, delimiter, above):
    stream = io.StringIO()
    header = above + delimiter.join(["a", "b", "c", "d", "sick"])
    np.savetxt(stream, np.c_[NUMBERS, np.arange(24) % 2], delimiter=delimiter, header=header)
    data = read(stream.getvalue(), "a.txt", target=-1)
    assert data.feature_names == ["a", "b", "c", "d"]
    np.testing.assert_array_equal(data.X, NUMBERS)


def test_a_header_that_is_one_name_short(read):
    assert_is_customers(
        read(as_csv([[f"r{i}", *row] for i, row in enumerate(customers())]), target="churned")
    )
    with pytest.raises(lb.InputError, match="the header has 3"):
        read(as_csv(NUMBERS, ["a", "b", "y"]))


def test_backslashes(read):
    rows = "x,c,y\n" + '1.5,"a",0\n2.5,"b",1\n' * 200
    assert "c=C:\\" in read(rows.replace('"b"', '"C:\\"')).feature_names
    assert 'c=9" pan' in read(rows.replace('"b"', '"9\\" pan"')).feature_names
    dump = read("x,c,y\n" + '1.5,"a\\" \\\\b",0\n\\N,\\N,1\n' * 9)
    assert dump.feature_names == ["x", 'c=a" \\b', "c=(missing)"]
    late = rows + '3,"9\\", round",1\n'
    with pytest.raises(lb.InputError, match=r"line 402.*`backslash_escapes`"):
        read(late)
    assert 'c=9", round' in read(late, backslash_escapes=True).feature_names


def test_durations_in_a_sheet_are_seconds(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["wait", "y"], [timedelta(hours=30), 0], [time(1, 30), 1], [timedelta(minutes=1), 1]]:
        book.active.append(row)
    book.save(stream)
    assert read(stream.getvalue(), "a.xlsx").X.ravel().tolist() == [108_000, 5400, 60]


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


def test_archives(read, write, tmp_path):
    one = zipped({"d/": "", "README": "x", "d/churn.csv": CLEAN, "__MACOSX/d/._churn.csv": "\0"})
    assert_is_customers(read(one, "download.zip", target="churned"))
    with pytest.raises(lb.InputError, match="cannot unpack"):
        read(one[:-30], "download.zip")
    two = zipped({"train.csv": CLEAN, "test.csv": as_csv(customers(9), HEADER)})
    with pytest.raises(lb.InputError, match=r"'train\.csv', 'test\.csv'.*`member`"):
        read(two, "two.zip", target="churned")
    keys = {"member": "train.csv", "test_path": tmp_path / "two.zip", "test_member": "test.csv"}
    assert len(read(two, "two.zip", target="churned", **keys).y_test) == 9
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(write(CLEAN), "churn.csv")
    assert_is_customers(lb.read_data(tmp_path / "a.tar.gz", target="churned", test_size=0))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(min_codepoint=1, exclude_categories=["Cs"], exclude_characters="\ufeff")))
def test_decoding_follows_the_rule(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert str(decoded(text.encode(encoding))) == text
    western = f"é,{text}".encode("cp1252", "ignore")
    assert str(decoded(western)) == western.decode("cp1252")


def test_no_other_encoding_is_guessed(read):
    content = "x,y\n1.5,chuť\n2.5,šťáva\n".encode("cp1250")
    with pytest.raises(lb.InputError, match="`encoding`"):
        read(content)
    assert read(content, encoding="cp1250").classes == ["chuť", "šťáva"]


def test_hashed_features_take_memory_in_proportion_to_their_count(read, write):
    test_path, new = (
        write("1 5:7 88000000:8\n", "test.svm"),
        sparse.eye_array(1, 99_000_000, k=4, format="csr"),
    )
    tracemalloc.start()
    data = read("1 5:1 99000000:2\n0 70:3\n", "a.svm", test_path=test_path, scale=2, drop="x70")
    encoded, (_, peak) = data.encode(new), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert data.feature_names == ["x5", "x99000000"] and peak < 50e6
    assert [dense(X).tolist() for X in (data.X, data.X_test, encoded)] == [
        [[2, 4], [0, 0]],
        [[14, 0]],
        [[2, 0]],
    ]


def test_stated_limits(read, monkeypatch):
    classes = "x,y\n" + "".join(f"{i % 9},c{i % 2500}\n" for i in range(7500))
    with pytest.raises(lb.InputError, match=r"2,500 classes.*`max_classes`"):
        read(classes)
    assert len(read(classes, max_classes=2500).classes) == 2500
    with pytest.raises(lb.InputError, match="1,000,000 columns"):
        read("1," * 1_100_000)
    monkeypatch.setattr("logitbench.datasets.formats.file.MAX_LINE", 5_000_000)
    for name, pack in (("a.csv", bytes), ("a.svm.gz", gzip.compress)):
        with pytest.raises(lb.InputError, match="a line is longer than 5 MB"):
            read(pack(b"x,y\n" + b"1" * 9_000_000), name)


def test_a_stray_cell_far_from_the_table(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD700"] = "x", 1
    book.save(stream)
    with pytest.raises(lb.InputError, match="stray cell"):
        read(stream.getvalue(), "a.xlsx")
