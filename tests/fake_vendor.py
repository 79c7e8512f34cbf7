"""A server on loopback that speaks OpenAI's and Anthropic's APIs, their batch services included.

    with FakeVendor(lambda call: judgement(fit=3)) as server:
        server.script(RATE_LIMIT, on="some words of one task")
        cli("run", folder, "--judge", "openai/m", "--base-url", server.url)

An answer is a dict (sent as JSON), a string (sent as it is) or one of the faults below. In a conversation it
can also be a `Turn`, such as `Turn(calls=[("get_order", {"order_id": "A1"})])`; see `Call.history` and `Call.tools`.
A request that the real API would refuse gets a 400.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from vendor_rules import objection

VENDORS = ("openai", "anthropic")


@dataclass(frozen=True)
class Status:
    """An HTTP error, or in a batch an errored row."""

    code: int
    message: str = "something went wrong"
    retry_after: float = 0.001


@dataclass(frozen=True)
class Raw:
    """A response that is not the API's, as a proxy or the wrong URL gives."""

    text: str
    content_type: str = "text/html"
    missing_bytes: int = 0
    """Promised and never sent, as when a connection is lost."""


@dataclass(frozen=True)
class Turn:
    """A reply with tool calls, each a name and its arguments. Arguments given as a string are sent as they are."""

    text: str = ""
    calls: tuple | list = ()
    ids: tuple | list | None = None
    """In place of unique ones."""
    thinking: str | None = None
    """Sent in every form that the vendor's API has, with signatures."""


RATE_LIMIT = Status(429, "Rate limit reached")
TOO_LONG = Status(400, "prompt is too long: 250000 tokens > 200000 maximum")
REFUSAL, TRUNCATION = object(), object()
HANG = object()
"""No response until the server closes."""
DROP = object()
"""The connection closes with no response. In a batch, the row is missing."""


def judgement(*findings, **changes):
    scores = {"deciding_items": [1], "challenged_items": [], "fit": 10, "policy": 10, "clarity": 10}
    reasoning = {"match": "Equal.", "right_end_state": "As expected.", "likeliest_other_run": "None."}
    return {**reasoning, "findings": findings, **scores, **changes}


def attempt(*calls, **changes):
    """Each call is a tool's name, its arguments, and the expected action that it alters or 0."""
    edits = [
        {"changes": number, "before": 0, "tool": tool, "by_user": False, "arguments": json.dumps(arguments)}
        for tool, arguments, number in calls
    ]
    return {"leaves_out": [], "calls": edits, "does_not_say": [], "says": "", "fails_statement": 0, **changes}


def mended(other=None):
    return {"reasoning": "A slip.", "can_be_mended": other is not None, "attempt": other or attempt()}


def claim(quote, source="scenario", **changes):
    return {
        "kind": "missing-fallback",
        "problem": "The scenario does not say what the user does next.",
        "attempt": attempt(leaves_out=[1]),
        "quotes": [{"source": source, "text": quote}],
        "policy_items": [],
        "action": 0,
        "same_as_fact": 0,
        "frequency": "often",
        "fix": "Say what the user does.",
        **changes,
    }


def rebuttal(stands=True):
    return {"defence": "The scenario may settle it.", "claim_stands": stands}


def review(*contradictions):
    return {"reasoning": "Read.", "contradictions": contradictions}


def content(call):
    """The default answer: every task is sound, and every claim stands."""
    return {"Rebuttal": rebuttal, "PolicyReview": review}.get(call.schema, judgement)()


