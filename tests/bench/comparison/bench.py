"""Where the programs are, and a cache of the generated inputs."""

import hashlib
import json
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from generator import catalog
from generator.jsontext import Object
from generator.tools import TOOLS

ROOT = Path(__file__).resolve().parents[3]
NATIVE_PEERS = ROOT / "build-peers"
NODE_PEERS = ROOT / "tests/bench/peers"

# The names of the workloads that are an agent's stream.
STREAMS = [name for name, each in catalog.WORKLOADS.items() if isinstance(each, catalog.Streamed)]


@dataclass(frozen=True)
class Input:
    path: Path
    expected: Object


@dataclass(frozen=True)
class Bench:
    """The settings of one run of the benchmark."""

    megabytes: float
    seed: int
    rounds: int
    build: Path
    log_megabytes: float

    @cached_property
    def cache(self) -> Path:
        """A folder named after the generator's source, so that no stale input is measured."""
        sources = sorted(Path(catalog.__file__).parent.rglob("*.py"))
        version = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
        folder = ROOT / ".cache/workloads" / version.hexdigest()[:12]
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @cached_property
    def tools(self) -> Path:
        path = self.cache / "tools.json"
        catalog.write_json(path, TOOLS)
        return path

    def input(
        self,
        workload: str,
        style: str = "plain",
        megabytes: float | None = None,
        language: str = "english",
    ) -> Input:
        megabytes = megabytes or self.megabytes
        path = self.cache / f"{workload}-{style}-{language}-{megabytes:g}mb-seed{self.seed}"
        expected = catalog.beside(path, "expected")
        if not expected.exists():
            print(f"generating {path.name}", file=sys.stderr)
            catalog.generate(workload, megabytes, self.seed, path, style, language)
        return Input(path, json.loads(expected.read_text(encoding="utf-8")))
