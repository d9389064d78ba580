// Each row of "What the official clients get wrong" in docs/fuzzing.md, from the stream that fuzz
// shrank it to. If a newer client fails a test here, it has been fixed: take the row out.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { promisify } from "node:util";

import { agentwire, sourcePath, withReplay } from "./support.mjs";

const lines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const call = (name, value) => ({ name, arguments: value });
const add = { x: 3, y: 4 };

// The client and its stream; the calls that it gives with no error; and what agentwire reads.
const rows = [
  ["anthropic", "unfinished", [call("add", {})], ["malformed"]],
  ["anthropic", "start-twice", [call("brew", {}), call("brew", {})], ["truncated", {}]],
  ["anthropic", "index-gap", [call("pour", {})], [{ cups: [1, 2] }]],
  ["openai-chat", "name-in-pieces", [call("dd", { x: 3 })], ["malformed"]],
  [
    "openai-chat",
    "damaged-delta",
    [call("brew", { leaf: "oong 🍵" }), call("pour", { cups: [1, 2], for: "Zo" })],
    [{ leaf: "oong 🍵" }, "malformed"],
  ],
  ["ag-ui", "unfinished", [call("send", {})], ["malformed"]],
  ["ag-ui", "cut", [], /stream\/truncated/],
  ["ai-sdk", "name-changes", [call("\u001b[31m%s%n", add)], ["malformed"]],
  ["ai-sdk", "cut", [], /stream\/truncated/],
];

describe("the official clients", { concurrency: 2 }, () => {
  for (const [client, fault, given, held] of rows) {
    test(`${client}: ${fault}`, async () => {
      const path = sourcePath(`tests/data/clients/${client}-${fault}.sse`);
      const ours = spawnSync(agentwire, ["calls", path], { encoding: "utf8" });
      if (held instanceof RegExp) assert.match(ours.stderr, held);
      else assert.deepEqual(lines(ours.stdout).map((line) => line.arguments ?? line.status), held);

      const { stdout } = await withReplay(["--speed", "0", path], "", (url) => {
        const env = { ...process.env, OPENAI_API_KEY: "none", ANTHROPIC_API_KEY: "none" };
        for (const name of ["AGENTWIRE_URL", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"]) env[name] = url;
        return promisify(execFile)(process.execPath, [sourcePath("tests/interop/fuzz_consumer.mjs"), client], { env });
      });
      assert.deepEqual(lines(stdout), given);
    });
  }
});

test("the manual names the versions that are tested", () => {
  const manual = readFileSync(sourcePath("docs/fuzzing.md"), "utf8");
  const { devDependencies } = JSON.parse(readFileSync(sourcePath("tests/interop/package.json")));
  for (const name of ["@anthropic-ai/sdk", "openai", "@ag-ui/client", "ai"])
    assert.ok(manual.includes(`\`${name}\` ${devDependencies[name]}`), name);
});
