"""The fetchers, against a server on loopback. No other address can even be looked up."""

import bz2
import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sklearn.datasets import _openml

import logitbench as lb
from logitbench.datasets import DatasetSpec, load_dataset
from logitbench_plugins.datasets import logitbench_datasets

SOURCES = {source.name: source for source in logitbench_datasets()}
ARFF = b"@relation t\n@attribute x numeric\n@attribute c {1,2}\n@attribute y {no,yes}\n"
ARFF += b"@data\n1.5,1,no\n?,2,yes\n3.5,2,no\n"


def load(name, **options):
    return load_dataset(DatasetSpec(name=name, options=options, test_size=0), SOURCES, 0)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves its `files`, and stands in for OpenML."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = server.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if isinstance(body, dict) else body or b"")

        def log_message(self, *_):
            pass

    def look_up(host, *arguments, resolve=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    def stop():
        server.shutdown()
        server.server_close()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.files, server.stop = f"http://127.0.0.1:{server.server_port}", {}, stop
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("LOGITBENCH_CACHE", str(tmp_path))
    for name in ("_SEARCH_NAME", "_DATA_INFO", "_DATA_FEATURES", "_DATA_QUALITIES"):
        monkeypatch.setattr(_openml, name, f"{server.url}/{name}/{{}}")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    stop()


def test_libsvm_is_fetched_once(server):
    server.files["/multiclass/toy.bz2"] = bz2.compress(b"1 1:2\n2 2:3\n3 1:4\n")
    first = load("libsvm", dataset="toy", url=server.url)
    assert first.X.toarray().tolist() == [[2, 0], [0, 3], [4, 0]] and first.classes == [1, 2, 3]
    server.stop()
    assert load("libsvm", dataset="toy", url=server.url).fingerprint == first.fingerprint


def test_openml_is_fetched_once(server):
    features = [
        {"index": str(j), "name": name, "data_type": kind, "is_target": str(name == "y").lower()}
        | {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": str(int(j == 0))}
        for j, (name, kind) in enumerate([("x", "numeric"), ("c", "nominal"), ("y", "nominal")])
    ]
    description = {
        "id": "7",
        "name": "toy",
        "version": "1",
        "status": "active",
        "format": "ARFF",
        "description": "",
    }
    description |= {"url": f"{server.url}/toy.arff", "md5_checksum": hashlib.md5(ARFF).hexdigest()}
    server.files |= {
        "/_SEARCH_NAME/toy/status/active/": {"data": {"dataset": [{"did": 7, "version": 1}]}},
        "/_DATA_INFO/7": {"data_set_description": description},
        "/_DATA_FEATURES/7": {"data_features": {"feature": features}},
        "/_DATA_QUALITIES/7": {"data_qualities": {"quality": [{"name": "NumberOfInstances", "value": "3"}]}},
        "/toy.arff": ARFF,
    }
    first = load("openml", dataset="toy")
    assert first.X.tolist() == [[1.5, 1, 0], [2.5, 0, 1], [3.5, 0, 1]] and first.classes == ["no", "yes"]
    server.stop()
    assert load("openml", dataset=7).fingerprint == first.fingerprint


def test_unknown_names(server):
    with pytest.raises(lb.InputError, match="no file called 'toy'"):
        load("libsvm", dataset="toy", url=server.url)
    with pytest.raises(lb.InputError, match="not the name of a file"):
        load("libsvm", dataset="../toy", url=server.url)
    with pytest.raises(lb.InputError, match="OpenML could not give 'toy'"):
        load("openml", dataset="toy")


def test_no_network(server):
    server.stop()
    for name, options in (("libsvm", {"url": server.url}), ("openml", {})):
        with pytest.raises(lb.InputError, match=r"not in the cache.*network"):
            load(name, dataset="toy", **options)