@dataclass
class Call:
    """One request for an answer, live, in a batch or in an exported file."""

    vendor: str
    body: dict
    batch: bool = False
    started: float = field(default_factory=time.perf_counter)
    ended: float | None = None

    @property
    def model(self):
        return self.body["model"]

    @property
    def prefix(self):
        if self.vendor == "anthropic":
            return _text(self.body.get("system"))
        return "".join(_text(message["content"]) for message in self.body["messages"] if message["role"] == "system")

    @property
    def tools(self):
        """The names of those on offer."""
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def history(self):
        """The role, text and calls (name, arguments) of each message, alike for both vendors. Results are `tool`."""
        history = []
        for message in self.body["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            results = [("tool", _text(block["content"]), []) for block in blocks if block["type"] == "tool_result"]
            calls = [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
            functions = [call["function"] for call in message.get("tool_calls", ())]
            calls += [(function["name"], json.loads(function["arguments"])) for function in functions]
            history += results
            if message["role"] != "system" and (not results or _text(blocks)):
                history.append((message["role"], _text(message["content"]), calls))
        return history

    @property
    def turns(self):
        """The prompt, then any rejected answer and the reason."""
        return [_text(message["content"]) for message in self.body["messages"] if message["role"] != "system"]

    @property
    def prompt(self):
        return self.turns[0]

    @property
    def schema(self):
        """The name of the class that the answer must fit, or None in a conversation."""
        if not {"output_config", "response_format"} & self.body.keys():
            return None
        if self.vendor == "anthropic":
            return self.body["output_config"]["format"]["schema"]["title"]
        return self.body["response_format"]["json_schema"]["name"]


def _text(parts):
    return parts if isinstance(parts, str) else "".join(part.get("text", "") for part in parts or ())


def read_requests(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def write_answers(requests, file, answer=content):
    """Answer a file from --export-requests, as an engine would."""
    calls = {row["custom_id"]: Call("openai", row["body"], batch=True) for row in read_requests(requests)}
    assert not (refused := [reason for call in calls.values() if (reason := objection("openai", call.body))]), refused
    file.write_text(_lines(_row(key, call, answer(call), (0, 0)) for key, call in calls.items()))
    return file


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows if row)


def _error(vendor, message):
    error = {"error": {"type": "api_error", "message": message}}
    return {"type": "error", **error} if vendor == "anthropic" else error


def _add_turn(body, call, turn):
    ids = turn.ids or [f"call_{len(call.body['messages'])}_{n}" for n in range(len(turn.calls))]
    calls = [(key, name, arguments) for key, (name, arguments) in zip(ids, turn.calls, strict=True)]
    if call.vendor == "anthropic":
        thinking = {"type": "thinking", "thinking": turn.thinking, "signature": f"signed {turn.thinking}"}
        body["content"] = [
            *([thinking, {"type": "redacted_thinking", "data": "sealed"}] if turn.thinking else []),
            *(body["content"] if turn.text else []),
            *({"type": "tool_use", "id": key, "name": name, "input": arguments} for key, name, arguments in calls),
        ]
        body["stop_reason"] = "tool_use" if calls else "end_turn"
        return
    [choice] = body["choices"]
    signed = {"extra_content": {"google": {"thought_signature": f"signed {turn.thinking}"}}} if turn.thinking else {}
    message = choice["message"]
    message["content"] = turn.text or None
    if turn.thinking:
        message["reasoning_content"] = turn.thinking
        message["reasoning_details"] = [{"type": "reasoning.encrypted", "data": "sealed"}]
    for key, name, arguments in calls:
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        message.setdefault("tool_calls", []).append({"id": key, "type": "function", "function": function, **signed})
        choice["finish_reason"] = "tool_calls"


def _completion(call, answer, usage):
    turn, answer = (answer, answer.text) if isinstance(answer, Turn) else (None, answer)
    refused, cut = answer is REFUSAL, answer is TRUNCATION
    text = None if refused else '{"right_end' if cut else answer if isinstance(answer, str) else json.dumps(answer)
    if call.vendor == "anthropic":
        names = ("input_tokens", "output_tokens")
        body = {
            "type": "message",
            "role": "assistant",
            "content": [] if refused else [{"type": "text", "text": text}],
            "stop_reason": "refusal" if refused else "max_tokens" if cut else "end_turn",
        }
    else:
        names = ("prompt_tokens", "completion_tokens")
        message = {"role": "assistant", "content": text, "refusal": "I cannot help." if refused else None}
        choice = {"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}
        body = {"object": "chat.completion", "created": 0, "choices": [choice]}
    if turn:
        _add_turn(body, call, turn)
    return {
        "id": "1",
        "model": call.model,
        **body,
        **({"usage": dict(zip(names, usage, strict=True))} if usage else {}),
    }


def _row(key, call, answer, usage):
    if answer is DROP:
        return None
    failed = isinstance(answer, Status)
    body = _error(call.vendor, answer.message) if failed else _completion(call, answer, usage)
    if call.vendor == "anthropic":
        result = {"type": "errored", "error": body} if failed else {"type": "succeeded", "message": body}
        return {"custom_id": key, "result": result}
    return {"custom_id": key, "response": {"status_code": answer.code if failed else 200, "body": body}, "error": None}


class FakeVendor:
    """Its attributes can be changed between runs."""

    def __init__(self, answer=content, *, delay=0.0):
        self.answer = answer
        self.delay = delay
        self.key = None
        """When set, any other key gets a 401 that repeats it."""
        self.usage = (1000, 100)
        """The input and output tokens of each answer, or None to report none."""
        self.batches_end = True
        self.batch_error = None
        """When set, OpenAI's batches fail as a whole with this message."""
        self.service_fault = None
        """When set, the response to everything that the batch services are asked."""
        self.results_fault = None
        """When set, the response to a download of a batch's results."""
        self.keys = set()
        """Every key that was sent."""
        self.calls = []
        self.batches = []
        self._files = []
        self._scripts = []
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.vendor = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *answers, on=""):
        """Give these answers, once each, to the next calls whose prompt holds `on`."""
        self._scripts += [(on, answer) for answer in answers]

    def asked(self, words):
        return [call for call in self.calls if words in call.prompt]

    def wait_for_calls(self, number):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.calls) >= number, 120), f"only {len(self.calls)} calls came"

    def _answer_to(self, call):
        with self._changed:
            self.calls.append(call)
            self._changed.notify_all()
            if reason := objection(call.vendor, call.body):
                return Status(400, reason)
            for place, (on, _) in enumerate(self._scripts):
                if on in call.prompt:
                    return self._scripts.pop(place)[1]
        return self.answer(call)

    def _live(self, call):
        answer = self._answer_to(call)
        self._closing.wait(None if answer is HANG else self.delay)
        call.ended = time.perf_counter()
        is_fault = answer is HANG or answer is DROP or isinstance(answer, Status | Raw)
        return answer if is_fault else _completion(call, answer, self.usage)

    def _start_batch(self, vendor, bodies):
        calls = {key: Call(vendor, body, batch=True) for key, body in bodies.items()}
        rows = [_row(key, call, self._answer_to(call), self.usage) for key, call in calls.items()]
        # The services promise no order.
        self.batches.append([row for row in reversed(rows) if row])
        return {"id": str(len(self.batches) - 1)}

    def _file(self, text):
        self._files.append(text)
        return str(len(self._files) - 1)

    def _openai_batch(self, name):
        if self.batch_error:
            return {"id": name, "status": "failed", "errors": {"data": [{"message": self.batch_error}]}}
        state = {"id": name, "status": "completed" if self.batches_end else "in_progress"}
        for key, succeeded in (("output_file_id", True), ("error_file_id", False)):
            rows = [row for row in self.batches[int(name)] if (row["response"]["status_code"] == 200) == succeeded]
            state[key] = self._file(_lines(rows)) if rows and self.batches_end else None
        return state

    def _respond(self, vendor, path, headers, data):
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        self.keys.add(key)
        if self.key and key != self.key:
            return Status(401, f"Incorrect API key provided: {key}")
        match path.strip("/").split("/"):
            case ["v1", "chat", "completions"] | ["v1", "messages"]:
                return self._live(Call(vendor, json.loads(data)))
            case _ if self.service_fault:
                self._closing.wait(None if self.service_fault is HANG else 0)
                return self.service_fault
            case ["v1", "files"]:
                form = message_from_bytes(f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + data)
                [upload] = [part for part in form.get_payload() if part.get_filename()]
                return {"id": self._file(upload.get_payload(decode=True).decode())}
            case ["v1", "files", name, "content"]:
                return self.results_fault or Raw(self._files[int(name)], "application/octet-stream")
            case ["v1", "batches"]:
                rows = map(json.loads, self._files[int(json.loads(data)["input_file_id"])].splitlines())
                return self._start_batch(vendor, {row["custom_id"]: row["body"] for row in rows})
            case ["v1", "batches", name]:
                return self._openai_batch(name)
            case ["v1", "messages", "batches"]:
                rows = json.loads(data)["requests"]
                return self._start_batch(vendor, {row["custom_id"]: row["params"] for row in rows})
            case ["v1", "messages", "batches", name]:
                state = "ended" if self.batches_end else "in_progress"
                results = f"{self.url}/messages/batches/{name}/results"
                return {"id": name, "processing_status": state, "results_url": results}
            case ["v1", "messages", "batches", name, "results"]:
                return self.results_fault or Raw(_lines(self.batches[int(name)]), "application/binary")
        return Status(404, "Not Found")


class _Server(ThreadingHTTPServer):
    # The default of 5 makes clients wait to connect when many calls start together.
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # a client that timed out or was killed
            self.close_connection = True

    def do_POST(self):
        vendor = "anthropic" if "anthropic-version" in self.headers else "openai"
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = self.server.vendor._respond(vendor, self.path.partition("?")[0], self.headers, data)
        if reply is HANG or reply is DROP:
            self.close_connection = True
            return
        self.send_response(reply.code if isinstance(reply, Status) else 200)
        if isinstance(reply, Status):
            self.send_header("Retry-After", str(reply.retry_after))
            reply = _error(vendor, reply.message)
        raw = reply if isinstance(reply, Raw) else Raw(json.dumps(reply), "application/json")
        self.send_header("Content-Type", raw.content_type)
        self.send_header("Content-Length", str(len(raw.text.encode()) + raw.missing_bytes))
        self.end_headers()
        self.wfile.write(raw.text.encode())
        self.close_connection |= raw.missing_bytes > 0

    do_GET = do_POST

    def log_message(self, *_):
        pass
