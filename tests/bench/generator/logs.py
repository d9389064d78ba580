"""Folders of the logs that coding agents save.

Records have the members of real ones, and about their sizes and mix. In a session of Claude Code,
over half of the bytes are tools' results, each stated twice, and a fifth of the sessions resume an
earlier one and repeat its end. A rollout of Codex starts with some 50 KB of instructions.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from .dice import BASE64, Dice
from .jsontext import Object, compact
from .text import identifier, lines, log_line, prose, source_line, source_path

POOL_SIZE = 400_000
HOME = "/home/user/projects/example"


class Material:
    """Slices of long texts, since drawing a gigabyte word by word would take an hour."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        source = lines(dice, source_line, POOL_SIZE)
        self.pools = {
            "prose": lines(dice, lambda dice: prose(dice, 5, 60) + "\n", POOL_SIZE),
            "source": source,
            "listing": "".join(f"{i:6}\t{line}\n" for i, line in enumerate(source.split("\n"), 1)),
            "log": lines(dice, log_line, POOL_SIZE),
            "opaque": dice.letters(POOL_SIZE, BASE64),
        }
        self.seconds = 1_767_225_600.0

    def text(self, kind: str, low: int, high: int) -> str:
        size = self.dice.size(low, high)
        start = self.dice.between(0, len(self.pools[kind]) - size)
        return self.pools[kind][start : start + size]

    def output(self, kind: str) -> str:
        return self.text(kind, 20, 30_000 if self.dice.chance(0.2) else 2_500)

    def now(self) -> str:
        self.seconds += self.dice.size(5, 20_000) / 1000
        date = datetime.fromtimestamp(self.seconds, UTC)
        return date.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Writer:
    material: Material
    dice: Dice
    # What the folder holds, with each request and call once.
    totals: Object = field(default_factory=lambda: {"input": 0, "output": 0, "calls": 0})

    def count_request(self, spent_in: int, spent_out: int, calls: int) -> None:
        self.totals["input"] += spent_in
        self.totals["output"] += spent_out
        self.totals["calls"] += calls


