"""A stand-in for a server of chat completions, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_move(prompt):
    """A player that knows nothing but the prompt."""
    if "Legal moves: " not in prompt:
        return f"I like <b>this</b> site.\nmove: place {re.search('top-left cell: ([^ ]+)', prompt)[1]} 0"
    return "I like <b>this</b> one.\nmove: " + re.search("Legal moves: ([^;\n]+)", prompt)[1]


class Server(ThreadingHTTPServer):
    """`behave(number, prompt)` gives a reply, a status, a whole body, or None to drop the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behave = lambda number, prompt: first_move(prompt)
        self.requests, self.answered, self.lock = [], 0, threading.Lock()

    def handle_error(self, *_):
        """A client that has timed out is no longer listening."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request)
            number = len(self.server.requests)
        answer, status = self.server.behave(number, request["messages"][-1]["content"]), 200
        if answer is None:
            return
        if isinstance(answer, int):
            status, answer = answer, {"error": {"message": f"no, {self.headers['Authorization']}"}}
        elif isinstance(answer, str):
            answer = completion(answer)
            with self.server.lock:
                self.server.answered += 1
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            "retry-after-ms": 1,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
