#include "json/grammar.h"

enum { LARGEST_KEPT_TAPE = 64 * 1024 };

static AW_NOINLINE aw_scan tokenize_whole(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, false);
}

static AW_NOINLINE aw_scan tokenize_pieces(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, true);
}

aw_scan aw_tokenize(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return aw_has_avx2() ? aw_tokenize_avx2(tokenizer, text, last)
                         : tokenize_whole(tokenizer, text, last);
}

aw_scan aw_tokenize_pieces(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return aw_has_avx2() ? aw_tokenize_pieces_avx2(tokenizer, text, last)
                         : tokenize_pieces(tokenizer, text, last);
}

bool aw_tokenize_all(aw_tokenizer *tokenizer, aw_str text)
{
    if (aw_tokenize(tokenizer, text, true) != AW_SCAN_DONE)
        return false;
    while (tokenizer->position < text.len && aw_is_space(text.data[tokenizer->position]))
        tokenizer->position++;
    if (tokenizer->position < text.len)
        tokenizer->fault = AW_FAULT_TRAILING;
    return !tokenizer->fault;
}

void aw_tokenizer_init(aw_tokenizer *tokenizer, aw_heap *heap, size_t max_depth)
{
    *tokenizer =
        (aw_tokenizer){.heap = heap, .max_depth = max_depth, .piece_capacity = PIECE_CAPACITY};
}

void aw_tokenizer_free(aw_tokenizer *tokenizer)
{
    size_t piece_capacity = tokenizer->piece_capacity;

    aw_free(tokenizer->heap, tokenizer->tokens);
    aw_free(tokenizer->heap, tokenizer->levels);
    aw_arena_free(tokenizer->heap, &tokenizer->key_tree.arena);
    aw_keys_free(tokenizer->heap, &tokenizer->keys);
    aw_buf_free(tokenizer->heap, &tokenizer->decoded_key);
    aw_tokenizer_init(tokenizer, tokenizer->heap, tokenizer->max_depth);
    tokenizer->piece_capacity = piece_capacity;
}

void aw_tokenizer_trim(aw_tokenizer *tokenizer)
{
    aw_free(tokenizer->heap, tokenizer->tokens);
    tokenizer->tokens = NULL;
    tokenizer->count = tokenizer->capacity = 0;
}

void aw_tokenizer_reset(aw_tokenizer *tokenizer)
{
    if (AW_UNLIKELY(tokenizer->capacity > LARGEST_KEPT_TAPE || tokenizer->keys.large.count))
        aw_tokenizer_free(tokenizer);
    if (AW_UNLIKELY(aw_key_tree_is_full(&tokenizer->key_tree)))
        aw_key_tree_make_room(tokenizer->heap, &tokenizer->key_tree);
    tokenizer->last_key = NULL;
    tokenizer->count = 0;
    tokenizer->position = 0;
    tokenizer->seen_flags = 0;
    tokenizer->fault = AW_FAULT_NONE;
    tokenizer->depth = 0;
    tokenizer->keys.count = 0;
    tokenizer->state = AW_AT_VALUE;
    tokenizer->scalar_start = 0;
}

void aw_tokenizer_rebase(aw_tokenizer *tokenizer, const char *text, uintptr_t old_address)
{
    if ((uintptr_t)text == old_address)
        return;
    for (size_t i = 0; i < tokenizer->count; i++)
        tokenizer->tokens[i].text = text + ((uintptr_t)tokenizer->tokens[i].text - old_address);
}

void aw_tokenizer_skip_string_text(aw_tokenizer *tokenizer, size_t len, unsigned flags)
{
    if (tokenizer->state != AW_AT_STRING_TEXT || tokenizer->scalar_start != tokenizer->position)
        return;
    tokenizer->position += len;
    tokenizer->scalar_flags |= flags;
}

bool aw_tokenizer_is_in_object(const aw_tokenizer *tokenizer)
{
    return tokenizer->depth && tokenizer->levels[tokenizer->depth].closer == '}';
}

size_t aw_tokenizer_forget_read(aw_tokenizer *tokenizer)
{
    bool unfinished = tokenizer->state == AW_AT_KEY_TEXT || tokenizer->state == AW_AT_NUMBER_TEXT;
    size_t read = unfinished ? tokenizer->scalar_start : tokenizer->position;

    tokenizer->position -= read;
    tokenizer->scalar_start = 0;
    return read;
}