class Sessions(Writer):
    session = ""
    parent: str | None = None
    last_turn: tuple[Object, ...] = ()

    def record(self, kind: str, **members: object) -> Object:
        parent, self.parent = self.parent, self.dice.uuid()
        return {
            "parentUuid": parent,
            "isSidechain": False,
            **members,
            "type": kind,
            "uuid": self.parent,
            "timestamp": self.material.now(),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": HOME,
            "sessionId": self.session,
            "version": "2.1.143",
            "gitBranch": "main",
            "slug": "quiet-yellow-harbour",
        }

    def tool(self) -> tuple[str, Object, str, Object]:
        """Return a call's name and arguments, its result, and the tool's own form of that."""
        text, path = self.material.text, f"{HOME}/{source_path(self.dice)}"
        draw = self.dice.unit()
        if draw < 0.4:
            output = self.material.output("log")
            command = {"command": text("source", 10, 300), "description": text("prose", 15, 60)}
            return "Bash", command, output, {"stdout": output, "stderr": "", "interrupted": False}
        if draw < 0.7:
            output = self.material.output("listing")
            about = {"filePath": path, "content": output, "numLines": 90, "startLine": 1}
            return "Read", {"file_path": path}, output, {"type": "text", "file": about}
        if draw < 0.85:
            old, new = text("source", 30, 800), text("source", 30, 1500)
            patch = [{"oldStart": 9, "oldLines": 7, "newStart": 9, "lines": new.split("\n")}]
            own = {"filePath": path, "oldString": old, "newString": new, "structuredPatch": patch}
            edit = {"file_path": path, "old_string": old, "new_string": new}
            return "Edit", edit, f"The file {path} has been updated.", own
        names = [source_path(self.dice) for _ in range(self.dice.size(1, 30))]
        found = {"mode": "files_with_matches", "filenames": names, "numFiles": len(names)}
        return "Grep", {"pattern": identifier(self.dice)}, "\n".join(names), found

    def request(self, call_count: int) -> Iterator[Object]:
        dice, text = self.dice, self.material.text
        tools = {f"toolu_01{dice.letters(22)}": self.tool() for _ in range(call_count)}
        blocks: list[Object] = []
        if dice.chance(0.3):
            thought = {"thinking": text("prose", 0, 1500), "signature": text("opaque", 400, 2000)}
            blocks.append({"type": "thinking", **thought})
        if not tools or dice.chance(0.5):
            blocks.append({"type": "text", "text": text("prose", 20, 300 if tools else 3000)})
        for call_id, (name, arguments, _, _) in tools.items():
            blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        fresh, written, read = dice.size(1, 9), dice.size(0, 9000), dice.between(9000, 150_000)
        spent_out = dice.size(20, 2000)
        self.count_request(fresh + written + read, spent_out, call_count)
        message: Object = {
            "model": "claude-opus-4-6",
            "id": f"msg_01{dice.letters(22)}",
            "type": "message",
        }
        request_id = f"req_01{dice.letters(22)}"
        for block in blocks:
            usage = {
                "input_tokens": fresh,
                "cache_creation_input_tokens": written,
                "cache_read_input_tokens": read,
                "output_tokens": spent_out if block is blocks[-1] else 1,
                "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
                "service_tier": "standard",
                "cache_creation": {
                    "ephemeral_1h_input_tokens": written,
                    "ephemeral_5m_input_tokens": 0,
                },
                "inference_geo": "",
            }
            rest: Object = {
                "content": [block],
                "stop_reason": None,
                "stop_sequence": None,
                "usage": usage,
            }
            yield self.record(
                "assistant", message={**message, "role": "assistant", **rest}, requestId=request_id
            )
        for call_id, (_, _, output, own) in tools.items():
            result: Object = {"tool_use_id": call_id, "type": "tool_result", "content": output}
            content = [{**result, "is_error": dice.chance(0.05)}]
            yield self.record(
                "user",
                message={"role": "user", "content": content},
                toolUseResult=own,
                sourceToolAssistantUUID=self.parent,
            )

    def turn(self) -> Iterator[Object]:
        prompt = self.material.text("prose", 10, 1000)
        snapshot: Object = {"messageId": self.parent, "trackedFileBackups": {}}
        yield {"type": "file-history-snapshot", "snapshot": snapshot, "isSnapshotUpdate": False}
        yield self.record("user", message={"role": "user", "content": prompt})
        for _ in range(self.dice.size(0, 20)):
            yield from self.request(self.dice.size(1, 4))
        yield from self.request(0)
        yield self.record("system", subtype="turn_duration", durationMs=self.dice.size(900, 90_000))
        yield {"type": "last-prompt", "lastPrompt": prompt[:200], "sessionId": self.session}

    def log(self) -> Iterator[Object]:
        self.session, self.parent = self.dice.uuid(), None
        if self.dice.chance(0.2):
            yield from ({**record, "sessionId": self.session} for record in self.last_turn)
        for _ in range(self.dice.size(1, 30)):
            self.last_turn = tuple(self.turn())
            yield from self.last_turn


