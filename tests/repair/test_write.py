from pathlib import Path

import pytest
from support import task, write_benchmark

from auditor import AuditError, load
from auditor.benchmark import Edit, Place
from auditor.files import cache_dir
from auditor.repair.patch import changes
from auditor.repair.write import check_source, snapshot, write


def shop(folder):
    return write_benchmark(folder, [task("Hello.")], db={"stock": 1})


def planned(benchmark):
    record = Place(benchmark.folder / "db.json", ("stock",))
    return changes(benchmark, [Edit("set", record, 2), Edit("set", benchmark.tasks[0].place.below("id"), "u")])


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_every_file_is_written_and_keeps_its_mode_and_its_link(tmp_path):
    folder = shop(tmp_path / "shop")
    (folder / "db.json").symlink_to((folder / "db.json").rename(tmp_path / "shared.json"))
    (folder / "tasks.json").chmod(0o640)
    benchmark = load(folder)
    changed = planned(benchmark)
    write(benchmark, changed, snapshot(benchmark))
    assert contents(folder) == {change.file.name: change.new for change in changed} and len(changed) == 2
    assert (folder / "db.json").is_symlink() and (folder / "tasks.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("during_the_audit", [True, False])
def test_a_file_that_changed_since_it_was_read_stops_all_writing(tmp_path, during_the_audit):
    benchmark = load(shop(tmp_path))
    seen, changed = snapshot(benchmark), planned(benchmark)
    write_benchmark(tmp_path, [task("Goodbye.")])
    before = contents(tmp_path)
    with pytest.raises(AuditError, match="has changed since it was read"):
        write(benchmark, planned(benchmark) if during_the_audit else changed, seen)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("fault", "raised"), [(PermissionError, AuditError), (KeyboardInterrupt, KeyboardInterrupt)])
def test_a_failure_halfway_puts_the_first_file_back(tmp_path, monkeypatch, fault, raised):
    benchmark, replace = load(shop(tmp_path)), Path.replace

    def failing(path, target):
        if target.name == "tasks.json":
            raise fault
        return replace(path, target)

    before = contents(tmp_path)
    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(raised):
        write(benchmark, planned(benchmark), snapshot(benchmark))
    assert contents(tmp_path) == before


def test_the_catalog_is_never_written_by_name_by_path_or_through_a_link(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDIT_DATA_DIR", str(tmp_path / "data"))
    local, cached = shop(tmp_path / "data" / "tau3" / "retail"), shop(cache_dir() / "benchmarks" / "shop")
    (tmp_path / "link").symlink_to(cached)
    before = contents(local), contents(cached)
    for source in ("tau3/retail", cached, tmp_path / "link"):
        benchmark = load(source)
        with pytest.raises(AuditError, match="catalog"):
            check_source(source)
        with pytest.raises(AuditError, match="catalog"):
            write(benchmark, planned(benchmark), snapshot(benchmark))
    assert (contents(local), contents(cached)) == before


def test_a_folder_with_a_catalog_name_is_the_users_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    benchmark = load(shop(Path("demo")))
    write(benchmark, planned(benchmark), snapshot(benchmark))
    assert load("./demo").database == {"stock": 2}
