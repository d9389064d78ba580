#!/usr/bin/env node
// Text to verdict with JSON.parse and ajv. Decoding the file into strings is not timed.
//
//   ajv_validate_peer.cjs SCHEMA DOCS.jsonl [--repeat N]
"use strict";
const { readFileSync } = require("node:fs");
const { fastest, newCompiler, parse, readArguments } = require("./harness.cjs");

// Each line is decoded alone, so that V8 keeps one byte a character wherever it can.
function readLines(path) {
  const input = readFileSync(path);
  const lines = [];
  for (let start = 0, end; start < input.length; start = end + 1) {
    end = input.indexOf(10, start);
    if (end < 0) end = input.length;
    if (end > start) lines.push(input.toString("utf8", start, end));
  }
  return lines;
}

function main() {
  const { operands, repeat } = readArguments("ajv_validate_peer.cjs SCHEMA DOCS.jsonl");
  const validate = newCompiler()(JSON.parse(readFileSync(operands[0], "utf8")));
  const documents = readLines(operands[1]);
  let invalid;
  const seconds = fastest(repeat, () => {
    invalid = 0;
    for (const text of documents) {
      const value = parse(text);
      if (value === undefined || !validate(value)) invalid++;
    }
  });
  console.log(JSON.stringify({ documents: documents.length, invalid, seconds }));
  return 0;
}

process.exitCode = main();
