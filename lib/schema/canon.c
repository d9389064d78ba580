/* A token is spelt as its kind plus one, then its contents. Members are sorted. */
#include "schema/canon.h"

#include "json/number.h"
#include "json/string.h"

#include <stdlib.h>

/* UTF-8 never has it. */
#define END_OF_TEXT '\xFF'

int aw_compare_bytes(aw_str a, aw_str b)
{
    int order = memcmp(a.data, b.data, a.len < b.len ? a.len : b.len);

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool aw_canon_number(aw_heap *heap, aw_buf *out, aw_str text)
{
    aw_decimal number = aw_decimal_from(text);

    aw_buf_push(heap, out, number.negative ? '-' : '+');
    aw_buf_append(heap, out, number.saturated ? text : number.head);
    aw_buf_append(heap, out, number.tail);
    aw_buf_push(heap, out, END_OF_TEXT);
    aw_buf_append(heap, out, (aw_str){(const char *)&number.exponent, sizeof number.exponent});
    return !number.saturated;
}

static void add_mark(aw_heap *heap, aw_canon *canon, size_t mark)
{
    if (AW_RESERVE(heap, canon->marks, canon->mark_capacity, canon->mark_count + 1))
        canon->marks[canon->mark_count++] = mark;
}

static int compare_members(const void *a, const void *b)
{
    return aw_compare_bytes(*(const aw_str *)a, *(const aw_str *)b);
}

static void sort_members(aw_heap *heap, aw_canon *canon)
{
    size_t first = canon->mark_count;

    while (canon->marks[first - 1])
        first--;
    size_t count = canon->mark_count - first;
    canon->mark_count = first - 1;
    if (count < 2 || !AW_RESERVE(heap, canon->members, canon->member_capacity, count))
        return;

    const size_t *starts = canon->marks + first;
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? starts[i + 1] : canon->text.len;
        canon->members[i] = (aw_str){canon->text.data + starts[i], end - starts[i]};
    }
    qsort(canon->members, count, sizeof *canon->members, compare_members);
    canon->sorted.len = 0;
    for (size_t i = 0; i < count; i++)
        aw_buf_append(heap, &canon->sorted, canon->members[i]);
    canon->text.len = starts[0];
    aw_buf_append(heap, &canon->text, aw_buf_view(&canon->sorted));
}

void aw_canon_add(aw_heap *heap, aw_canon *canon, const aw_token *token)
{
    bool whole = !(token->flags & AW_TOKEN_MORE);

    if (canon->overflowed || heap->failure)
        return;
    if (token->kind == AW_TOKEN_OBJECT || token->kind == AW_TOKEN_KEY)
        add_mark(heap, canon, token->kind == AW_TOKEN_KEY ? canon->text.len : 0);
    else if (token->kind == AW_TOKEN_OBJECT_END)
        sort_members(heap, canon);

    if (!(token->flags & AW_TOKEN_CONTINUED))
        aw_buf_push(heap, &canon->text, (char)(token->kind + 1));
    if (token->kind == AW_TOKEN_STRING || token->kind == AW_TOKEN_KEY) {
        aw_string_append(heap, &canon->text, aw_token_raw(token));
        if (whole)
            aw_buf_push(heap, &canon->text, END_OF_TEXT);
    } else if (token->kind == AW_TOKEN_NUMBER && whole) {
        canon->huge_numbers += !aw_canon_number(heap, &canon->text, aw_token_raw(token));
    }
    canon->overflowed = canon->text.len > canon->limit;
}

void aw_canon_reset(aw_canon *canon)
{
    canon->text.len = 0;
    canon->overflowed = false;
    canon->huge_numbers = 0;
    canon->mark_count = 0;
}

void aw_canon_free(aw_heap *heap, aw_canon *canon)
{
    aw_buf_free(heap, &canon->text);
    aw_buf_free(heap, &canon->sorted);
    aw_free(heap, canon->marks);
    aw_free(heap, canon->members);
    *canon = (aw_canon){.limit = canon->limit};
}
