"""A loopback model that makes the tool calls it is told to, and keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class ScriptedModel:
    """Speaks OpenAI's chat completions. `requests` holds each request's body.

    `scripts` maps a prompt to its steps, one for each turn. A step is `(tool, arguments)`, a list of those
    to run in parallel, or a function that is given the tool results so far and returns either.
    """

    def __init__(self):
        self.scripts = {}
        self.requests = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                model.requests.append(body)
                chunk = {"id": "1", "choices": [{"index": 0, **model._turn(body["messages"])}]}
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *steps, prompt=None):
        """Returns the prompt that plays these steps."""
        prompt = prompt or f"Task {len(self.scripts) + 1}"
        self.scripts[prompt] = steps
        return prompt

    @property
    def tools(self):
        """The tools of the latest request, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.requests[-1].get("tools", [])}

    @property
    def system_prompt(self):
        roles = ("system", "developer")
        return "\n".join(text_of(m) for m in self.requests[-1]["messages"] if m["role"] in roles)

    def _turn(self, messages):
        # Tool images come back as user messages, so look for the last one that is a known prompt.
        asked = [i for i, m in enumerate(messages) if m["role"] == "user" and text_of(m) in self.scripts]
        steps, since = (
            (self.scripts[text_of(messages[asked[-1]])], messages[asked[-1] :]) if asked else ((), [])
        )
        turn = sum(message["role"] == "assistant" for message in since)
        if turn >= len(steps):
            return {"delta": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
        step = steps[turn]
        if callable(step):
            step = step([text_of(message) for message in since if message["role"] == "tool"])
        calls = [
            {
                "index": index,
                "id": f"call_{len(messages)}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(step if isinstance(step, list) else [step])
        ]
        return {"delta": {"role": "assistant", "tool_calls": calls}, "finish_reason": "tool_calls"}
