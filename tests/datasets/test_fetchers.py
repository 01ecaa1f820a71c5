"""The fetchers, against a server on loopback. No other address can even be looked up."""

import bz2
import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import logitbench as lb
from logitbench.datasets import DatasetSpec, load_dataset
from logitbench_plugins.datasets import downloads, logitbench_datasets

SOURCES = {source.name: source for source in logitbench_datasets()}
HEADER = b"@relation t\n@attribute x numeric\n@attribute c {1,2}\n@attribute y {no,yes}\n@data\n"
ARFF = HEADER + b"1.5,1,no\n?,2,yes\n3.5,2,no\n"
PAGE = b"<!DOCTYPE html>\n<p>Please log in"
API = "/api/v1/json/data"


class CutShort(bytes):
    """A reply that promises more than it has, and then ends."""


class Stalled(CutShort):
    """One that keeps the connection open."""


def load(name, keys=(), **options):
    keys = dict(keys) if "test" in options else dict(keys, test_size=0)
    return load_dataset(DatasetSpec(name=name, options=options, **keys), SOURCES, 0)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves its `files`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = server.files.get(self.path)
            self.send_response(404 if body is None else 200)
            if isinstance(body, CutShort):
                self.send_header("Content-Length", len(body) + 100)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if isinstance(body, dict) else body or b"")
            if isinstance(body, Stalled):
                stopped.wait(20)

        def log_message(self, *_):
            pass

    def look_up(host, *arguments, resolve=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    stopped = threading.Event()

    def stop():
        stopped.set()
        server.shutdown()
        server.server_close()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.files, server.stop = f"http://127.0.0.1:{server.server_port}", {}, stop
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("LOGITBENCH_CACHE", str(tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    stop()


def test_libsvm_is_fetched_once(server):
    server.files["/multiclass/toy.bz2"] = bz2.compress(b"1 1:2\n2 2:3\n3 1:4\n")
    first = load("libsvm", dataset="toy", url=server.url)
    assert first.X.toarray().tolist() == [[2, 0], [0, 3], [4, 0]] and first.classes == [1, 2, 3]
    server.stop()
    assert load("libsvm", dataset="toy", url=server.url).fingerprint == first.fingerprint


def serve_openml(server, arff=ARFF, target="y", ignored=""):
    names = [line.split()[1] for line in arff.decode().splitlines() if line.startswith("@attribute")]
    features = [
        {"name": name, "is_target": str(name == target).lower(), "is_ignore": str(name == ignored).lower()}
        for name in names
    ]
    description = {"url": f"{server.url}/toy.arff", "md5_checksum": hashlib.md5(arff).hexdigest()}
    server.files |= {
        f"{API}/list/data_name/toy/limit/2/status/active/": {"data": {"dataset": [{"did": 7}]}},
        f"{API}/list/data_name/toy/limit/2/data_version/1/status/deactivated": {
            "data": {"dataset": [{"did": 7}]}
        },
        f"{API}/7": {"data_set_description": description},
        f"{API}/features/7": {"data_features": {"feature": features}},
        "/toy.arff": arff,
    }


def test_openml_is_fetched_once(server):
    serve_openml(server)
    first = load("openml", dataset="toy", url=server.url)
    assert first.X.tolist() == [[1.5, 1, 0], [2.5, 0, 1], [3.5, 0, 1]] and first.classes == ["no", "yes"]
    assert load("openml", dataset="toy", version=1, url=server.url).fingerprint == first.fingerprint
    server.stop()
    for dataset in ("toy", 7):
        assert load("openml", dataset=dataset, url=server.url).fingerprint == first.fingerprint


def test_a_sparse_openml_row_that_leaves_out_its_label_has_the_first_class(server):
    serve_openml(server, HEADER + b"{0 2}\n{0 3,1 2,2 yes}\n{}\n{0 4,2 ?}\n", ignored="c")
    data = load("openml", dataset=7, url=server.url)
    assert data.X.toarray().tolist() == [[2], [3], [0]]
    assert [data.classes[k] for k in data.y] == ["no", "yes", "no"]


def test_the_suite_can_choose_openmls_target(server):
    serve_openml(server, target=None, ignored="c")
    with pytest.raises(lb.InputError, match="give `target`"):
        load("openml", dataset=7, url=server.url)
    data = load("openml", {"target": "c", "drop": "y"}, dataset=7, url=server.url)
    assert data.classes == ["1", "2"] and data.feature_names == ["x"]


def test_libsvm_with_its_test_file(server):
    server.files |= {"/binary/toy": b"1 1:2\n-1 2:3\n", "/binary/toy.t.bz2": bz2.compress(b"-1 3:5\n")}
    data = load("libsvm", dataset="toy", test="toy.t", url=server.url)
    assert data.X.shape == (2, 3) and data.X_test.toarray().tolist() == [[0, 0, 5]]


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("/binary/toy", PAGE, "not LIBSVM data"),
        ("/binary/toy", b"", "not LIBSVM data"),
        ("/binary/toy", CutShort(b"1 1:2\n-1 2:3\n"), "cut short"),
        ("/binary/toy", Stalled(b"1 1:2\n"), "silent"),
        ("/binary/toy.bz2", bz2.compress(b"1 1:2\n-1 2:3\n")[:-5], "cannot be unpacked"),
        (f"{API}/features/7", PAGE, "not an answer"),
        (f"{API}/7", CutShort(b"{"), "cut short"),
        (f"{API}/7", Stalled(b"{"), "silent"),
        ("/toy.arff", ARFF[:-9], "checksum"),
    ],
)
def test_a_bad_reply_is_an_error_and_is_not_kept(server, monkeypatch, path, reply, message):
    name = "libsvm" if path.startswith("/binary") else "openml"
    serve_openml(server)
    good, server.files = server.files, server.files | {path: reply}
    with monkeypatch.context() as patch, pytest.raises(lb.InputError, match=message):
        patch.setattr(downloads, "TIMEOUT", 0.3 if isinstance(reply, Stalled) else 30)
        load(name, dataset="toy", url=server.url)
    server.files = good | {"/binary/toy": b"1 1:2\n-1 2:3\n1 1:3\n"}
    assert len(load(name, dataset="toy", url=server.url).y) == 3


def test_a_web_page_that_is_in_the_cache_is_replaced(server):
    (folder := downloads.cache_folder("libsvm", server.url)).mkdir(parents=True)
    (folder / "toy").write_bytes(PAGE)
    server.files["/binary/toy"] = b"1 1:2\n-1 2:3\n"
    assert load("libsvm", dataset="toy", url=server.url).classes == [-1, 1]


def test_unknown_names(server):
    with pytest.raises(lb.InputError, match="no file called 'toy'"):
        load("libsvm", dataset="toy", url=server.url)
    with pytest.raises(lb.InputError, match="not the name of a file"):
        load("libsvm", dataset="../toy", url=server.url)
    with pytest.raises(lb.InputError, match="OpenML could not give 'toy'"):
        load("openml", dataset="toy", url=server.url)


def test_no_network(server):
    server.stop()
    for name in ("libsvm", "openml"):
        with pytest.raises(lb.InputError, match=r"not in the cache.*network"):
            load(name, dataset="toy", url=server.url)
