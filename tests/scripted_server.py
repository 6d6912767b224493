"""An OpenAI-compatible server on loopback that answers as a test tells it to."""

import json
import math
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    """A `body` that is not text is sent as JSON. A `status` of 0 hangs up without a word."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class ScriptedServer:
    """Set `respond` to a function from a request's JSON body to a text or an `Answer`.

    `requests` are the bodies of the chat requests, trials included, and `log` holds the method, path
    and Authorization header of every request; `headers` are the last one's. Embeddings come from `embed`.
    A batch runs until `finish_batches` is called.

    With a `context`, a token is four characters, and every answer counts them. A longer request is refused,
    or if the server `drops`, loses turns from the front and then the start of its last one, as in Ollama.
    `respond` gets what was read.
    """

    def __init__(self, context=0, drops=False):
        self.context, self.drops = context, drops
        self.respond = self.usual
        self.embed = self.usual_vectors
        self.requests, self.log = [], []
        self.files, self.batches = {}, {}
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.route = self._route
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def headers(self):
        return self._http.last_headers

    @staticmethod
    def percent(body):
        """What `usual` states: from 1 to 99, and fixed by the messages."""
        return 1 + zlib.crc32(json.dumps(body["messages"]).encode()) % 99

    def usual(self, body):
        """Honors JSON schemas and logprobs, and otherwise answers in plain text."""
        percent = self.percent(body)
        chances = {"Yes": percent / 100, "No": 1 - percent / 100} if body.get("logprobs") else {}
        if "response_format" in body:
            fields = body["response_format"].get("json_schema", {}).get("schema", {}).get("properties", {})
            labels = fields.get("label", {}).get("enum")
            said = labels and {"reasoning": "So it reads.", "label": labels[percent % len(labels)]}
            text = json.dumps({**said, "confidence": percent} if said else {"probability": percent})
        else:
            text = max(chances, key=chances.get) if chances else f"This is plain reply number {percent}."
        finish = "length" if body.get("max_tokens") == 1 else "stop"
        return self.completion(text, finish, {token: math.log(p) for token, p in chances.items()})

    @staticmethod
    def usual_vectors(body):
        vectors = [{"index": at, "embedding": [len(text), 1]} for at, text in enumerate(body["input"])]
        return Answer({"data": vectors[::-1]})

    @staticmethod
    def completion(text, finish="stop", logprobs=None, refusal=None, **fields):
        """`logprobs` are those of the first token, by token, or a list of such. `fields` join the message."""
        places = [logprobs] if logprobs and isinstance(logprobs, dict) else logprobs or []
        tops = [[{"token": token, "logprob": p} for token, p in place.items()] for place in places]
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text, "refusal": refusal, **fields},
            "finish_reason": finish,
            "logprobs": {"content": [{**top[0], "top_logprobs": top} for top in tops]} if tops else None,
        }
        return Answer({"id": "chat", "object": "chat.completion", "choices": [choice]})

    @staticmethod
    def failure(status, message="It went wrong.", headers=None, **fields):
        """`fields` are the error's `code`, `type` or `param`."""
        return Answer({"error": {"message": message, **fields}}, status, headers or {})

    @staticmethod
    def raw(body, status=200, headers=None):
        return Answer(body, status, headers or {})

    def finish_batches(self, status="completed", most=None):
        """Answer the first `most` requests of each open batch by `respond`, and list them backward."""
        for batch in [each for each in self.batches.values() if each["status"] == "in_progress"]:
            lines = {"output_file_id": [], "error_file_id": []}
            for line in reversed(self.files[batch["input_file_id"]].splitlines()[:most]):
                request = json.loads(line)
                answer = self._answer(request["body"])
                response = {"status_code": answer.status, "body": answer.body}
                record = {"custom_id": request["custom_id"], "response": response, "error": None}
                lines["output_file_id" if answer.status == 200 else "error_file_id"].append(
                    json.dumps(record)
                )
            batch.update({name: self._keep("\n".join(own)) for name, own in lines.items() if own})
            batch["status"] = status

    def _answer(self, body):
        if self.context and self.drops:
            body = {**body, "messages": self._fitting(body["messages"])}
        elif self.context:
            asked = self.tokens(body["messages"]) + body.get(
                "max_tokens", body.get("max_completion_tokens", 0)
            )
            if asked > self.context:
                said = f"This model's maximum context length is {self.context} tokens. You requested {asked}."
                return self.failure(400, said, code="context_length_exceeded")
        answer = self.respond(body)
        answer = self.completion(answer) if isinstance(answer, str) else answer
        if self.context and answer.status == 200 and isinstance(answer.body, dict):
            answer.body.setdefault("usage", {"prompt_tokens": self.tokens(body["messages"])})
        return answer

    @staticmethod
    def tokens(messages):
        return sum(4 + len(each["content"]) // 4 for each in messages)

    def _fitting(self, messages):
        for start in range(len(messages)):
            kept = [each for each in messages[:start] if each["role"] == "system"] + messages[start:]
            if self.tokens(kept) <= self.context:
                return kept
        return [{**kept[-1], "content": kept[-1]["content"][-4 * (self.context - 4) :]}]

    @staticmethod
    def _streamed(answer, body):
        [choice] = answer.body["choices"]
        texts = {name: text or "" for name, text in choice["message"].items() if name != "role"}
        # Thought comes first, and a tag comes in pieces.
        deltas = [
            {name: piece}
            for name in reversed(texts)
            for piece in re.findall(r"<|\s*[^\s<]+|\s+", texts[name])
        ]
        ending = {"delta": {}, "finish_reason": choice["finish_reason"]}
        chunks = [{"choices": [each]} for each in [*({"delta": delta} for delta in deltas), ending]]
        if body.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": answer.body.get("usage")})
        events = "".join(f"data: {event}\n\n" for event in [*map(json.dumps, chunks), "[DONE]"])
        return Answer(events, headers={"Content-Type": "text/event-stream"})

    def _keep(self, content):
        name = f"file-{len(self.files)}"
        self.files[name] = content
        return name

    def _route(self, method, path, authorization, content):
        self.log.append((method, path, authorization))
        match method, path.partition("?")[0].split("/")[1:]:
            case "POST", ["v1", "chat", "completions"]:
                self.requests.append(body := json.loads(content))
                answer = self._answer(body)
                return self._streamed(answer, body) if body.get("stream") and answer.status == 200 else answer
            case "POST", ["v1", "embeddings"]:
                self.requests.append(body := json.loads(content))
                return self.embed(body)
            case "POST", ["v1", "files"]:
                return Answer({"id": self._keep("\n".join(re.findall(r"^\{.*\}$", content, re.MULTILINE)))})
            case "GET", ["v1", "files", name, "content"] | ["v1", "static", name] if name in self.files:
                return Answer(self.files[name])
            case "POST", ["v1", "batches"]:
                name = f"batch-{len(self.files)}"
                self.batches[name] = {
                    **json.loads(content),
                    "id": name,
                    "status": "in_progress",
                    "created_at": int(time.time()),
                }
                return Answer(self.batches[name])
            case "GET", ["v1", "batches"]:
                return Answer({"data": list(self.batches.values())[::-1]})
            case "GET", ["v1", "batches", name] if name in self.batches:
                return Answer(self.batches[name])
        return self.failure(404, "Not found.")


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # The client was killed or canceled.
            return

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(content := self.rfile.read(length)) < length:
            raise ConnectionError
        self.server.last_headers = self.headers
        answer = self.server.route(self.command, self.path, self.headers["Authorization"], content.decode())
        if not answer.status:
            raise ConnectionError
        is_text = isinstance(answer.body, str)
        payload = (answer.body if is_text else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        usual = {"Content-Type": "text/html" if is_text else "application/json"}
        for name, value in {**usual, "Content-Length": len(payload), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST

    def log_message(self, *_):
        pass