class Rollouts(Writer):
    thread_in = thread_out = 0

    def record(self, kind: str, **payload: object) -> Object:
        return {"timestamp": self.material.now(), "type": kind, "payload": payload}

    def message(self, role: str, text: str) -> Object:
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        return self.record("response_item", type="message", role=role, content=[part])

    def token_count(self, call_count: int) -> Object:
        def usage(spent_in: int, spent_out: int) -> Object:
            return {
                "input_tokens": spent_in,
                "cached_input_tokens": spent_in * 3 // 4,
                "output_tokens": spent_out,
                "reasoning_output_tokens": spent_out // 3,
                "total_tokens": spent_in + spent_out,
            }

        last = self.dice.between(9000, 150_000), self.dice.size(20, 2000)
        self.count_request(*last, call_count)
        self.thread_in += last[0]
        self.thread_out += last[1]
        info = {
            "total_token_usage": usage(self.thread_in, self.thread_out),
            "last_token_usage": usage(*last),
            "model_context_window": 258_400,
        }
        window = {"used_percent": 5.0, "window_minutes": 300, "resets_at": 1_780_199_549}
        limits = {"limit_id": "codex", "primary": window, "secondary": window, "credits": None}
        return self.record("event_msg", type="token_count", info=info, rate_limits=limits)

    def request(self) -> Iterator[Object]:
        text, item = self.material.text, "response_item"
        call_id = f"call_{self.dice.letters(24)}"
        if self.dice.chance(0.5):
            yield self.record(
                item, type="reasoning", summary=[], encrypted_content=text("opaque", 900, 3000)
            )
        if self.dice.chance(0.2):
            patch = text("source", 200, 4000)
            yield self.record(
                item, type="custom_tool_call", name="apply_patch", input=patch, call_id=call_id
            )
            yield self.record(
                item, type="custom_tool_call_output", call_id=call_id, output="Success."
            )
        else:
            arguments = compact({"cmd": text("source", 10, 300), "workdir": HOME})
            yield self.record(
                item,
                type="function_call",
                name="exec_command",
                arguments=arguments,
                call_id=call_id,
            )
            output = "Process exited with code 0\nOutput:\n" + self.material.output(
                self.dice.pick(["log", "source"])
            )
            yield self.record(item, type="function_call_output", call_id=call_id, output=output)
        yield self.token_count(1)

    def turn(self) -> Iterator[Object]:
        text, turn_id = self.material.text, self.dice.uuid()
        prompt, answer = text("prose", 10, 1000), text("prose", 20, 3000)
        entries = [{"path": {"type": "path", "value": HOME}, "access": "write"}] * 6
        yield self.record("event_msg", type="task_started", turn_id=turn_id)
        yield self.record(
            "turn_context",
            turn_id=turn_id,
            cwd=HOME,
            permission_profile={"type": "managed", "entries": entries},
            model="gpt-5.5",
            user_instructions=text("prose", 1000, 11_000),
        )
        yield self.message("user", prompt)
        yield self.record("event_msg", type="user_message", message=prompt, images=[])
        for _ in range(self.dice.size(0, 20)):
            yield from self.request()
        yield self.record("event_msg", type="agent_message", message=answer)
        yield self.message("assistant", answer)
        yield self.token_count(0)
        yield self.record(
            "event_msg", type="task_complete", turn_id=turn_id, last_agent_message=answer
        )

    def log(self) -> Iterator[Object]:
        text = self.material.text
        self.thread_in = self.thread_out = 0
        instructions = {"text": text("prose", 21_000, 22_000)}
        yield self.record(
            "session_meta",
            id=self.dice.uuid(),
            cwd=HOME,
            cli_version="0.135.0",
            base_instructions=instructions,
        )
        yield self.message("developer", text("prose", 10_000, 30_000))
        yield self.message("user", text("prose", 2000, 30_000))
        for _ in range(self.dice.size(1, 30)):
            yield from self.turn()


# Each kind of log, and its share of the bytes.
KINDS: dict[str, tuple[type[Sessions | Rollouts], float]] = {
    "claude-code": (Sessions, 0.7),
    "codex": (Rollouts, 0.3),
}


def generate_logs(megabytes: float, seed: int, folder: Path) -> dict[str, Object]:
    """Write a folder for each kind of log. Return the totals of each, with its bytes."""
    dice = Dice(seed)
    material = Material(dice)
    totals = {}
    for name, (kind, share) in KINDS.items():
        writer = kind(material, dice)
        size = count = 0
        while size < megabytes * 1e6 * share:
            path = folder / name / f"{count // 100:03}" / f"{count % 100:02}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            size += path.write_bytes(
                "".join(f"{compact(each)}\n" for each in writer.log()).encode()
            )
            count += 1
        totals[name] = {**writer.totals, "bytes": size}
    return totals
