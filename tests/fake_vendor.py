"""A server on loopback that speaks OpenAI's and Anthropic's APIs, their batch services included.

    with FakeVendor(lambda call: judgement(fit=3)) as server:
        server.script(RATE_LIMIT, on="some words of one task")
        cli("run", folder, "--judge", "openai/m", "--base-url", server.url)

An answer is a dict (sent as JSON), a string (sent as it is) or a fault from vendor_answers.py. In a conversation it
can also be a `Turn`, such as `Turn(calls=[("get_order", {"order_id": "A1"})])`; see `Call.history` and `Call.tools`.
A request that the real API would refuse gets a 400.
"""

import json
import threading
import time
from datetime import UTC, datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from vendor_answers import (
    DROP,
    HANG,
    OFF_SCHEMA,
    RATE_LIMIT,
    REFUSAL,
    TOO_LONG,
    TRUNCATION,
    VENDORS,
    Raw,
    Status,
    Turn,
    attempt,
    claim,
    content,
    judgement,
    mended,
    rebuttal,
    review,
)
from vendor_bodies import Call, as_lines, completion, error_body, read_requests, result_row, write_answers
from vendor_rules import objection

__all__ = [
    "DROP",
    "HANG",
    "OFF_SCHEMA",
    "RATE_LIMIT",
    "REFUSAL",
    "TOO_LONG",
    "TRUNCATION",
    "VENDORS",
    "Call",
    "FakeVendor",
    "Raw",
    "Status",
    "Turn",
    "attempt",
    "claim",
    "content",
    "judgement",
    "mended",
    "read_requests",
    "rebuttal",
    "review",
    "write_answers",
]


class FakeVendor:
    """Its attributes can be changed between runs."""

    def __init__(self, answer=content, *, delay=0.0):
        self.answer = answer
        self.delay = delay
        self.key = None
        """When set, any other key gets a 401 that repeats it."""
        self.usage = (1000, 100)
        """The input and output tokens of each answer, or None to report none."""
        self.amend = lambda call, body: body
        """Changes each live response, to imitate one kind of server."""
        self.receipt_fault = None
        """When set, the response to a new batch, which starts all the same."""
        self._listed = []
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
        return answer if is_fault else self.amend(call, completion(call, answer, self.usage))

    def _start_batch(self, vendor, bodies, metadata=None):
        calls = {key: Call(vendor, body, batch=True) for key, body in bodies.items()}
        rows = [result_row(key, call, self._answer_to(call), self.usage) for key, call in calls.items()]
        # The services promise no order.
        self.batches.append([row for row in reversed(rows) if row])
        now = datetime.now(UTC)
        counts = {"processing": len(rows), "succeeded": 0, "errored": 0, "canceled": 0, "expired": 0}
        created = now.isoformat() if vendor == "anthropic" else int(now.timestamp())
        batch = {"id": str(len(self.batches) - 1), "created_at": created, "request_counts": counts}
        self._listed.insert(0, batch | {"metadata": metadata})
        self._closing.wait(None if self.receipt_fault is HANG else 0)
        return self.receipt_fault or batch

    def _file(self, text):
        self._files.append(text)
        return str(len(self._files) - 1)

    def _openai_batch(self, name):
        if self.batch_error:
            return {"id": name, "status": "failed", "errors": {"data": [{"message": self.batch_error}]}}
        state = {"id": name, "status": "completed" if self.batches_end else "in_progress"}
        for key, succeeded in (("output_file_id", True), ("error_file_id", False)):
            rows = [row for row in self.batches[int(name)] if (row["response"]["status_code"] == 200) == succeeded]
            state[key] = self._file(as_lines(rows)) if rows and self.batches_end else None
        return state

    def _respond(self, vendor, target, headers, data):
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        self.keys.add(key)
        if self.key and key != self.key:
            return Status(401, f"Incorrect API key provided: {key}")
        match target.partition("?")[0].strip("/").split("/"):
            case (
                ["v1", "chat", "completions"] | ["openai", "deployments", _, "chat", "completions"] | ["v1", "messages"]
            ):
                sent = {name.lower(): value for name, value in headers.items()}
                return self._live(Call(vendor, json.loads(data), headers=sent, target=target))
            case _ if self.service_fault:
                self._closing.wait(None if self.service_fault is HANG else 0)
                return self.service_fault
            case ["v1", "batches"] | ["v1", "messages", "batches"] if not data:
                return {"data": self._listed, "has_more": False}
            case ["v1", "files"]:
                form = message_from_bytes(f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + data)
                [upload] = [part for part in form.get_payload() if part.get_filename()]
                return {"id": self._file(upload.get_payload(decode=True).decode())}
            case ["v1", "files", name, "content"]:
                return self.results_fault or Raw(self._files[int(name)], "application/octet-stream")
            case ["v1", "batches"]:
                rows = map(json.loads, self._files[int(json.loads(data)["input_file_id"])].splitlines())
                return self._start_batch(
                    vendor, {row["custom_id"]: row["body"] for row in rows}, json.loads(data).get("metadata")
                )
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
                return self.results_fault or Raw(as_lines(self.batches[int(name)]), "application/binary")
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
        reply = self.server.vendor._respond(vendor, self.path, self.headers, data)
        if reply is HANG or reply is DROP:
            self.close_connection = True
            return
        self.send_response(reply.code if isinstance(reply, Status) else 200)
        if isinstance(reply, Status):
            self.send_header("Retry-After", str(reply.retry_after))
            reply = error_body(vendor, reply.message)
        raw = reply if isinstance(reply, Raw) else Raw(json.dumps(reply), "application/json")
        self.send_header("Content-Type", raw.content_type)
        self.send_header("Content-Length", str(len(raw.text.encode()) + raw.missing_bytes))
        self.end_headers()
        self.wfile.write(raw.text.encode())
        self.close_connection |= raw.missing_bytes > 0

    do_GET = do_POST

    def log_message(self, *_):
        pass
