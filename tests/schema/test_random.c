/* Seeded schemas and documents, against a plain tree-walking reading of the specification.
 * The validator must agree with it, reject no prefix of a valid document, and say the same however
 * the text is cut. Cut into bytes, a container takes the general steps, and uncut it does not. */
#include "schema/whole.h"
#include "support/judge.h"
#include "json/tape.h"
#include "json/tokenizer.h"

#include <agentwire/value.h>

#define PICK(seed, choices) (choices)[draw(seed, AW_COUNT(choices))]
#define put(text, ...) aw_buf_printf(test_heap(), text, __VA_ARGS__)

/* No two are equal, so that values can be compared as text. */
static const char *const scalars[] = {"null", "true", "1", "2", "2.5", "\"\"", "\"x\"", "\"xy\""};
static const char *const keys[] = {"a", "b", "c"};

static void put_value(uint64_t *seed, aw_buf *text, int depth)
{
    uint32_t shape = depth ? draw(seed, 4) : 0;
    size_t first = draw(seed, 3);

    put(text, "%s", shape == 0 ? PICK(seed, scalars) : shape == 1 ? "[" : "{");
    for (size_t i = 0, count = shape ? draw(seed, 4) : 0; i < count; i++) {
        put(text, "%s", i ? "," : "");
        if (shape > 1)
            put(text, draw(seed, 8) ? "\"%c\":" : "\"\\u%04x\":", *keys[(first + i) % 3]);
        put_value(seed, text, draw(seed, 2) ? depth - 1 : 0);
    }
    put(text, "%s", shape == 0 ? "" : shape == 1 ? "]" : "}");
}

static void put_schema(uint64_t *seed, aw_buf *text, int depth, bool in_member);

static void put_tagged_union(uint64_t *seed, aw_buf *text, int depth)
{
    put(text, "\"oneOf\":[");
    for (int i = 0; i < 2; i++) {
        put(text, "%s{\"properties\":{\"a\":{\"const\":%s},\"b\":", i ? "," : "", scalars[6 + i]);
        put_schema(seed, text, depth, true);
        put(text, "}%s}", draw(seed, 4) ? ",\"required\":[\"a\"]" : "");
    }
    put(text, "]");
}

static void put_chain(uint64_t *seed, aw_buf *text, int depth, bool in_member, int length)
{
    put(text, "\"if\":{\"properties\":{\"%s\":{\"const\":%s}}},\"then\":", PICK(seed, keys),
        PICK(seed, scalars));
    put_schema(seed, text, depth, in_member);
    if (!length)
        return;
    put(text, ",\"else\":{");
    put_chain(seed, text, depth, in_member, length - 1);
    put(text, "}");
}

static void put_keyword(uint64_t *seed, aw_buf *text, int depth, bool in_member)
{
    static const char *const leaves[] = {"\"type\":\"object\"",
                                         "\"type\":\"array\"",
                                         "\"type\":\"string\"",
                                         "\"required\":[\"a\"]",
                                         "\"required\":[\"b\"]",
                                         "\"const\":\"x\"",
                                         "\"const\":1",
                                         "\"maxLength\":1",
                                         "\"maximum\":2",
                                         "\"maxItems\":1",
                                         "\"uniqueItems\":true",
                                         "\"propertyNames\":{\"pattern\":\"^[ab]\"}",
                                         "\"minProperties\":2",
                                         "\"unevaluatedProperties\":false",
                                         "\"unevaluatedItems\":false"};
    static const char *const lists[] = {"allOf", "anyOf", "oneOf", "prefixItems"};
    static const char *const maps[] = {"properties", "properties", "patternProperties",
                                       "dependentSchemas"};
    static const char *const singles[] = {"not",
                                          "if",
                                          "then",
                                          "else",
                                          "items",
                                          "contains",
                                          "additionalProperties",
                                          "unevaluatedProperties",
                                          "unevaluatedItems"};
    uint32_t shape = depth ? draw(seed, 13) : 0;

    if (shape < 3) {
        put(text, "%s", in_member && !draw(seed, 9) ? "\"$ref\":\"#\"" : PICK(seed, leaves));
    } else if (shape < 5) {
        put(text, "\"%s\":[", PICK(seed, lists));
        put_schema(seed, text, depth - 1, in_member);
        put(text, ",");
        put_schema(seed, text, depth - 1, in_member);
        put(text, "]");
    } else if (shape < 7) {
        size_t which = draw(seed, AW_COUNT(maps));
        put(text, "\"%s\":{\"%s\":", maps[which], PICK(seed, keys));
        put_schema(seed, text, depth - 1, in_member || which < 3);
        put(text, "}");
    } else if (shape < 11) {
        size_t which = draw(seed, AW_COUNT(singles));
        put(text, "\"%s\":", singles[which]);
        put_schema(seed, text, depth - 1, in_member || which >= 4);
    } else if (shape == 11) {
        put_tagged_union(seed, text, depth - 1);
    } else {
        put_chain(seed, text, depth - 1, in_member, (int)draw(seed, 3));
    }
}

