import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import task, write_benchmark

from auditor import AuditError, load
from auditor.files import cache_dir
from auditor.sources import catalog, download
from auditor.sources.catalog import Archive, Entry, fetch, files_in, sha256, sha256_of_files

FILES = {"tasks.json": json.dumps([task("Hello.")]).encode(), "policy.md": b"Members must show a card."}
NAME = "tiny/library"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path[1:])
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = dict(FILES), []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def entry(server):
    pins = {name: sha256(content) for name, content in FILES.items()}
    return Entry(description="Tiny", url=f"http://127.0.0.1:{server.server_port}/", files=pins)


@pytest.fixture
def in_wheel(tmp_path, monkeypatch, entry):
    """Put files in a wheel, which is all that pip can see, and give the entry that names it."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")

    def build(files, version="1.0"):
        with zipfile.ZipFile(tmp_path / "tiny_data-1.0-py3-none-any.whl", "w") as wheel:
            about = "Metadata-Version: 2.1\nName: tiny-data\nVersion: 1.0\nRequires-Dist: absent\nRequires-Python: <3\n"
            wheel.writestr("tiny_data-1.0.dist-info/METADATA", about)
            wheel.writestr("tiny_data-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            for name, content in files.items():
                wheel.writestr(f"tiny_data/{name}", content)
        return entry.model_copy(update={"wheel": f"tiny-data=={version}", "wheel_folder": "tiny_data/"})

    return build


def cached():
    return {file.name: file.read_bytes() for file in (cache_dir() / "benchmarks" / NAME).glob("*")}


def test_a_name_is_downloaded_once(cli, server, entry, monkeypatch):
    monkeypatch.setattr(catalog, "entries", lambda: {NAME: entry})
    first, second = (cli("run", NAME, "--format", "json") for _ in range(2))
    assert first.json == second.json and first.json["source"] == NAME
    assert "Downloading" in first.err and second.err == ""
    assert server.asked == list(FILES) and cached() == FILES


def test_the_data_folder_comes_first(server, entry, monkeypatch, tmp_path):
    monkeypatch.setattr(catalog, "entries", lambda: {NAME: entry})
    monkeypatch.setenv("AUDIT_DATA_DIR", str(tmp_path))
    write_benchmark(tmp_path / NAME, [task("Hello.", id="local")])
    assert (load(NAME).tasks[0].id, server.asked) == ("local", [])


def test_a_corrupted_file_alone_is_fetched_again(server, entry):
    (fetch(NAME, entry) / "policy.md").write_text("Members")
    fetch(NAME, entry)
    assert server.asked == [*FILES, "policy.md"] and cached() == FILES


def test_a_file_with_its_own_address(server, entry):
    server.files["elsewhere"] = server.files.pop("policy.md")
    fetch(NAME, entry.model_copy(update={"urls": {"policy.md": entry.url + "elsewhere"}}))
    assert cached() == FILES


def test_a_file_with_another_hash_is_not_kept(server, entry):
    server.files["policy.md"] = b"Changed"
    with pytest.raises(AuditError, match=r"policy\.md does not match its pinned SHA-256"):
        fetch(NAME, entry)
    assert list(cached()) == ["tasks.json"]


@pytest.mark.parametrize("upstream", [{}, {"tasks.json": b"Changed"}])
def test_the_wheel_is_the_second_place(server, in_wheel, upstream):
    server.files = upstream
    fetch(NAME, in_wheel(FILES))
    assert cached() == FILES


@pytest.mark.parametrize(
    ("files", "version", "cause"),
    [
        (FILES, "2.0", "tiny-data==2.0"),
        ({}, "1.0", "it has no tiny_data/tasks.json"),
        ({"tasks.json": b"Changed"}, "1.0", "tasks.json does not match its pinned SHA-256"),
    ],
)
def test_when_neither_works_the_message_gives_both_causes_and_a_way_out(server, in_wheel, files, version, cause):
    server.files = {}
    with pytest.raises(AuditError) as error:
        fetch(NAME, in_wheel(files, version))
    _, upstream, wheel, advice = str(error.value).splitlines()
    assert upstream == "  from upstream: tasks.json: Not Found"
    assert cause in wheel.partition(": ")[2] and "AUDIT_DATA_DIR" in advice
    assert cached() == {}


def test_the_pins_are_those_of_the_public_data(data):
    alone = {name: entry for name, entry in catalog.entries().items() if not entry.file}
    pins = {(name, file): pin for name, entry in alone.items() for file, pin in entry.files.items()}
    assert pins and pins == {(name, file): sha256((data / name / file).read_bytes()) for name, file in pins}


def test_a_family_of_sets_has_one_download_and_one_folder(in_wheel, monkeypatch, tmp_path, capsys):
    files = {"a.json": b"[1]", "b.json": b"[2]", "shared/c.json": b"[3]"}
    family = in_wheel(files).model_copy(update={"url": "", "files": {f: sha256(text) for f, text in files.items()}})
    sets = {f"tiny/{name}": family.model_copy(update={"file": f"{name}.json"}) for name in "ab"}
    monkeypatch.setattr(catalog, "entries", lambda: sets)
    folder = cache_dir() / "benchmarks" / "tiny"
    assert [catalog.locate(name) for name in sets] == [folder / "a.json", folder / "b.json"]
    assert files_in(folder, ["**/*.json"]) == files and capsys.readouterr().err.count("Downloading tiny") == 1
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "a.json").write_text("[]")
    monkeypatch.setenv("AUDIT_DATA_DIR", str(tmp_path))
    assert [catalog.locate(name) for name in sets] == [tmp_path / "tiny" / "a.json", folder / "b.json"]


def test_the_archive_pins_are_those_of_the_public_data(data):
    archives = {name: entry.archive for name, entry in catalog.entries().items() if entry.archive}
    assert archives
    for name, archive in archives.items():
        assert sha256_of_files(files_in(data / name, archive.patterns)) == archive.sha256


MANY = {f"tasks/task_{n}.json": json.dumps(task("Hello.", id=str(n))).encode() for n in (1, 2)}


@pytest.fixture
def in_archive(server):
    """Serve files as a part of a repository's archive, and give the entry that pins `MANY`."""

    def build(files):
        members = {"README.md": b"Before", **{f"data/{name}": text for name, text in files.items()}, "web": b"After"}
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(f"repo-abc/{name}")
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        server.files["all.tar.gz"] = packed.getvalue()
        url = f"http://127.0.0.1:{server.server_port}/all.tar.gz"
        pin = sha256_of_files(MANY)
        return Entry(description="Many", archive=Archive(url=url, folder="data/", patterns=["tasks/*"], sha256=pin))

    return build


