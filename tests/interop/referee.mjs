// JSON Schema as the specification words it, with no thought for speed, to settle disputes between
// validators. It knows only the keywords that validator.test.mjs generates.
import { isDeepStrictEqual as equal } from "node:util";

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const matches = (pattern, text) => new RegExp(pattern, "u").test(text);
const within = (count, least = -Infinity, most = Infinity) => count >= least && count <= most;

function assertionsHold(s, value) {
  const type = typeOf(value);
  const isType = (name) => name === type || (name === "integer" && Number.isInteger(value));
  if (s.type && ![s.type].flat().some(isType)) return false;
  if ("const" in s && !equal(s.const, value)) return false;
  if (s.enum && !s.enum.some((item) => equal(item, value))) return false;
  if (type === "number")
    return (
      within(value, s.minimum, s.maximum) &&
      !(value <= s.exclusiveMinimum || value >= s.exclusiveMaximum || value % s.multipleOf)
    );
  if (type === "string")
    return within([...value].length, s.minLength, s.maxLength) && matches(s.pattern ?? "", value);
  if (type === "array") {
    const repeats = value.some((a, at) => value.slice(0, at).some((b) => equal(a, b)));
    return within(value.length, s.minItems, s.maxItems) && !(s.uniqueItems && repeats);
  }
  return (
    type !== "object" ||
    (within(Object.keys(value).length, s.minProperties, s.maxProperties) &&
      (s.required ?? []).every((key) => key in value))
  );
}

// Returns the keys or indexes that `s` has evaluated, or null if `value` fails it.
function evaluate(draft, root, s, value) {
  if (typeof s === "boolean") return s ? new Set() : null;
  const seen = new Set();
  let valid = assertionsHold(s, value);

  const passes = (other, part) => evaluate(draft, root, other, part) !== null;
  const inPlace = (other) => {
    const evaluated = evaluate(draft, root, other, value);
    evaluated?.forEach((key) => seen.add(key));
    return evaluated !== null;
  };
  const must = (holds) => (valid &&= holds);
  const onPart = (other, key) => {
    if (other === undefined) return;
    seen.add(key);
    must(passes(other, value[key]));
  };

  if (s.$ref) must(inPlace(root));
  if (s.allOf) must(s.allOf.every(inPlace));
  if (s.anyOf) must(s.anyOf.filter(inPlace).length > 0);
  if (s.oneOf) must(s.oneOf.filter(inPlace).length === 1);
  if ("not" in s) must(!passes(s.not, value));
  if ("if" in s) must(inPlace((inPlace(s.if) ? s.then : s.else) ?? true));

  if (typeOf(value) === "array") {
    const [first, rest] = Array.isArray(s.items) ? [s.items, s.additionalItems] : [s.prefixItems, s.items];
    const indexes = [...value.keys()];
    indexes.forEach((at) => onPart(first?.[at] ?? rest, at));
    if ("contains" in s) {
      const found = indexes.filter((at) => passes(s.contains, value[at]));
      must(within(found.length, s.minContains ?? 1, s.maxContains));
      if (draft === "2020-12") found.forEach((at) => seen.add(at));
    }
    indexes.filter((at) => !seen.has(at)).forEach((at) => onPart(s.unevaluatedItems, at));
  } else if (typeOf(value) === "object") {
    const keys = Object.keys(value);
    for (const key of keys) {
      const named = Object.entries(s.patternProperties ?? {})
        .filter(([pattern]) => matches(pattern, key))
        .map(([, other]) => other)
        .concat(s.properties?.[key] ?? []);
      (named.length ? named : [s.additionalProperties]).forEach((other) => onPart(other, key));
      must(passes(s.propertyNames ?? true, key));
      for (const rules of [s.dependencies, s.dependentRequired, s.dependentSchemas]) {
        const rule = rules?.[key] ?? true;
        must(inPlace(Array.isArray(rule) ? { required: rule } : rule));
      }
    }
    keys.filter((key) => !seen.has(key)).forEach((key) => onPart(s.unevaluatedProperties, key));
  }
  return valid ? seen : null;
}

// Every $ref in `schema` is taken to name `schema` itself.
export const isValid = (draft, schema, value) => evaluate(draft, schema, schema, value) !== null;
