"""Work that depends on its arguments alone, and that most tests would repeat, is done once."""

import tomllib
from copy import deepcopy
from functools import cache, lru_cache

import pytest
import typer.main
from jsonschema import Draft202012Validator

from auditor import files


def once_for_each_schema(check):
    sound = set()

    def checked(schema):
        if (written := repr(schema)) not in sound:
            check(schema)
            sound.add(written)

    return staticmethod(checked)


def copying(parse):
    parsed = lru_cache(maxsize=64)(parse)
    return lambda text, **options: deepcopy(parsed(text, **options))


@pytest.fixture(scope="session", autouse=True)
def remembered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        patch.setattr(files, "encoding_of", lru_cache(maxsize=256)(files.encoding_of))
        patch.setattr(tomllib, "loads", copying(tomllib.loads))
        patch.setattr(Draft202012Validator, "check_schema", once_for_each_schema(Draft202012Validator.check_schema))
        yield


DRAWINGS = {}


@pytest.fixture
def plots_drawn_once(monkeypatch):
    """For tests that write a study's files and do not look at its plot."""
    from auditor.report import plot

    def draw(*arguments):
        if (asked := repr(arguments)) not in DRAWINGS:
            DRAWINGS[asked] = plot.draw(*arguments)
        return DRAWINGS[asked]

    monkeypatch.setattr("auditor.report.study_files.draw", draw)
    monkeypatch.setattr("auditor.report.page.study_page.draw", draw)
