"""Downloads and local files, with a generated data set and a server on loopback."""

import hashlib
import io
import os
import ssl
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import trustme

from pu_lib import load_delicious
from pu_lib.datasets.download import DataUnavailable, fetch
from pu_lib.datasets.sources import DELICIOUS, SOURCES, DamagedData, content_digest, data_home
from pu_study.cli import main

MEMBER = "user_taggedbookmarks.dat"
PAIRS = pd.DataFrame({"userID": [1, 1, 2] * 50, "bookmarkID": range(150)})
TABLE = PAIRS.assign(tagID=5).to_csv(sep="\t", index=False, lineterminator="\r\n").encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ARCHIVE = zipped({MEMBER: TABLE})


@pytest.fixture(
    autouse=True, params=[None, hashlib.sha256(ARCHIVE).hexdigest()], ids=["by content", "by hash"]
)
def generated_source(request, monkeypatch):
    source = SOURCES[DELICIOUS]
    tables = {MEMBER: replace(source.tables[MEMBER], digest=content_digest(PAIRS))}
    monkeypatch.setitem(SOURCES, DELICIOUS, replace(source, archive_hash=request.param, tables=tables))
    monkeypatch.setattr("pu_lib.datasets.download.TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr("pu_lib.datasets.download.PAUSE_SECONDS", 0)
    return request.param


@pytest.fixture
def serve(monkeypatch):
    servers, done = [], threading.Event()

    def start(*answers, tls=False):
        """Each answer is (status, body, announced length), or None for silence."""
        queue = list(answers)

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if (answer := queue.pop(0)) is None:
                    done.wait()
                    return
                self.send_response(answer[0])
                self.send_header("Content-Length", answer[2])
                self.end_headers()
                self.wfile.write(answer[1])

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("PU_DATA_URL", f"http{'s' * tls}://127.0.0.1:{server.server_port}")
        return queue

    yield start
    done.set()
    for server in servers:
        server.shutdown()
        server.server_close()


WHOLE, CUT = (200, ARCHIVE, len(ARCHIVE)), (200, ARCHIVE[:100], len(ARCHIVE))


def test_a_download_is_kept_and_not_repeated(serve):
    serve(WHOLE)
    assert load_delicious().matrix.nnz == load_delicious().matrix.nnz == 150
    assert [path.name for path in data_home().iterdir()] == [f"{DELICIOUS}.zip"]


@pytest.mark.parametrize(
    ("answer", "tls", "cause"),
    [
        (CUT, False, "was cut"),
        ((200, b"<html>Log in</html>", 19), False, "login page"),
        ((200, ARCHIVE.replace(b"149", b"777"), len(ARCHIVE)), False, "damaged"),
        ((503, b"", 0), False, "503"),
        (WHOLE, True, "certificate.*browser will warn"),
        (None, False, "in time"),
    ],
    ids=["cut", "login page", "other bytes", "error page", "certificate", "silence"],
)
def test_a_failed_download_says_why_and_leaves_nothing(serve, answer, tls, cause):
    serve(answer, tls=tls)
    with pytest.raises(DataUnavailable, match=f"(?s)({cause}).*by hand"):
        load_delicious()
    assert list(data_home().iterdir()) == []


def test_the_data_command_retries_and_reports(serve, capsys):
    serve(CUT, WHOLE)
    assert main(["data", DELICIOUS]) == 0
    assert f"{DELICIOUS}: in place" in capsys.readouterr().out


@pytest.mark.parametrize("command", [["data"], ["figures", "--data", "real"]], ids=["data", "figures"])
def test_one_message_lists_all_that_is_missing(serve, capsys, command):
    serve(tls=True)
    place(f"{DELICIOUS}.zip", ARCHIVE)
    assert main(command) == 1
    said = "".join(capsys.readouterr())
    assert said.count("a browser will warn") == said.count("by hand") == 1
    assert {line.strip() for line in said.splitlines() if line.startswith("  ")} == {
        "https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip",
        "https://files.grouplens.org/datasets/movielens/ml-latest-small.zip",
        "https://www.cs.cornell.edu/~schnabts/mnar/coat.zip",
    }


def test_one_failure_does_not_stop_the_other_downloads(serve, capsys):
    serve((404, b"", 0), WHOLE)
    assert main(["data", "coat", DELICIOUS]) == 1
    said = capsys.readouterr().out
    assert "coat: not in place" in said and f"{DELICIOUS}: in place" in said


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (403, 1), (410, 1), (429, 3), (503, 3)])
def test_only_an_error_that_may_pass_is_retried(serve, status, tries):
    unused = serve(*[(status, b"", 0)] * 4)
    with pytest.raises(DataUnavailable, match=f"PU_DATA_URL.*{status}"):
        fetch(DELICIOUS, retries=2)
    assert len(unused) == 4 - tries