/* A keyword may come twice; the last one stands. */
static void put_schema(uint64_t *seed, aw_buf *text, int depth, bool in_member)
{
    if (!draw(seed, 10)) {
        put(text, "%s", draw(seed, 3) ? "true" : "false");
        return;
    }
    for (uint32_t i = 0, count = 1 + draw(seed, 2 + (size_t)depth); i < count; i++) {
        put(text, "%s", i ? "," : "{");
        put_keyword(seed, text, depth, in_member);
    }
    put(text, "}");
}

/* One schema applied to one value. `evaluated` has a bit for each member. */
typedef struct {
    const aw_value *root;
    const aw_value *schema;
    const aw_value *value;
    unsigned evaluated;
} reading;

static bool holds(reading *r);

static const aw_value *keyword(const reading *r, const char *name)
{
    return aw_value_get(r->schema, name);
}

static bool holds_in_place(reading *r, const aw_value *schema)
{
    reading inner = {r->root, schema, r->value, 0};
    bool valid = !schema || holds(&inner);

    r->evaluated |= valid ? inner.evaluated : 0;
    return valid;
}

static size_t count_holding(reading *r, const char *name)
{
    size_t count = 0;

    for (size_t i = 0; i < aw_value_count(keyword(r, name)); i++)
        count += holds_in_place(r, aw_value_at(keyword(r, name), i));
    return count;
}

static bool member_holds(reading *r, const aw_value *schema, size_t index)
{
    bool valid = !schema || holds(&(reading){r->root, schema, aw_value_at(r->value, index), 0});

    r->evaluated |= (unsigned)(schema && valid) << index;
    return valid;
}

static bool equal(const aw_value *a, const aw_value *b)
{
    bool same =
        a && b && aw_value_type(a) == aw_value_type(b) && aw_value_count(a) == aw_value_count(b);

    if (same && !aw_value_count(a))
        return aw_str_equal(aw_value_json(a), aw_value_json(b));
    for (size_t i = 0; same && i < aw_value_count(a); i++) {
        const char *key = aw_value_key(aw_value_at(a, i)).data;
        same = equal(aw_value_at(a, i),
                     aw_value_type(a) == AW_TYPE_OBJECT ? aw_value_get(b, key) : aw_value_at(b, i));
    }
    return same;
}

static bool leaves_hold(const reading *r)
{
    const char *type = aw_value_string(keyword(r, "type"));
    const char *required = aw_value_string(aw_value_at(keyword(r, "required"), 0));
    aw_type kind = aw_value_type(r->value);
    aw_str json = aw_value_json(r->value);

    if (type && kind != (*type == 'o'   ? AW_TYPE_OBJECT
                         : *type == 'a' ? AW_TYPE_ARRAY
                                        : AW_TYPE_STRING))
        return false;
    if (kind == AW_TYPE_OBJECT && ((required && !aw_value_get(r->value, required)) ||
                                   (keyword(r, "minProperties") && aw_value_count(r->value) < 2)))
        return false;
    if (keyword(r, "propertyNames") && aw_value_get(r->value, "c"))
        return false;
    return !(keyword(r, "const") && !aw_str_equal(aw_value_json(keyword(r, "const")), json)) &&
           !(keyword(r, "maxLength") && aw_str_is(json, "\"xy\"")) &&
           !(keyword(r, "maximum") && aw_str_is(json, "2.5")) &&
           !(keyword(r, "maxItems") && kind == AW_TYPE_ARRAY && aw_value_count(r->value) > 1);
}

