#include "schema/scalars.h"

#include "schema/canon.h"

static const int64_t ONE = 1000000;

static void scale_rule(aw_number_rules *rules, const aw_number_rule *rule)
{
    bool exact;
    int64_t floor = aw_decimal_floor(&rule->operand, AW_SCALE_DIGITS, &exact);

    if (rule->keyword == AW_KW_MULTIPLE_OF) {
        rules->step = exact ? floor : 0;
    } else if (rule->keyword == AW_KW_MINIMUM || rule->keyword == AW_KW_EXCLUSIVE_MINIMUM) {
        int64_t lowest = floor + (!exact || rule->keyword == AW_KW_EXCLUSIVE_MINIMUM);
        rules->lowest = lowest > rules->lowest ? lowest : rules->lowest;
    } else {
        int64_t highest = floor - (exact && rule->keyword == AW_KW_EXCLUSIVE_MAXIMUM);
        rules->highest = highest < rules->highest ? highest : rules->highest;
    }
}

void aw_number_rules_scale(aw_number_rules *rules)
{
    int64_t least = 0;
    int64_t most = ONE;

    rules->lowest = INT64_MIN;
    rules->highest = INT64_MAX;
    rules->step = 1;
    for (size_t i = 0; i < rules->count; i++)
        scale_rule(rules, &rules->rules[i]);
    if (rules->rules[rules->count - 1].keyword == AW_KW_MULTIPLE_OF)
        return;
    for (unsigned digits = 1; digits <= AW_WHOLE_DIGITS; digits++, least = most) {
        most *= 10;
        rules->safe_lengths |= (unsigned)(least >= rules->lowest && most <= rules->highest)
                               << digits;
        rules->safe_lengths |= (unsigned)(-most >= rules->lowest && -least <= rules->highest)
                               << (16 + digits);
    }
}

/* False for a number that is long or has an exponent. */
static bool to_millionths(aw_str text, int64_t *value)
{
    const char *end = aw_str_end(text);
    const char *start = text.data + (text.data[0] == '-');
    const char *at = start;
    int64_t size = 0;

    for (; at < end && aw_is_digit(*at) && at - start < AW_WHOLE_DIGITS; at++)
        size = size * 10 + (*at - '0');
    size *= ONE;
    if (at < end && *at == '.')
        for (int64_t unit = ONE / 10; ++at < end && unit && aw_is_digit(*at); unit /= 10)
            size += unit * (*at - '0');
    *value = start == text.data ? size : -size;
    return at == end;
}

static bool obeys(const aw_number_rule *rule, const aw_decimal *number)
{
    if (rule->keyword == AW_KW_MULTIPLE_OF)
        return aw_decimal_is_multiple(number, &rule->operand);
    int order = aw_decimal_compare(number, &rule->operand);
    if (order == 0)
        return rule->keyword == AW_KW_MINIMUM || rule->keyword == AW_KW_MAXIMUM;
    return (order > 0) ==
           (rule->keyword == AW_KW_MINIMUM || rule->keyword == AW_KW_EXCLUSIVE_MINIMUM);
}

unsigned aw_broken_number_rules(const aw_number_rules *rules, aw_str text)
{
    unsigned broken = 0;
    int64_t value;

    if (to_millionths(text, &value) && value >= rules->lowest && value <= rules->highest &&
        (rules->step == 1 || (rules->step && value % rules->step == 0)))
        return 0;
    aw_decimal number = aw_decimal_from(text);
    for (size_t i = 0; i < rules->count; i++)
        broken |= (unsigned)!obeys(&rules->rules[i], &number) << i;
    return broken;
}

const aw_constant *aw_find_number(aw_heap *heap, aw_buf *scratch, const aw_constants *constants,
                                  aw_str text)
{
    const aw_constant *first = constants->sorted + constants->start[AW_TOKEN_NUMBER];

    /* A const is mostly written just as the schema has it. */
    if (constants->kinds & AW_NUMBERS && aw_padded_equal(aw_value_text(first->source), text))
        return first;
    scratch->len = 0;
    aw_canon_number(heap, scratch, text);
    return heap->failure ? NULL
                         : aw_constants_find(constants, AW_TOKEN_NUMBER, aw_buf_view(scratch));
}

size_t aw_count_characters(aw_str text)
{
    size_t count = text.len;

    for (size_t at = 0; at < text.len; at += AW_VEC_SIZE) {
        unsigned tails = aw_vec_mask(aw_vec_within(aw_vec_load(text.data + at), 0x80, 0xBF));
        if (text.len - at < AW_VEC_SIZE)
            tails &= (1U << (text.len - at)) - 1;
        for (; tails; tails &= tails - 1)
            count--;
    }
    return count;
}
