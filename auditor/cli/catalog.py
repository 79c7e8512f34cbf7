from auditor.cli.options import Format, FormatOption, print_json


def catalog(format: FormatOption = Format.TEXT) -> None:
    """List the catalog of benchmarks, the checks, and any plug-ins."""
    from auditor.plugins.installed import installed
    from auditor.report.console import console, table
    from auditor.sources.catalog import entries
    from auditor.witnesses.plugins import entry, unusable
    from auditor.witnesses.registry import built_in_ids, every_check

    benchmarks = {name: entry.description for name, entry in entries().items()}
    checks = {check.id: check.summary for check in every_check()}
    failures = unusable(built_in_ids)
    plugins = [entry(plugin, failures.get(plugin)) for plugin in installed()]
    packages = {p["name"]: p["package"] for p in plugins if (p["kind"], p["status"]) == ("check", "ok")}
    if format is Format.JSON:
        print_json(
            {
                "catalog": [{"name": name, "description": text} for name, text in benchmarks.items()],
                "checks": [
                    {"id": name, "summary": text} | ({"package": packages[name]} if name in packages else {})
                    for name, text in checks.items()
                ],
                "plugins": plugins,
            }
        )
        return
    checks |= {name: f"{text} (from {packages[name]})" for name, text in checks.items() if name in packages}
    out = console()
    out.print(table(["Benchmark", ""], benchmarks.items()))
    out.print()
    out.print(table(["Check", ""], checks.items()))
    if plugins:
        rows = [(p["name"], p["kind"], p["package"], p["version"], p["status"], p["failure"] or "") for p in plugins]
        out.print()
        out.print(table(["Plug-in", "Kind", "Package", "Version", "Status", ""], rows))
