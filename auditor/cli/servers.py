"""The flags that say something about one model, as `MODEL=VALUE`, and the headers."""

import re
from collections.abc import Mapping, Sequence

from auditor.errors import AuditError
from auditor.llm.options import Price, Server

_HEADER = re.compile(r"(?:(?P<model>[\w-]+/[^=\s]+)=)?(?P<name>[\w.-]+):(?P<value>.*)", re.DOTALL)


def _by_model(flag: str, given: Sequence[str] | None, shape: str) -> dict[str, str]:
    pairs = [re.fullmatch(r"\s*([\w-]+/[^=\s]+)\s*=\s*(\S.*?)\s*", text) for text in given or ()]
    if not all(pairs):
        raise AuditError(f"Write {flag} PROVIDER/MODEL={shape}.")
    return {pair[1]: pair[2] for pair in pairs if pair}


def prices_in(given: Sequence[str] | None) -> dict[str, Price]:
    shape = "INPUT,OUTPUT, in dollars for a million tokens, such as openai/qwen=0.2,0.6"
    try:
        rates = {model: text.replace("$", "").split(",") for model, text in _by_model("--price", given, shape).items()}
        return {model: Price(float(read), float(written)) for model, (read, written) in rates.items()}
    except ValueError:
        raise AuditError(f"Write --price PROVIDER/MODEL={shape}.") from None


def headers_in(given: Sequence[str] | None) -> dict[str, dict[str, str]]:
    """By model, and under "" those that name none. No message repeats one, since it may hold a secret."""
    headers: dict[str, dict[str, str]] = {}
    for text in given or ():
        if not (header := _HEADER.fullmatch(text.strip())):
            raise AuditError("Write --header 'NAME: VALUE', or --header 'PROVIDER/MODEL=NAME: VALUE'.")
        headers.setdefault(header["model"] or "", {})[header["name"]] = header["value"].strip()
    return headers


def servers_in(
    urls: Sequence[str] | None,
    keys: Sequence[str] | None,
    headers: Mapping[str, Mapping[str, str]],
    players: Mapping[str, Server],
) -> dict[str, Server]:
    """`players` are the servers that --agent-url and --user-url gave."""
    places = {model: server.url for model, server in players.items()} | _by_model("--server", urls, "URL")
    variables = {model: server.key_variable for model, server in players.items()}
    variables |= _by_model("--key-env", keys, "VARIABLE")
    for model in (*variables, *headers):
        if model and model not in places:
            raise AuditError(f"A key or header for {model} needs its server too: --server {model}=URL.")
    return {model: Server(url, variables.get(model), headers.get(model, {})) for model, url in places.items()}


def without_headers(arguments: Sequence[str]) -> list[str]:
    """A command line that is safe to print."""
    return [
        re.sub(r"(?s):.*", ": ...", argument) if before == "--header" or argument.startswith("--header=") else argument
        for before, argument in zip(["", *arguments], arguments, strict=False)
    ]
