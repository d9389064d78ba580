#!/usr/bin/env node
// Checks each record of a stream against its dialect's schema, with JSON.parse and ajv.
// As in agentwire, a record's type chooses the definition. Order and arguments are not checked.
//
//   ajv_lint_peer.cjs SCHEMA FILE [--repeat N]
"use strict";
const { readFileSync } = require("node:fs");
const { eachRecord, fastest, newCompiler, readArguments } = require("./harness.cjs");

function compile(schema) {
  const compileSchema = newCompiler({
    keywords: ["x-tolerates-null"],
    formats: { "json-pointer": /^(\/([^~/]|~[01])*)*$/ },
  });
  if (!schema.oneOf) return compileSchema(schema);
  const byType = new Map();
  for (const { $ref } of schema.oneOf) {
    const validate = compileSchema({ $ref, $defs: schema.$defs });
    const { type } = schema.$defs[$ref.split("/").pop()].properties;
    for (const name of type.enum ?? [type.const]) byType.set(name, validate);
  }
  return (record) => byType.get(record.type)?.(record);
}

function main() {
  const { operands, repeat } = readArguments("ajv_lint_peer.cjs SCHEMA FILE");
  const validate = compile(JSON.parse(readFileSync(operands[0], "utf8")));
  const input = readFileSync(operands[1]);
  let invalid;
  const seconds = fastest(repeat, () => {
    invalid = 0;
    eachRecord(input, (record) => {
      if (!validate(record)) invalid++;
    });
  });
  console.log(JSON.stringify({ invalid, seconds }));
  return 0;
}

process.exitCode = main();
