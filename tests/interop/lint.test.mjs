// Lint finds a protocol error in an AG-UI stream exactly when the official client refuses it.
// STREAMS and SEED in the environment ask for a longer or another run.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { variants } from "./ag_ui_variants.mjs";
import { agentwire } from "./support.mjs";

const { HttpAgent } = await import("@ag-ui/client");
console.warn = console.error = () => {};

async function refusalOf(stream) {
  const headers = { "content-type": "text/event-stream" };
  const fetch = async () => new Response(stream, { headers });
  try {
    await new HttpAgent({ url: "http://127.0.0.1/", fetch }).runAgent();
    return null;
  } catch (error) {
    return error.message.replace(/\s+/g, " ");
  }
}

// For each stream, its first protocol error or undefined.
function protocolErrors(streams) {
  const cwd = mkdtempSync(`${tmpdir()}/agentwire-lint-`);
  const names = streams.map((_, index) => String(index));
  const first = [];
  try {
    names.forEach((name) => writeFileSync(`${cwd}/${name}`, streams[name]));
    const words = ["lint", "--format", "json", "--from", "ag-ui", ...names];
    const done = spawnSync(agentwire, words, { cwd, encoding: "utf8", maxBuffer: 1 << 30 });
    assert.equal(done.status, 1, done.stderr);
    for (const finding of done.stdout.trim().split("\n").map(JSON.parse))
      if (finding.severity === "error" && /^(frame|json|shape|order)\//.test(finding.rule))
        first[finding.file] ??= `line ${finding.line}: ${finding.message} [${finding.rule}]`;
    return first;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

test("lint and the official client refuse the same streams", async (t) => {
  const streams = variants(Number(process.env.SEED ?? 1), Number(process.env.STREAMS ?? 1500));
  const errors = protocolErrors(streams);
  const differences = [];
  let refused = 0;

  for (const [index, stream] of streams.entries()) {
    const refusal = await refusalOf(stream);
    refused += refusal !== null;
    if ((refusal === null) !== (errors[index] === undefined))
      differences.push(`client: ${refusal}\nlint: ${errors[index]}\n${JSON.stringify(stream)}`);
  }
  t.diagnostic(`the client refuses ${refused} of ${streams.length}`);
  differences.sort((a, b) => a.length - b.length);
  assert.equal(differences.length, 0, `${differences.length} differ:\n${differences.slice(0, 20).join("\n")}`);
  assert.ok(refused > streams.length / 4 && refused < (streams.length * 3) / 4);
});