static bool members_hold(reading *r)
{
    bool array = aw_value_type(r->value) == AW_TYPE_ARRAY;
    bool contained = !array || !keyword(r, "contains");
    bool valid = true;

    for (size_t i = 0; i < aw_value_count(r->value); i++) {
        const char *key = aw_value_key(aw_value_at(r->value, i)).data;
        const aw_value *own = array ? aw_value_at(keyword(r, "prefixItems"), i)
                                    : aw_value_get(keyword(r, "properties"), key);
        const aw_value *matched = array ? NULL : aw_value_get(keyword(r, "patternProperties"), key);
        valid &= member_holds(r, matched, i);
        valid &= member_holds(
            r, own || matched ? own : keyword(r, array ? "items" : "additionalProperties"), i);
        for (size_t k = 0; array && keyword(r, "uniqueItems") && k < i; k++)
            valid &= !equal(aw_value_at(r->value, k), aw_value_at(r->value, i));
        if (array)
            contained |= member_holds(r, keyword(r, "contains"), i);
        else
            valid &= holds_in_place(r, aw_value_get(keyword(r, "dependentSchemas"), key));
    }
    for (size_t i = 0; i < aw_value_count(r->value); i++)
        if (!(r->evaluated >> i & 1))
            valid &= member_holds(
                r, keyword(r, array ? "unevaluatedItems" : "unevaluatedProperties"), i);
    return valid && contained;
}

static bool holds(reading *r)
{
    if (aw_value_type(r->schema) == AW_TYPE_BOOLEAN)
        return aw_value_is_true(r->schema);
    if (keyword(r, "not") && holds(&(reading){r->root, keyword(r, "not"), r->value, 0}))
        return false;
    if (keyword(r, "if") &&
        !holds_in_place(r, keyword(r, holds_in_place(r, keyword(r, "if")) ? "then" : "else")))
        return false;
    return leaves_hold(r) && (!keyword(r, "$ref") || holds_in_place(r, r->root)) &&
           count_holding(r, "allOf") == aw_value_count(keyword(r, "allOf")) &&
           (!keyword(r, "anyOf") || count_holding(r, "anyOf") > 0) &&
           (!keyword(r, "oneOf") || count_holding(r, "oneOf") == 1) && members_hold(r);
}

static aw_value *parse(const aw_buf *text)
{
    aw_value *value;

    if (aw_value_parse(NULL, aw_buf_view(text), &value, NULL) != AW_OK)
        ck_abort_msg("not JSON");
    return value;
}

static bool passes_whole(const aw_schema *schema, const aw_buf *text)
{
    aw_evaluator *evaluator = aw_evaluator_new(test_heap());
    aw_tokenizer tape;

    aw_tokenizer_init(&tape, test_heap(), AW_DEFAULT_MAX_DEPTH);
    aw_tokenize_all(&tape, aw_buf_view(text));
    aw_token_span span = aw_tape_span(tape.tokens);
    aw_evaluator_start(evaluator, schema);
    bool passes = aw_whole_passes(evaluator, schema->root, span.tokens, span.tokens + span.count);
    aw_tokenizer_free(&tape);
    aw_evaluator_free(evaluator);
    return passes;
}

START_TEST(agrees_with_a_tree_walk)
{
    uint64_t seed = (uint64_t)_i + 1;
    aw_buf source = {0};
    aw_buf text = {0};
    aw_buf report = {0};
    size_t counts[2] = {0};
    size_t passed_whole = 0;

    for (int round = 0; round < 500; round++) {
        source.len = 0;
        put_schema(&seed, &source, 1 + round % 3, false);
        aw_schema *schema = must_compile(aw_buf_view(&source), NULL);
        aw_value *root = parse(&source);
        for (int i = 0; i < 12; i++) {
            text.len = 0;
            put_value(&seed, &text, 3);
            aw_value *value = parse(&text);
            bool valid = holds(&(reading){root, root, value, 0});
            if (judge_however_cut(schema, aw_buf_view(&text), &report) !=
                (valid ? AW_VERDICT_VALID : AW_VERDICT_INVALID))
                ck_abort_msg("%s\n%s\n%s", aw_buf_cstring(&source), aw_buf_cstring(&text),
                             aw_buf_cstring(&report));
            counts[valid]++;
            passed_whole += passes_whole(schema, &text);
            aw_value_free(value);
        }
        aw_value_free(root);
        aw_schema_free(schema);
    }
    ck_assert(counts[false] > 1000 && counts[true] > 1000);
    /* Giving up is never wrong, so only a count shows that it is rare. */
    ck_assert_uint_ge(passed_whole, counts[true] * 99 / 100);
    aw_buf_free(test_heap(), &source);
    aw_buf_free(test_heap(), &text);
    aw_buf_free(test_heap(), &report);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_a_tree_walk, 0, 12);
}
