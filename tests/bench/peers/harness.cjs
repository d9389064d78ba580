// What the Node peers share.
"use strict";

// Returns a function that compiles a schema.
function newCompiler() {
  const ajv = new (require("ajv/dist/2020"))({ allowUnionTypes: true, strictTypes: false });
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

module.exports = { fastest, newCompiler, parse };
