// Our validator against ajv, on generated schemas and documents. Where the two differ, a literal
// reading of the specification decides, and it must decide for us.
// For a longer hunt: SEED=7 SCHEMAS=5000 node tests/interop/validator.test.mjs
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { isValid } from "./referee.mjs";
import { agentwire } from "./support.mjs";

const validators = {
  7: (await import("ajv")).default,
  "2019-09": (await import("ajv/dist/2019.js")).default,
  "2020-12": (await import("ajv/dist/2020.js")).default,
};
const SCHEMAS = Number(process.env.SCHEMAS ?? 300);
const DOCUMENTS = 24;
const BATCH = 100;

let state = Number(process.env.SEED ?? 1);
function below(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}
const pick = (list) => list[below(list.length)];
const several = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
const distinct = (list) => [...new Map(list.map((item) => [JSON.stringify(item), item])).values()];

// ajv computes in binary floating point, so the numbers are those that it holds exactly.
const NUMBERS = [-1, 0, 0.5, 1, 1.5, 2, 3, 4, 100];
const STRINGS = ["", "a", "b", "ab", "abc", "é", "😀", "a😀", "1", "a\n", "a b"];
const KEYS = ["a", "b", "c", "ab"];
const PATTERNS = ["^a", "b$", "^.$", "^[a-c]*$", "\\d", "\\s", "^\\p{L}+$", "a|😀", "^(?!a)"];
const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];

const members = (keys, make) => Object.fromEntries(several(0, 3, () => [pick(keys), make()]));

function value(depth) {
  const kind = below(depth ? 9 : 5);
  if (kind < 5) return pick([[null, true, false], NUMBERS, NUMBERS, STRINGS, STRINGS][kind]);
  return kind < 7 ? several(0, 4, () => value(depth - 1)) : members(KEYS, () => value(depth - 1));
}

// Each makes a keyword or a few. `same` makes a schema for the same value, and `inner` for a part.
function keywords(draft, same, inner) {
  const count = () => below(4);
  const names = () => distinct(several(1, 2, () => pick(KEYS)));
  const tagged = () => ({ properties: { a: { const: pick(STRINGS) }, b: inner() }, required: ["a"] });
  const one = (name, make) => () => ({ [name]: make() });
  const scalars = [
    one("type", () => pick(TYPES)),
    one("type", () => distinct(several(1, 3, () => pick(TYPES)))),
    one("const", () => value(1)),
    one("enum", () => distinct(several(1, 4, () => value(below(2))))),
    ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((name) =>
      one(name, () => pick(NUMBERS)),
    ),
    one("multipleOf", () => pick([0.5, 1, 2, 1.5])),
    one("pattern", () => pick(PATTERNS)),
    ...["Length", "Items", "Properties"].flatMap((what) =>
      ["min", "max"].map((end) => one(end + what, count)),
    ),
    one("uniqueItems", () => true),
    one("required", names),
  ];
  const tuple = draft === "2020-12" ? ["prefixItems", "items"] : ["items", "additionalItems"];
  const applicators = [
    ...["allOf", "anyOf", "oneOf"].map((name) => one(name, () => several(1, 3, same))),
    () => ({ [pick(["anyOf", "oneOf"])]: several(2, 3, tagged) }),
    one("not", same),
    () => ({ if: same(), ...members(["then", "else"], same) }),
    one("properties", () => members(KEYS, inner)),
    () => ({ properties: members(KEYS, inner), additionalProperties: inner() }),
    one("patternProperties", () => members(PATTERNS, inner)),
    one("propertyNames", inner),
    one("items", inner),
    () => ({ [tuple[0]]: several(1, 2, inner), ...members([tuple[1]], inner) }),
    one("contains", inner),
    ...(draft === "7"
      ? [one("dependencies", () => members(KEYS, () => (below(2) ? names() : same())))]
      : [
          one("dependentRequired", () => members(KEYS, names)),
          one("dependentSchemas", () => members(KEYS, same)),
          () => ({ contains: inner(), ...members(["minContains", "maxContains"], count) }),
          one("unevaluatedProperties", inner),
          one("unevaluatedItems", inner),
        ]),
  ];
  return { scalars, applicators };
}

