"""audit.toml. It cannot start a replay or redirect a model's calls, since it may come with a stranger's clone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from auditor.errors import AuditError, suggestion
from auditor.files import parse_stored, present, read_toml
from auditor.sources.catalog import entries
from auditor.witnesses.registry import chosen_levels

_NAME = "audit.toml"


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[list[Path], BeforeValidator(_listed)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: int = 1
    source: str | None = None
    fail_on: Literal["error", "warning"] | None = None
    baseline: Path | None = None
    decisions: Paths = []
    min: dict[str, float] = {}
    split: str | None = None
    rules: Path | None = None
    policy: Path | None = None
    tools: Path | None = None
    columns: dict[str, str] = {}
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


def find_settings(sources: Sequence[str], for_any_source: bool = False) -> Path | None:
    """The file in the working folder or, if there is none or it is for another benchmark, the one beside a source."""
    paths = [Path(source) for source in sources if source not in entries()]
    beside = next(filter(present, ((path.parent if path.is_file() else path) / _NAME for path in paths)), None)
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
    for name, value in settings:
        if isinstance(value, Path):
            setattr(settings, name, file.parent / value)
        elif isinstance(value, list):
            setattr(settings, name, [file.parent / path for path in value])
    if settings.source and settings.source not in entries():
        settings.source = str(file.parent / settings.source)
    return settings
