/* JSON text: any cutting, the portable kernels, the tape and yajl all agree with one whole read. */
#include "fuzz.h"
#include "twin.h"

#include "support/token_trace.h"

#include "base/utf8.h"

#include <math.h>

static aw_str trace_of(const twin *library, aw_str text, size_t step)
{
    aw_buf *trace = scratch();

    library->trace_json(test_heap(), text, step, trace);
    return aw_buf_view(trace);
}

static void compare_with_yajl(aw_str text, aw_json_fault fault, aw_str ours)
{
    aw_buf *theirs = scratch();

    if (fault == AW_FAULT_REPEATED_KEY || fault == AW_FAULT_DEPTH ||
        yajl_may_err(test_heap(), text))
        return;
    require(trace_yajl(test_heap(), text, theirs) == !fault);
    if (!fault)
        require_same("yajl gives the same tokens", aw_buf_view(theirs), ours);
}

static void check_getters(const aw_value *value)
{
    int64_t whole;
    double nearest;

    if (aw_value_int(value, &whole))
        require(aw_value_double(value, &nearest) && nearest == (double)whole);
    else if (aw_value_double(value, &nearest))
        require(isfinite(nearest));
    for (size_t i = 0; i < aw_value_count(value); i++)
        check_getters(aw_value_at(value, i));
}

static void check_written(aw_str text, aw_str tokens)
{
    aw_json *json = aw_json_new(NULL);
    aw_buf *again = scratch();
    aw_str written;
    uint64_t offset;

    aw_json_raw(json, NULL, text);
    require(aw_json_output(json, &written) == AW_OK);
    require(!trace_tokens(test_heap(), written, SIZE_MAX, again, &offset));
    require_same("dropping white space keeps the tokens", tokens, aw_buf_view(again));
    aw_json_free(json);
}

static void check_as_string(aw_str bytes)
{
    aw_json *json = aw_json_new(NULL);
    aw_value *value;
    aw_str written;

    aw_json_string(json, NULL, bytes);
    require(aw_json_output(json, &written) == AW_OK && aw_utf8_is_valid(written));
    require(aw_value_parse(NULL, written, &value, NULL) == AW_OK);
    require(aw_str_equal(aw_value_text(value), bytes) == aw_utf8_is_valid(bytes));
    aw_value_free(value);
    aw_json_free(json);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_str text = expand(input);
    aw_str whole = trace_of(&vector_twin, text, SIZE_MAX);
    aw_buf *tokens = scratch();
    aw_value *value = NULL;
    uint64_t offset;

    require_same("cuts do not matter", whole, trace_of(&vector_twin, text, 1 + draw(dice, 40)));
    require_same("vector equals portable", whole, trace_of(&portable_twin, text, draw_step(dice)));

    aw_json_fault fault = trace_tokens(test_heap(), text, SIZE_MAX, tokens, &offset);
    compare_with_yajl(text, fault, aw_buf_view(tokens));
    bool parsed = aw_value_parse(NULL, text, &value, NULL) == AW_OK;
    if (fault != AW_FAULT_REPEATED_KEY && fault != AW_FAULT_UTF8 &&
        !aw_str_starts_with(text, AW_STR(AW_BOM)))
        require(parsed == !fault);
    if (!fault)
        check_written(text, aw_buf_view(tokens));
    check_getters(parsed ? value : NULL);
    aw_value_free(parsed ? value : NULL);
    check_as_string(text);
}
