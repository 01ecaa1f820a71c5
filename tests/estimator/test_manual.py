import pytest

from doc_examples import blocks


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_the_examples_run_in_order_and_their_assertions_hold(tmp_path, monkeypatch):
    pytest.importorskip("skl2onnx")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks("estimators.md", "python"):
        exec(example, names)
    assert b"logitbench" not in (tmp_path / "model.pickle").read_bytes()
