"""audit.toml. It cannot start a replay or redirect a model's calls, since it may come with a stranger's clone."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from auditor.errors import AuditError, suggestion
from auditor.files import parse_stored, present, read_toml
from auditor.sources.catalog import entries
from auditor.sources.table_grading import ways_in
from auditor.witnesses.registry import chosen_levels

_NAME = "audit.toml"


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[list[Path], BeforeValidator(_listed)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: int = 1
    source: str | None = None
    fail_on: Literal["error", "warning", "flagged"] | None = None
    accept: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    baseline: Path | None = None
    decisions: Paths = []
    min: dict[str, float] = {}
    split: str | None = None
    rules: Path | None = None
    policy: Path | None = None
    tools: Path | None = None
    columns: dict[str, str] = {}
    grading: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    coverage_k: int | None = Field(default=None, ge=1)
    runs: Paths = []
    verdicts: Paths = []
    checks: dict[str, str] = {}

    def is_for(self, sources: Sequence[str]) -> bool:
        """False if the settings name a source, and it is none of these."""
        if not (self.source and sources):
            return True
        own = Path(self.source).resolve()
        # A folder and the tasks file in it are one benchmark.
        return any(
            path == own or (path.is_file() and path.parent == own) or (own.is_file() and own.parent == path)
            for path in (Path(source).resolve() for source in sources)
        )

    def for_version(self, source: str, of: str) -> "Settings":
        """For one side of a diff. A policy or tools file inside the other side stands for this side's own copy."""
        own, other = _folder(source).resolve(), _folder(of).resolve()

        def own_copy(file: Path | None) -> Path | None:
            if file is None or not file.resolve().is_relative_to(other):
                return file
            copy = own / file.resolve().relative_to(other)
            return copy if present(copy) else file

        # Recorded runs are of one version's tasks.
        return self.model_copy(update={"policy": own_copy(self.policy), "tools": own_copy(self.tools), "runs": []})


def _folder(source: str) -> Path:
    return Path(source).parent if os.path.isfile(source) else Path(source)  # noqa: PTH113 (Path raises on a long name)


def find_settings(sources: Sequence[str], for_any_source: bool = False) -> Path | None:
    """The file in the working folder or, if there is none or it is for another benchmark, the one beside a source."""
    beside = next(filter(present, (_folder(source) / _NAME for source in sources if source not in entries())), None)
    here = Path(_NAME)
    if not present(here):
        return beside
    return here if beside is None or for_any_source or read_settings(here).is_for(sources) else beside


def read_settings(file: Path) -> Settings:
    """With each path taken from the file's own folder."""
    table = {key.lower().replace("-", "_"): value for key, value in read_toml(file).items()}
    for key in table.keys() - Settings.model_fields.keys() if table.get("format_version", 1) == 1 else ():
        hint = suggestion(key, Settings.model_fields) or f" The settings are: {', '.join(Settings.model_fields)}."
        raise AuditError(f"{file}: '{key}' is no setting.{hint}")
    settings = parse_stored(Settings, table, file, "valid settings")
    try:
        settings.checks = dict(chosen_levels(settings.checks))
    except AuditError as error:
        raise AuditError(f"{file}, [checks]: {error}") from None
    try:
        ways_in(settings.grading)
    except AuditError as error:
        raise AuditError(f"{file}, grading: {error}") from None
    for name, value in settings:
        if isinstance(value, Path):
            setattr(settings, name, file.parent / value)
        elif isinstance(value, list):
            setattr(settings, name, [file.parent / path for path in value])
    if settings.source and settings.source not in entries():
        settings.source = str(file.parent / settings.source)
    return settings
