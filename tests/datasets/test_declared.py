"""What a file declares is true."""

import io

import numpy as np
import pandas as pd
import pytest

import logitbench as lb
from customer_table import dense

LEVELS = ["NA", "None", "no", "No", "1", "1.0"]
SAVERS = {"parquet": "to_parquet", "feather": "to_feather", "dta": "to_stata"}


def saved(table, ending):
    stream = io.BytesIO()
    getattr(table, SAVERS[ending])(stream, **({"write_index": False} if ending == "dta" else {}))
    return stream.getvalue()


def columns(data):
    return dict(zip(data.feature_names, dense(data.X).T.tolist(), strict=True))


@pytest.mark.parametrize("ending", SAVERS)
@pytest.mark.parametrize("dtype", ["category", "str"])
def test_stored_levels_are_neither_merged_nor_missing(read, ending, dtype):
    table = pd.DataFrame({"c": LEVELS * 3, "zip": ["10115", "80331"] * 9, "y": LEVELS * 3}).astype(dtype)
    data = read(saved(table, ending), f"a.{ending}")
    assert data.classes == sorted(LEVELS) and len(data.y) == 18
    assert data.feature_names == [*(f"c={level}" for level in sorted(LEVELS)), "zip=10115", "zip=80331"]
    np.testing.assert_array_equal(dense(data.encode(table.astype(object))), dense(data.X))
    assert len(read(saved(table, ending), f"a.{ending}", missing="NA").y) == 15


def test_measurements_stored_as_text_need_a_word(read):
    content = saved(pd.DataFrame({"x": [f"{i}.5" for i in range(30)], "y": [0, 1] * 15}), "parquet")
    with pytest.raises(lb.InputError, match=r"stores this column as text.*`numeric`"):
        read(content, "a.parquet")
    assert read(content, "a.parquet", numeric="x").X[:2, 0].tolist() == [0.5, 1.5]


def test_a_stored_index_is_no_feature(read):
    table = pd.DataFrame({"patient": [7, 3, 7, 9], "x": np.float32([1.5, 2, 3, 4]), "y": [0, 1, 0, 1]})
    content = saved(table.set_index("patient"), "parquet")
    assert read(content, "a.parquet").feature_names == ["x"] and read(content, "a.parquet").X.dtype == "f4"
    assert read(content, "a.parquet", keep="patient").feature_names == ["x", "patient"]


def test_a_sas_transport_file_keeps_its_zeros(read):
    def record(text):
        return text.ljust(80).encode()

    def heading(name, numbers="0" * 30):
        return record(f"HEADER RECORD*******{name:8}HEADER RECORD!!!!!!!{numbers}")

    def variable(number, name):
        fields = np.array([1, 0, 8, number], ">i2").tobytes() + name.ljust(56).encode()
        return fields.ljust(140, b"\0")

    when = "01JAN20:00:00:00"
    one, two, zero = (bytes.fromhex(start).ljust(8, b"\0") for start in ("4110", "4120", ""))
    content = b"".join(
        [
            heading("LIBRARY"),
            record("SAS     SAS     SASLIB  9.4     Linux".ljust(64) + when) + record(when),
            heading("MEMBER", "000000000000000001600000000140") + heading("DSCRPTR"),
            record("SAS     A       SASDATA 9.4     Linux".ljust(64) + when) + record(when),
            heading("NAMESTR", "0000000002" + "0" * 20),
            (variable(1, "X") + variable(2, "CURED")).ljust(320),
            heading("OBS"),
            (two + zero + zero + one + one + one).ljust(80),
        ]
    )
    data = read(content, "a.xpt", target="cured")
    assert data.X.ravel().tolist() == [2, 0, 1] and data.classes == [0, 1]


HEADER = "@relation r % remark\n@attribute x numeric%\n"
HEADER += "@attribute c {a b,'?' '5%'}\n@attribute v{hid,hId,null}\n@data\n"
ROWS = {
    "commas": "1,a,hid\n2,b,hId,{3}\n0,'?',null\n4,'5%',hid\n",
    "tabs and quotes": "1\t'a'\thid\n'2'\t\"b\"\thId\t{3}\n0\t'?'\tnull\n4\t'5%'\thid\n",
    "spaces, trailing commas and remarks": "1 a hid,\n2, b hId {3}%it's\n0 '?' null% x\n4 '5%' hid , \n",
    "some rows sparse": "1,a,hid\n{0 2,1 b,2 hId},{3}\n{1 '?',2 null}\n4,'5%',hid\n",
    "sparse": "{0 1}\n{0 2, 1 b, 2 hId}, {3} % x\n0,'?',null\n{0 4\t1 '5%',}\n",
}


@pytest.mark.parametrize("form", ROWS)
def test_arff_is_split_as_weka_splits_it(read, form):
    data = read(HEADER + ROWS[form], "a.arff")
    one_hot = dict(zip(["c=a", "c=b", "c=?", "c=5%"], np.eye(4).tolist(), strict=True))
    assert columns(data) == {"x": [1, 2, 0, 4], **one_hot}
    assert [data.classes[k] for k in data.y] == ["hid", "hId", "null", "hid"]
    assert data.sample_weight.tolist() == [1, 3, 1, 1]
    assert "c=a" not in read(HEADER + ROWS[form], "a.arff", drop_first=True).feature_names


@pytest.mark.parametrize(
    ("row", "message"), [("1,A,hid", "'A' is not one of"), ("1,a,hid,{-1}", "weight"), ("NA,a,hid", "'NA'")]
)
def test_arff_rows_that_break_the_header(read, row, message):
    with pytest.raises(lb.InputError, match=f"line 7.*{message}"):
        read(f"{HEADER}1,a,hId\n{row}\n", "a.arff")


@pytest.mark.parametrize("rows", ["1,''\n2,a\n3,?\n", "{0 1}\n{0 2,1 a}\n{0 3,1 ?}\n"])
def test_a_declared_empty_class_is_a_class(read, rows):
    data = read("@attribute x real\n@attribute y {'',a}\n@data\n" + rows, "a.arff")
    assert data.classes == ["(empty)", "a"] and len(data.y) == 2