// `root` is the pointer to the outermost schema; only a part of the value may go back to it.
function schema(draft, depth, root, isPart = false) {
  if (below(10) === 0) return below(2) === 0;
  if (isPart && below(10) === 0) return { $ref: root };
  const { scalars, applicators } = keywords(
    draft,
    () => schema(draft, depth - 1, root, isPart),
    () => schema(draft, depth - 1, root, true),
  );
  return Object.assign({}, ...several(1, 3, () => pick(depth && below(3) ? applicators : scalars)()));
}

const folder = mkdtempSync(`${tmpdir()}/agentwire-`);
after(() => rmSync(folder, { recursive: true }));

// One run of the command judges a batch: the document {"7": X} has X judged by the schema "7".
function ourVerdicts(draft, schemas, cases) {
  writeFileSync(`${folder}/schema.json`, JSON.stringify({ properties: { ...schemas } }));
  const { stdout, stderr } = spawnSync(
    agentwire,
    ["validate", "--draft", draft, "--schema", `${folder}/schema.json`, "--jsonl", "--json"],
    {
      input: cases.map(({ index, document }) => JSON.stringify({ [index]: document })).join("\n"),
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    },
  );
  const lines = stdout.split("\n").slice(0, -1);
  assert.equal(lines.length, cases.length, stderr);
  return lines.map((line) => JSON.parse(line).valid);
}

// The code that ajv generates to track evaluated properties sometimes throws.
function verdictOf(judge, document) {
  try {
    return judge(document);
  } catch {
    return null;
  }
}

function compareBatch(draft, tally) {
  const schemas = several(BATCH, BATCH, (_, index) => schema(draft, 1 + below(3), `#/properties/${index}`));
  const ajv = new validators[draft]({ strict: false, validateSchema: false });
  const cases = schemas.flatMap((made, index) => {
    const judge = ajv.compile({ properties: { [index]: made } });
    return several(DOCUMENTS, DOCUMENTS, () => value(3)).map((document) => {
      return { index, document, valid: verdictOf(judge, { [index]: document }) };
    });
  });
  ourVerdicts(draft, schemas, cases).forEach((ours, at) => {
    const { index, document, valid } = cases[at];
    tally[ours] += 1;
    const quoted = () => JSON.stringify({ schema: schemas[index], document, ours, ajv: valid });
    if (ours !== isValid(draft, schemas[index], document)) tally.ours.push(quoted());
    else if (ours !== valid) tally.ajvs.push(quoted());
  });
}

const shortest = (list) => list.sort((a, b) => a.length - b.length).slice(0, 5);

for (const draft of Object.keys(validators)) {
  test(`draft ${draft}: the verdicts are ajv's, or else the specification's`, (t) => {
    const tally = { true: 0, false: 0, ours: [], ajvs: [] };
    for (let done = 0; done < SCHEMAS; done += BATCH) compareBatch(draft, tally);
    t.diagnostic(`${tally.true} valid, ${tally.false} invalid; ajv errs on ${tally.ajvs.length}`);
    shortest(tally.ajvs).forEach((example) => t.diagnostic(example));
    assert.deepEqual(shortest(tally.ours), []);
    // A referee that shared our mistakes would blame ajv for them.
    assert.deepEqual(shortest(tally.ajvs.filter((text) => !/"(unevaluated|contains|ajv":null)/.test(text))), []);
    assert.ok(tally.ajvs.length < (SCHEMAS * DOCUMENTS) / 200);
    assert.ok(Math.min(tally.true, tally.false) > (SCHEMAS * DOCUMENTS) / 5);
  });
}
