import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bioscripts.datasets import download
from bioscripts.errors import CabinsError

CONTENT, ADDRESS, NAME = b"RES:M,K,\n", "owner/repo/0123abc/data set/a.all", "set/a.all"


@pytest.fixture(autouse=True)
def one_file(monkeypatch, tmp_path):
    monkeypatch.setattr(download, "_registry", lambda: {NAME: (ADDRESS, hashlib.sha256(CONTENT).hexdigest())})
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("CABINS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CABINS_MIRROR", raising=False)


@pytest.fixture
def serve(monkeypatch):
    """Start a server on loopback, in place of the origin, that gives these replies in turn."""
    replies, requested = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            status, body = replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(download, "ORIGIN", f"http://127.0.0.1:{server.server_port}")
        yield lambda *given: replies.extend(given) or requested
        server.shutdown()


def test_retries_until_the_checksum_fits_then_uses_the_cache(serve):
    requested = serve((503, b""), (200, CONTENT[:4]), (200, CONTENT))
    assert download.fetch([NAME])[NAME].read_bytes() == download.fetch([NAME])[NAME].read_bytes() == CONTENT
    assert requested == ["/owner/repo/0123abc/data%20set/a.all"] * 3


@pytest.mark.parametrize(("reply", "message"), [((200, b"other"), "wrong checksum"), ((404, b""), "status 404")])
def test_a_failed_download_leaves_nothing(serve, tmp_path, reply, message):
    serve(*[reply] * 3)
    with pytest.raises(CabinsError, match=message):
        download.fetch([NAME])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_mirror_url_replaces_the_origin(serve, monkeypatch):
    requested = serve((200, CONTENT))
    monkeypatch.setenv("CABINS_MIRROR", f"{download.ORIGIN}/mirror/")
    download.fetch([NAME])
    assert requested == ["/mirror/owner/repo/0123abc/data%20set/a.all"]


def test_without_a_network_the_error_says_what_to_do(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(download, "ORIGIN", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(CabinsError, match=r"no connection\. Check the network .* set CABINS_MIRROR"):
            download.fetch([NAME])


def test_a_mirror_folder_is_checked_too(monkeypatch, tmp_path):
    monkeypatch.setenv("CABINS_MIRROR", str(tmp_path))
    with pytest.raises(CabinsError, match="missing from CABINS_MIRROR"):
        download.fetch([NAME])
    (tmp_path / ADDRESS).parent.mkdir(parents=True)
    (tmp_path / ADDRESS).write_bytes(b"other")
    with pytest.raises(CabinsError, match="wrong checksum"):
        download.fetch([NAME])
    (tmp_path / ADDRESS).write_bytes(CONTENT)
    assert download.fetch([NAME]) == {NAME: tmp_path / ADDRESS}