def test_an_archive_gives_only_the_pinned_files_and_is_downloaded_once(server, in_archive, monkeypatch):
    entry = in_archive(MANY | {"notes.md": b"Other", "old/tasks/task_3.json": b"{}"})
    monkeypatch.setattr(catalog, "entries", lambda: {NAME: entry})
    assert [task.id for task in load(NAME).tasks] == ["1", "2"]
    assert files_in(fetch(NAME, entry), ["**/*.*"]) == MANY and server.asked == ["all.tar.gz"]


@pytest.mark.parametrize("damaged", ["tasks/task_1.json", "tasks/task_9.json"])
def test_a_changed_or_stray_file_in_the_cache_is_put_right(in_archive, damaged):
    entry = in_archive(MANY)
    (fetch(NAME, entry) / damaged).write_text("{}")
    assert files_in(fetch(NAME, entry), ["**/*.*"]) == MANY


@pytest.mark.parametrize("change", [{"tasks/task_1.json": b"{}"}, {"tasks/task_3.json": b"{}"}])
def test_nothing_is_kept_of_an_archive_with_other_files(in_archive, change):
    with pytest.raises(AuditError, match="do not match their pinned SHA-256"):
        fetch(NAME, in_archive(MANY | change))
    assert cached() == {}


@pytest.mark.parametrize("served", [lambda whole: None, lambda whole: b"<html>", lambda whole: whole[:90]])
def test_a_missing_or_broken_archive_gives_a_way_out(server, in_archive, served):
    entry = in_archive(MANY)
    server.files["all.tar.gz"] = served(server.files["all.tar.gz"])
    with pytest.raises(AuditError, match=r"(?s)from upstream: .*AUDIT_DATA_DIR"):
        fetch(NAME, entry)


def test_an_oversized_archive_is_refused(in_archive, monkeypatch):
    monkeypatch.setattr(download, "MOST_BYTES", 100)
    with pytest.raises(AuditError, match="larger than the limit"):
        fetch(NAME, in_archive(MANY))
