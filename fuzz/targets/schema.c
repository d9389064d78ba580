/* A schema, then documents, with a line of "---" between them. No prefix of a valid document is
 * rejected, cuts change nothing, and the verdict under "not" is the opposite one, which holds the
 * compiler's short cuts against its general way. */
#include "fuzz.h"

#include "support/judge.h"

#include "base/utf8.h"

#include <agentwire/tools.h>

enum { MOST_DOCUMENTS = 8 };

static aw_schema_options *draw_options(uint64_t *dice)
{
    aw_schema_options *options = aw_schema_options_new(NULL);

    if (draw(dice, 3) == 0)
        aw_schema_options_set_draft(options, (aw_draft)draw(dice, AW_DRAFT_2020_12 + 1));
    aw_schema_options_set_formats(options, draw(dice, 8));
    aw_schema_options_set_limit(options, AW_SCHEMA_MAX_PATTERN_STEPS, 5000);
    if (draw(dice, 6) == 0)
        aw_schema_options_set_limit(
            options, (aw_schema_limit)draw(dice, AW_SCHEMA_MAX_HELD_BYTES + 1), 1 + draw(dice, 12));
    return options;
}

/* NULL if it does not compile. */
static aw_schema *compile(aw_str text, const aw_schema_options *options)
{
    aw_schema *schema;
    aw_error error = {""};

    if (aw_schema_compile(text, options, &schema, &error) == AW_OK)
        return schema;
    require(error.message[0] && !strchr(error.message, '\n'));
    return NULL;
}

/* NULL for a schema that would mean something else below the root. */
static aw_schema *compile_opposite(aw_str text, const aw_schema_options *options)
{
    aw_buf *opposite = scratch();

    if (aw_str_contains(text, AW_STR("$")) || aw_str_contains(text, AW_STR("\\u")))
        return NULL;
    aw_buf_append(test_heap(), opposite, AW_STR("{\"not\":"));
    aw_buf_append(test_heap(), opposite, text);
    aw_buf_push(test_heap(), opposite, '}');
    return compile(aw_buf_view(opposite), options);
}

static bool is_decided(aw_verdict verdict)
{
    return verdict == AW_VERDICT_VALID || verdict == AW_VERDICT_INVALID;
}

static void judge_document(const aw_schema *schema, const aw_schema *opposite, aw_str document,
                           uint64_t *dice)
{
    aw_buf *whole = scratch();
    aw_buf *other = scratch();
    aw_verdict verdict = judge(schema, document, SIZE_MAX, whole);

    require(verdict != AW_VERDICT_PENDING && aw_utf8_is_valid(aw_buf_view(whole)));
    aw_verdict cut = judge(schema, document, draw(dice, 2) ? 1 : 2 + draw(dice, 20), other);
    require_same("cuts do not matter", aw_buf_view(whole), aw_buf_view(other));
    require(cut == verdict);
    if (opposite && is_decided(verdict))
        require(judge(opposite, document, draw_step(dice), other) != verdict);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_schema_options *options = draw_options(dice);
    aw_str text = take_section(&input);
    aw_schema *schema = compile(text, options);
    aw_schema *opposite = schema ? compile_opposite(text, options) : NULL;

    for (int i = 0; schema && input.len && i < MOST_DOCUMENTS; i++)
        judge_document(schema, opposite, take_section(&input), dice);
    if (aw_str_contains(text, AW_STR("\"name\""))) {
        aw_tools *tools = aw_tools_new(NULL);
        require(aw_tools_add(tools, text, options, NULL) == AW_OK || !aw_tools_count(tools));
        aw_tools_free(tools);
    }
    aw_schema_free(opposite);
    aw_schema_free(schema);
    aw_schema_options_free(options);
}
