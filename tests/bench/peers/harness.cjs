// What the Node peers share.
"use strict";
const { parseArgs } = require("node:util");

const CHUNK = 65536;

// The operands, of which two are needed, with --repeat N and any other `options`. Exits on misuse.
function readArguments(usage, options = {}) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { repeat: { type: "string", default: "1" }, ...options },
  });
  const repeat = Number(values.repeat);
  if (positionals.length < 2 || !(repeat >= 1)) {
    console.error(`usage: ${usage} [--repeat N]`);
    process.exit(2);
  }
  return { ...values, repeat, operands: positionals };
}

// Returns a function that compiles a schema.
function newCompiler(options = {}) {
  const Ajv = require("ajv/dist/2020");
  const ajv = new Ajv({ allowUnionTypes: true, strictTypes: false, ...options });
  return (schema) => ajv.compile(schema);
}

// Returns undefined for text that is not JSON.
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Decodes whole lines, about CHUNK bytes at a time. SSE events have one data line here.
function eachRecord(input, handle) {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const bare = input[0] === "{".charCodeAt(0);
  for (let start = 0, end; start < input.length; start = end) {
    end = input.indexOf(10, start + CHUNK) + 1 || input.length;
    for (const line of decoder.decode(input.subarray(start, end)).split("\n")) {
      if (bare) {
        if (line) handle(JSON.parse(line));
      } else if (line.startsWith("data:") && !line.startsWith("data: [DONE]")) {
        handle(JSON.parse(line.slice(5)));
      }
    }
  }
}

// Returns the CPU seconds of the fastest of `repeat` passes.
function fastest(repeat, pass) {
  let seconds = Infinity;
  for (let i = 0; i < repeat; i++) {
    const before = process.cpuUsage();
    pass();
    const { user, system } = process.cpuUsage(before);
    seconds = Math.min(seconds, (user + system) / 1e6);
  }
  return seconds;
}

module.exports = { eachRecord, fastest, newCompiler, parse, readArguments };
