"""As much of OpenAI's Responses API as the Codex CLI needs."""

import json

from testbed.replies import http_error
from testbed.server import ScriptedServer

USAGE = {
    "input_tokens": 1000,
    "input_tokens_details": {"cached_tokens": 400},
    "output_tokens": 50,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 1050,
}


def user_texts(body):
    messages = (item for item in body["input"] if item.get("role") == "user")
    return ["".join(part.get("text", "") for part in message["content"]) for message in messages]


def prompt_of(body):
    return user_texts(body)[-1]


def tool_names(body):
    offered = [*body.get("tools", ()), *(tool for item in body["input"] for tool in item.get("tools", ()))]
    return [each.get("name") or each["type"] for tool in offered for each in tool.get("tools", [tool])]


def instructions_of(body):
    """The base instructions. Newer models get them as the first developer message."""
    messages = (item for item in body["input"] if item["type"] == "message" and item["role"] == "developer")
    return body.get("instructions") or next(messages)["content"][0]["text"]


class OpenAIModel(ScriptedServer):
    @property
    def prompt(self):
        return prompt_of(self.requests[-1])

    def command_outputs(self):
        outputs = (item["output"] for item in self.requests[-1]["input"] if item["type"].endswith("_call_output"))
        return [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in outputs]

    def respond(self, client, raw):
        if not client.path.endswith("/responses"):
            client.send_json(404, {})
            return
        reply, number = self.next_reply(raw)
        reply = reply or http_error(400, message="The script has no reply for this request.")
        if reply.status != 200:
            client.send_json(reply.status, {"error": reply.error})
            return
        response = {"id": f"resp_{number}"}
        client.begin_stream()
        client.send_event("response.created", response=response)
        self.closing.wait(reply.delay)
        for item in _items(reply, number, tool_names(json.loads(raw))):
            client.send_event("response.output_item.done", item=item)
        if reply.hang:
            self.closing.wait(300)
        elif reply.fail:
            client.send_event("response.failed", response=response | {"error": reply.fail})
        elif not reply.cut:
            client.send_event("response.completed", response=response | {"usage": USAGE})


def _items(reply, number, tools):
    final = reply.text if reply.answer is None else json.dumps(reply.answer, ensure_ascii=False)
    for phase, text in (("commentary", reply.commentary), ("final_answer", final)):
        if text is not None:
            content = [{"type": "output_text", "text": text}]
            yield {
                "type": "message",
                "id": f"msg_{phase}{number}",
                "role": "assistant",
                "phase": phase,
                "content": content,
            }
    if reply.command:
        yield _call(reply, tools) | {"call_id": f"call_{number}"}


def _call(reply, tools):
    """The default model is offered only `exec`, which takes JavaScript. Older ones call the shell directly."""
    arguments = json.dumps(
        {"cmd": reply.command, "yield_time_ms": 30_000} | ({"shell": reply.shell} if reply.shell else {})
    )
    if "exec" not in tools:
        return {"type": "function_call", "name": "exec_command", "arguments": arguments}
    script = (
        f"const result = await tools.exec_command({arguments});\n"
        "text(`Process exited with code ${result.exit_code}\\nOutput:\\n${result.output}`);"
    )
    return {"type": "custom_tool_call", "name": "exec", "input": script}
