#!/usr/bin/env node
// Node's JSON.parse; with TOOLS, ajv too.
//
//   ajv_peer.cjs FORMAT FILE [TOOLS] [--digest] [--repeat N]
//
// Prints one JSON object; "seconds" is the CPU time of the fastest of N passes.
"use strict";
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { eachRecord, fastest, newCompiler, parse, readArguments } = require("./harness.cjs");

const EXIT_UNSUPPORTED = 3;

class Job {
  constructor(validators, digest) {
    Object.assign(this, { validators, digest });
    this.open = new Map();
    this.calls = this.invalid = this.textLength = 0;
    this.args = [];
    this.outputs = [];
  }

  accept(name, value, text) {
    this.calls++;
    if (value === undefined || (this.validators && !this.validators.get(name)?.(value))) {
      this.invalid++;
    }
    if (this.digest) this.args.push(text ?? JSON.stringify(value));
  }

  finish({ name, text }) {
    this.accept(name, parse(text), text);
  }
}

const HANDLERS = {
  agui(job, e) {
    if (e.type === "TOOL_CALL_ARGS") {
      job.open.get(e.toolCallId).text += e.delta;
    } else if (e.type === "TOOL_CALL_START") {
      job.open.set(e.toolCallId, { name: e.toolCallName, text: "" });
    } else if (e.type === "TOOL_CALL_END") {
      job.finish(job.open.get(e.toolCallId));
      job.open.delete(e.toolCallId);
    } else {
      job.textLength += (e.delta ?? e.content ?? "").length;
    }
  },

  openai(job, e) {
    for (const { delta, finish_reason } of e.choices) {
      job.textLength += delta.content?.length ?? 0;
      for (const call of delta.tool_calls ?? []) {
        if (call.id) job.open.set(call.index, { name: call.function.name, text: "" });
        job.open.get(call.index).text += call.function.arguments;
      }
      if (finish_reason) {
        for (const call of job.open.values()) job.finish(call);
        job.open.clear();
      }
    }
  },

  niminal(job, e) {
    if (e.type === "tool_output_delta") {
      job.open.set(e.tool_id, e.delta);
    } else if (e.type === "tool_call") {
      job.accept(e.tool_name, e.input);
    } else if (e.type === "tool_result") {
      job.textLength += e.output.length;
      if (job.digest && job.open.has(e.tool_id)) job.outputs.push(job.open.get(e.tool_id));
      job.open.delete(e.tool_id);
    }
  },
};

function pass(job, format, input) {
  const handle = HANDLERS[format];
  eachRecord(input, (record) => handle(job, record));
}

function compile(path) {
  const compileSchema = newCompiler();
  const tools = JSON.parse(readFileSync(path, "utf8"));
  return new Map(tools.map((tool) => [tool.name, compileSchema(tool.parameters)]));
}

function main() {
  const usage = "ajv_peer.cjs FORMAT FILE [TOOLS] [--digest]";
  const { operands, repeat, digest } = readArguments(usage, { digest: { type: "boolean" } });
  const [format, file, tools] = operands;
  if (!Object.hasOwn(HANDLERS, format)) {
    console.error(`error: this peer does not read the ${format} format`);
    return EXIT_UNSUPPORTED;
  }
  const input = readFileSync(file);
  const validators = tools && compile(tools);
  let job;
  const seconds = fastest(repeat, () => {
    job = new Job(validators, digest);
    pass(job, format, input);
  });
  const report = { calls: job.calls, invalid: job.invalid, seconds };
  const sha256 = (texts) => createHash("sha256").update(texts.join("\n")).digest("hex");
  if (digest) report.args_sha256 = sha256(job.args);
  if (job.outputs.length) report.outputs_sha256 = sha256(job.outputs);
  console.log(JSON.stringify(report));
  return job.invalid ? 1 : 0;
}

process.exitCode = main();
