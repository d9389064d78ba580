"""The workloads by name, and the files that each is written to."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import filters, manifests, pipelines, services, settings
from .calls import big_file_call, dense_arguments, structured_calls
from .dice import Dice
from .jsontext import Object
from .output import STYLES, Stream, Style
from .streams import (
    agui,
    ai_sdk,
    anthropic,
    bedrock,
    cohere,
    gemini,
    niminal,
    ollama,
    openai,
    pi,
    protobuf,
    responses,
)
from .tools import TOOLS

# Formats that many producers write. Each of the others has one style, its server's.
STYLED_FORMATS = ("agui", "openai", "niminal")


@dataclass(frozen=True)
class Streamed:
    """An agent's stream, for a reader."""

    format: str
    summary: str
    write: Callable[[Stream, Dice], None]
    style: Style = STYLES["plain"]

    def fill(self, out: Stream, dice: Dice) -> Object:
        self.write(out, dice)
        return out.expected()


@dataclass(frozen=True)
class Documents:
    """JSON lines and their schema, for a validator."""

    summary: str
    schema: Object
    draw: Callable[[Dice], tuple[Object, bool]]
    fits_draft_4: bool = False  # Whether the schema means the same there.
    format: str = "documents"
    style: Style = STYLES["plain"]

    def fill(self, out: Stream, dice: Dice) -> Object:
        invalid = 0
        while not out.full():
            document, valid = self.draw(dice)
            out.jsonl(document)
            invalid += not valid
        return {"bytes": out.bytes, "documents": out.events, "invalid": invalid}


WORKLOADS: dict[str, Streamed | Documents] = {
    "agui-tokens": Streamed(
        "agui",
        "text and structured calls in deltas of 1 to 12 bytes, some interleaved",
        partial(agui.write, next_calls=structured_calls),
    ),
    "agui-bigfile": Streamed(
        "agui",
        "write_file calls of 0.2 to 2 MB in deltas of 1 to 12 bytes",
        partial(agui.write, next_calls=big_file_call),
    ),
    "openai-tokens": Streamed(
        "openai", "chat.completion.chunk events with deltas of 1 to 12 bytes", openai.write
    ),
    "niminal-snapshots": Streamed(
        "niminal",
        "growing snapshots of a build log, up to 100 KB a call",
        partial(niminal.write, streams_output=True),
    ),
    "whole-calls": Streamed(
        "niminal",
        "tool_call events with token-dense input of 0.2 to 20 KB",
        partial(niminal.write, streams_output=False),
    ),
    "responses-tokens": Streamed(
        "responses", "reasoning, text and calls in numbered, padded deltas", responses.write
    ),
    "anthropic-tokens": Streamed(
        "anthropic", "thinking, text and calls in events padded with spaces", anthropic.write
    ),
    "gemini-chunks": Streamed(
        "gemini",
        "text in phrases of 30 to 400 characters, and whole calls",
        gemini.write,
        gemini.STYLE,
    ),
    "ollama-tokens": Streamed(
        "ollama", "thinking and text a token a line, and whole calls", ollama.write, ollama.STYLE
    ),
    "pi-tokens": Streamed("pi", "text, interleaved calls and snapshots of bash output", pi.write),
    "ai-sdk-tokens": Streamed(
        "ai-sdk", "text and interleaved calls in deltas, and each call again whole", ai_sdk.write
    ),
    "cohere-tokens": Streamed(
        "cohere", "plans, thinking and calls, a token an event", cohere.write
    ),
    "bedrock-tokens": Streamed("bedrock", "text and calls in padded binary frames", bedrock.write),
    "agui-protobuf": Streamed(
        "protobuf",
        "the events of agui-tokens, in protobuf",
        partial(agui.write, next_calls=structured_calls, send=protobuf.send),
    ),
    "validate-rows": Documents(
        "arguments like those of whole-calls",
        next(tool["parameters"] for tool in TOOLS if tool["name"] == "upsert_rows"),
        lambda dice: (dense_arguments(dice), True),
        fits_draft_4=True,
    ),
    "validate-pipelines": Documents(
        "$ref, unions and patterns; 2% are invalid",
        pipelines.SCHEMA,
        pipelines.document,
        fits_draft_4=True,
    ),
    "validate-manifests": Documents(
        "nested chains of if, then and else; 2% are invalid", manifests.SCHEMA, manifests.document
    ),
    "validate-filters": Documents(
        "recursive oneOf with a tag; 2% are invalid", filters.SCHEMA, filters.document
    ),
    "validate-services": Documents(
        "allOf over $refs, in large documents; 2% are invalid", services.SCHEMA, services.document
    ),
    "validate-settings": Documents(
        "many properties, and anyOf of types; 2% are invalid", settings.SCHEMA, settings.document
    ),
}


def beside(path: Path, kind: str) -> Path:
    """Return the name of a workload's "expected" or "schema" file."""
    return path.with_name(f"{path.name}.{kind}.json")


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def generate(
    name: str,
    megabytes: float,
    seed: int,
    path: Path,
    style: str = "plain",
    language: str = "english",
) -> None:
    """Write one workload to path. The expected results come last, and so mark it as whole."""
    workload = WORKLOADS[name]
    chosen = workload.style if style == "plain" else STYLES[style]
    dice = Dice(seed, language)
    with path.open("wb") as file:
        found = workload.fill(Stream(file, int(megabytes * 1_000_000), chosen), dice)
    if isinstance(workload, Documents):
        write_json(beside(path, "schema"), workload.schema)
    expected = {"workload": name, "format": workload.format, "seed": seed, **found}
    write_json(beside(path, "expected"), expected)
