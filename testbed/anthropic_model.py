"""As much of Anthropic's Messages API as Claude Code needs."""

import json

from testbed.replies import Reply
from testbed.server import ScriptedServer


def blocks(body, kind):
    for message in body["messages"]:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == kind and message["role"] != "assistant":
                yield block


def all_text(body):
    return "\n".join(block["text"] for block in blocks(body, "text"))


class AnthropicModel(ScriptedServer):
    @property
    def prompt(self):
        return all_text(self.requests[-1])

    def command_outputs(self):
        return [str(block["content"]) for block in blocks(self.requests[-1], "tool_result")]

    def respond(self, client, raw):
        body = json.loads(raw)
        if "count_tokens" in client.path:
            client.send_json(200, {"input_tokens": 1})
            return
        # A request with no tools is housekeeping, such as a title for the session.
        reply, number = self.next_reply(raw) if body.get("tools") else (Reply(text="ok"), 0)
        reply = reply or Reply(text="Finished.")
        if reply.status != 200:
            client.send_json(reply.status, {"type": "error", "error": {"type": "api_error"} | reply.error})
            return
        usage = {"input_tokens": 1000, "output_tokens": 50}
        message = {"id": f"msg_{id(reply)}_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        client.begin_stream()
        client.send_event("message_start", message=message | {"content": [], "usage": usage})
        self.closing.wait(300 if reply.hang else reply.delay)
        block, delta = _content(reply, number)
        client.send_event("content_block_start", index=0, content_block=block)
        client.send_event("content_block_delta", index=0, delta=delta)
        client.send_event("content_block_stop", index=0)
        reason = "end_turn" if block["type"] == "text" else "tool_use"
        client.send_event("message_delta", delta={"stop_reason": reason}, usage=usage)
        client.send_event("message_stop")


def _content(reply, number):
    if reply.answer is not None:
        name, arguments = "StructuredOutput", reply.answer
    elif reply.command:
        name, arguments = "Bash", {"command": reply.command}
    elif reply.tool:
        name, arguments = reply.tool
    else:
        return {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text or ""}
    block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