@pytest.mark.parametrize(
    "url", ["127.0.0.1:1", "/a/folder", "file:///a/folder", "http://", "htp://127.0.0.1"]
)
def test_a_mirror_that_is_no_web_address_is_named(monkeypatch, url):
    monkeypatch.setenv("PU_DATA_URL", url)
    with pytest.raises(DataUnavailable, match="PU_DATA_URL points: that is no http"):
        fetch(DELICIOUS, retries=2)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_download_has_the_permissions_of_any_new_file(serve, umask, mode):
    serve(WHOLE)
    before = os.umask(umask)
    try:
        assert fetch(DELICIOUS).stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)


def test_a_new_edition_is_called_changed_whether_downloaded_or_placed(serve):
    edition = zipped({MEMBER: TABLE + b"3\t7\t5\r\n"})
    unused = serve(*[(200, edition, len(edition))] * 2)
    with pytest.raises(DataUnavailable, match="has changed.*earlier edition"):
        fetch(DELICIOUS, retries=2)
    assert len(unused) == 1 and list(data_home().iterdir()) == []
    place(f"{DELICIOUS}.zip", edition)
    with pytest.raises(DamagedData, match="has changed.*earlier edition"):
        load_delicious()


def test_the_same_tables_in_a_changed_archive_can_be_placed_by_hand(serve, generated_source):
    repacked = zipped({MEMBER: TABLE, "readme.txt": "new"})
    serve((200, repacked, len(repacked)))
    if generated_source:
        with pytest.raises(DataUnavailable, match="has changed.*pass our checks.*by hand"):
            load_delicious()
        place(f"{DELICIOUS}.zip", repacked)
    assert load_delicious().matrix.nnz == 150


def place(name, content):
    path = data_home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (f"{DELICIOUS}.zip", ARCHIVE),
        (f"{DELICIOUS}/{MEMBER}", TABLE),
        (f"{DELICIOUS}/{DELICIOUS}/{MEMBER}", TABLE),
    ],
    ids=["zip", "folder", "nested folder"],
)
def test_files_placed_by_hand_are_read_and_nothing_is_written(name, content):
    place(name, content)
    before = sorted(data_home().rglob("*"))
    data_home().chmod(0o555)
    try:
        assert load_delicious().matrix.nnz == 150
    finally:
        data_home().chmod(0o755)
    assert sorted(data_home().rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (f"{DELICIOUS}.zip", ARCHIVE[:500]),
        (f"{DELICIOUS}/{MEMBER}", b"".join(TABLE.splitlines(keepends=True)[:90])),
        (f"{DELICIOUS}/{MEMBER}", b""),
        (f"{DELICIOUS}/readme.txt", b"the rest was not copied"),
    ],
    ids=["cut zip", "half the rows", "empty", "missing"],
)
def test_a_damaged_file_is_named_and_neither_replaced_nor_simulated(name, content, tmp_path, capsys):
    path = place(name, content)
    with pytest.raises(DamagedData, match=MEMBER):
        load_delicious()
    assert main(["figures", "02", "--out", str(tmp_path / "out")]) == 1
    assert MEMBER in capsys.readouterr().err
    assert path.read_bytes() == content and not (tmp_path / "out").exists()
