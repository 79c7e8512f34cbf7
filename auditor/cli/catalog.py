from auditor.cli.options import Format, FormatOption, print_json


def catalog(format: FormatOption = Format.TEXT) -> None:
    """List the catalog of benchmarks, and the checks."""
    from auditor.report.console import console, table
    from auditor.sources.catalog import entries
    from auditor.witnesses.registry import every_check

    benchmarks = {name: entry.description for name, entry in entries().items()}
    checks = {check.id: check.summary for check in every_check()}
    if format is Format.JSON:
        print_json(
            {
                "catalog": [{"name": name, "description": text} for name, text in benchmarks.items()],
                "checks": [{"id": name, "summary": text} for name, text in checks.items()],
            }
        )
        return
    out = console()
    out.print(table(["Benchmark", ""], benchmarks.items()))
    out.print()
    out.print(table(["Check", ""], checks.items()))
