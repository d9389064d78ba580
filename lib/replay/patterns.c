#include "replay/patterns.h"

#include "base/error.h"
#include "base/utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static void *allocate(size_t size, void *heap)
{
    return aw_realloc(heap, NULL, size);
}

static void release(void *block, void *heap)
{
    aw_free(heap, block);
}

aw_status aw_patterns_add(aw_heap *heap, aw_patterns *patterns, aw_str source, aw_error *error)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, heap);
    pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
    pcre2_code *code = NULL;
    PCRE2_UCHAR cause[256];
    size_t offset = 0;
    int fault = 0;

    if (context && AW_RESERVE(heap, patterns->items, patterns->capacity, patterns->count + 1))
        code = pcre2_compile((PCRE2_SPTR)(source.len ? source.data : ""), source.len,
                             PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &fault, &offset, context);
    pcre2_compile_context_free(context);
    pcre2_general_context_free(memory);
    if (code) {
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE | PCRE2_JIT_PARTIAL_HARD);
        patterns->items[patterns->count++] = (aw_pattern){code, false};
    }
    if (heap->failure)
        return aw_fail_with(error, heap->failure);
    if (code)
        return AW_OK;
    pcre2_get_error_message(fault, cause, sizeof cause);
    return aw_fail(error, AW_ERR_INVALID, "%s, at byte %zu", (const char *)cause, offset + 1);
}

void aw_patterns_borrow(aw_heap *heap, aw_patterns *patterns, const aw_patterns *other)
{
    if (AW_RESERVE(heap, patterns->items, patterns->capacity, patterns->count + other->count))
        for (size_t i = 0; i < other->count; i++)
            patterns->items[patterns->count++] = (aw_pattern){other->items[i].code, true};
}

void aw_patterns_free(aw_heap *heap, aw_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (!patterns->items[i].is_borrowed)
            pcre2_code_free(patterns->items[i].code);
    aw_free(heap, patterns->items);
}

static bool prepare(aw_search *search)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, search->heap);

    search->data = memory ? pcre2_match_data_create(1, memory) : NULL;
    pcre2_general_context_free(memory);
    return search->data;
}

/* With PCRE2_MATCH_INVALID_UTF instead, PCRE2 10.42 lets \S, \W and \D match only ASCII. */
void aw_search_in(aw_search *search, aw_str text)
{
    size_t at = aw_utf8_valid_prefix(text);

    search->text = text;
    if (at == text.len || !aw_buf_set(search->heap, &search->mended, text))
        return;
    search->text = aw_buf_view(&search->mended);
    while (at < text.len) {
        search->mended.data[at++] = '?';
        at += aw_utf8_valid_prefix(aw_str_skip(search->text, at));
    }
}

aw_found aw_search_from(aw_search *search, const aw_pattern *pattern, size_t from, unsigned flags)
{
    uint32_t options = PCRE2_NOTEMPTY | PCRE2_NO_UTF_CHECK |
                       (flags & AW_TEXT_GOES_ON ? PCRE2_PARTIAL_HARD : 0) |
                       (flags & AW_TEXT_BEGAN_EARLIER ? PCRE2_NOTBOL : 0);
    aw_str text = search->text;
    PCRE2_SPTR subject = (PCRE2_SPTR)text.data;

    while (from < text.len && aw_utf8_continues(text.data[from]))
        from++;
    if (from >= text.len || search->heap->failure || (!search->data && !prepare(search)))
        return AW_NOT_FOUND;
    int result = pcre2_match(pattern->code, subject, text.len, from, options, search->data, NULL);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(pattern->code, subject, text.len, from, options | PCRE2_NO_JIT,
                             search->data, NULL);
    if (result < 0 && result != PCRE2_ERROR_PARTIAL) {
        if (result != PCRE2_ERROR_NOMATCH && !search->heap->failure)
            search->heap->failure = AW_ERR_LIMIT;
        return AW_NOT_FOUND;
    }
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(search->data);
    search->start = bounds[0];
    search->end = bounds[1];
    return result < 0 ? AW_FOUND_START : AW_FOUND;
}

void aw_search_free(aw_search *search)
{
    pcre2_match_data_free(search->data);
    aw_buf_free(search->heap, &search->mended);
}
