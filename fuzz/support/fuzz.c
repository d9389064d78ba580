#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHOWN_BEFORE = 400, SHOWN = 1500, ROUNDS = 5, LONGEST_EXPANSION = 24 * 1024 };

static aw_buf buffers[64];
static size_t buffer_count;

aw_buf *scratch(void)
{
    require(buffer_count < AW_COUNT(buffers));
    return &buffers[buffer_count++];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t dice = size;

    for (size_t i = 0; i < size; i++)
        dice = (dice ^ data[i]) * 0x100000001B3U;
    fuzz_one((aw_str){size ? (const char *)data : "", size}, &dice);
    while (buffer_count)
        aw_buf_free(test_heap(), &buffers[--buffer_count]);
    return 0;
}

void fail_property(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: property failed: %s\n", file, line, property);
    abort();
}

void show_text(const char *label, aw_str text)
{
    fprintf(stderr, "--- %s\n", label);
    fwrite(text.data, 1, text.len < SHOWN ? text.len : SHOWN, stderr);
    fputc('\n', stderr);
}

void require_same(const char *property, aw_str expected, aw_str actual)
{
    if (aw_str_equal(expected, actual))
        return;
    size_t shorter = expected.len < actual.len ? expected.len : actual.len;
    size_t same = aw_common_prefix(expected.data, actual.data, shorter);
    size_t skipped = same > SHOWN_BEFORE ? same - SHOWN_BEFORE : 0;
    show_text("expected", aw_str_skip(expected, skipped));
    show_text("actual", aw_str_skip(actual, skipped));
    fail_property(__FILE__, __LINE__, property);
}

size_t draw_step(uint64_t *dice)
{
    static const size_t bounds[] = {3, 20, 100, 700, 2000};

    return 1 + draw(dice, bounds[draw(dice, AW_COUNT(bounds))]);
}

aw_str take_section(aw_str *rest)
{
    aw_str rule = AW_STR("\n---\n");
    const char *end = memmem(rest->data, rest->len, rule.data, rule.len);
    aw_str section = end ? aw_str_between(rest->data, end) : *rest;

    *rest = aw_str_skip(*rest, section.len + (end ? rule.len : 0));
    return section;
}

static void expand_round(aw_buf *out, aw_str text, unsigned round)
{
    for (size_t i = 0; i < text.len && out->len < LONGEST_EXPANSION; i++) {
        if (text.data[i] == '^')
            aw_buf_printf(test_heap(), out, "%u", 8 + round);
        else if (text.data[i] != '|')
            aw_buf_push(test_heap(), out, text.data[i]);
        for (unsigned line = 0; text.data[i] == '|' && line < 8 + round; line++)
            aw_buf_append(test_heap(), out, AW_STR("a line of caf\xC3\xA9 output, and \\u00e9\\n"));
    }
}

aw_str expand(aw_str input)
{
    aw_buf *out = scratch();

    for (bool repeated = false; input.len; repeated = !repeated) {
        const char *tick = memchr(input.data, '`', input.len);
        aw_str part = tick ? aw_str_between(input.data, tick) : input;
        for (unsigned round = 0; round < (repeated && tick ? ROUNDS : 1); round++)
            expand_round(out, part, round);
        input = aw_str_skip(input, part.len + (tick != NULL));
    }
    return aw_buf_view(out);
}
