"""The real Claude Code, headless, with this process playing the person at its dialogs."""

import json
import re
import threading
from dataclasses import dataclass, field

from testbed.replies import Reply


@dataclass
class Conversation:
    session: str = ""
    # The dialogs that the person saw, as tool and input, and the result of each tool call.
    asked: list = field(default_factory=list)
    results: list = field(default_factory=list)
    # Why each dialog came up, and the lines that hooks showed to the person.
    reasons: list = field(default_factory=list)
    shown: list = field(default_factory=list)


def converse(machine, *turns, mode="default", cwd=None, args=(), prompt="Do the task.", edit_plan=None):
    """Claude plays `turns`. The person allows everything, after editing the plan if told to."""
    machine.claude.play(*turns)
    command = ["claude", "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
    command += ["--permission-prompt-tool", "stdio", "--permission-mode", mode]
    # A scripted model has no safety check for auto mode, so plan mode asks the person instead.
    process = machine.start(*command, "--settings", '{"useAutoModeDuringPlan":false}', *args, cwd=cwd)
    watchdog = threading.Timer(150, process.kill)
    watchdog.start()

    def send(**message):
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()

    seen = Conversation()
    send(type="user", message={"role": "user", "content": prompt})
    for event in map(json.loads, process.stdout):
        if event["type"] == "control_request":
            tool, arguments = event["request"]["tool_name"], event["request"]["input"]
            seen.asked.append((tool, arguments))
            seen.reasons.append(event["request"].get("decision_reason", ""))
            edited = {"plan": edit_plan} if edit_plan and tool == "ExitPlanMode" else {}
            decision = {"behavior": "allow", "updatedInput": arguments | edited}
            answer = {"subtype": "success", "request_id": event["request_id"], "response": decision}
            send(type="control_response", response=answer)
        elif event["type"] == "user" and isinstance(content := event["message"]["content"], list):
            seen.results += [str(block["content"]) for block in content if block["type"] == "tool_result"]
        elif event["type"] == "system" and " says: " in event.get("content", ""):
            seen.shown.append(event["content"])
        elif event["type"] == "result":
            seen.session = event["session_id"]
            break
    watchdog.cancel()
    machine.finish(process).ok()
    return seen


def plan_path(body):
    """Claude Code chooses the plan file's name, and tells the model."""
    return re.findall(r"/[\w./-]+/plans/[\w-]+\.md", json.dumps(body["messages"]))[-1]


def bash(command):
    def turn(body):
        line = command.replace("PLAN_FILE", plan_path(body)) if "PLAN_FILE" in command else command
        return Reply(tool=("Bash", {"command": line, "timeout": 600_000, "dangerouslyDisableSandbox": True}))

    return turn


def write_plan(text):
    return lambda body: Reply(tool=("Write", {"file_path": plan_path(body), "content": text}))


ENTER_PLAN_MODE = Reply(tool=("EnterPlanMode", {}))
EXIT_PLAN_MODE = Reply(tool=("ExitPlanMode", {}))
