/* The tokenizer's loop. It is compiled twice: in tokenizer.c for any processor, and in
 * tokenizer_avx2.c. */
#ifndef AW_JSON_GRAMMAR_H
#define AW_JSON_GRAMMAR_H

#include "json/string.h"
#include "json/tokenizer.h"

aw_scan aw_tokenize_avx2(aw_tokenizer *tokenizer, aw_str text, bool last);
aw_scan aw_tokenize_pieces_avx2(aw_tokenizer *tokenizer, aw_str text, bool last);

/* Small enough that a run of pieces stays in the nearest cache. */
enum { PIECE_CAPACITY = 256 };

/* An open container. */
typedef struct aw_nesting {
    uint32_t first_key; /* On the stack of keys. */
    uint32_t start;     /* Its token. */
    uint32_t classes;   /* Of its keys, up to the last that was not foreseen. */
    char closer;
    aw_known_key *outer_key;   /* The last key of the container around it. */
    aw_known_key **first_keys; /* Those foreseen for it, or for the objects among its items. */
} level;

/* What run() keeps in registers. Everything that takes one is inlined. */
typedef struct {
    aw_tokenizer *owner;
    const char *text;
    const char *at;
    const char *end;
    aw_token *out;
    aw_token *out_end;
    level *top;        /* Outside every container, a level with no closer. */
    size_t old_depth;  /* The containers that started in an earlier run of pieces. */
    level *deepest;    /* That there is room for, and that is allowed. */
    aw_known_key *key; /* The last one of the innermost container: in an array, the unknown one. */
    bool last;
    bool pieces;
} cursor;

AW_INLINE aw_scan stop(cursor *c, aw_tokenizer_state state, aw_scan result)
{
    c->owner->state = state;
    c->owner->last_key = c->key == &c->owner->key_tree.unknown ? NULL : c->key;
    c->owner->position = (size_t)(c->at - c->text);
    c->owner->count = (size_t)(c->out - c->owner->tokens);
    c->owner->depth = (size_t)(c->top - c->owner->levels);
    return result;
}

AW_INLINE aw_scan fail(cursor *c, aw_json_fault fault)
{
    c->owner->fault = fault;
    return stop(c, AW_AT_FAILED, AW_SCAN_ERROR);
}

/* The text has run out. */
AW_INLINE aw_scan starve(cursor *c, aw_tokenizer_state state)
{
    if (!c->last)
        return stop(c, state, AW_SCAN_MORE);
    c->at = c->end;
    return fail(c, AW_FAULT_CUT);
}

/* Whether anything follows the white space. */
AW_INLINE bool skip_space(cursor *c)
{
    for (; AW_LIKELY(c->at < c->end); c->at++) {
        if (AW_LIKELY((unsigned char)*c->at > ' '))
            return true;
        if (*c->at == ' ')
            continue;
        if (!aw_is_space(*c->at))
            return true;
        c->owner->seen_flags |= AW_TOKEN_LINES;
    }
    return false;
}

/* Whether there is room for a key and a value. */
AW_INLINE bool make_room(cursor *c)
{
    aw_tokenizer *owner = c->owner;

    if (AW_LIKELY(c->out < c->out_end))
        return true;
    size_t count = (size_t)(c->out - owner->tokens);
    if ((c->pieces && count >= owner->piece_capacity) ||
        !AW_RESERVE(owner->heap, owner->tokens, owner->capacity, count + 4))
        return false;
    c->out = owner->tokens + count;
    c->out_end = owner->tokens + owner->capacity - 2;
    return true;
}

AW_INLINE aw_scan no_room(cursor *c, aw_tokenizer_state state)
{
    return c->owner->heap->failure ? fail(c, AW_FAULT_MEMORY) : stop(c, state, AW_SCAN_FULL);
}

AW_INLINE void emit(cursor *c, aw_token_kind kind, const char *text, size_t len, unsigned flags)
{
    *c->out++ = (aw_token){text, (uint32_t)len, (uint16_t)flags, (uint8_t)kind, false};
}

AW_INLINE void emit_string(cursor *c, aw_token_kind kind, const char *text, unsigned flags)
{
    emit(c, kind, text, (size_t)(c->at - text), flags);
    if (AW_UNLIKELY(flags))
        c->owner->seen_flags |= flags;
}

/* Takes a key with its comma and colon, if they are those of `first` or of another in its place. */
AW_INLINE bool take_foreseen_key(cursor *c, aw_known_key *first)
{
    aw_known_key *known = aw_known_key_at(first, c->at);

    if (AW_UNLIKELY(!known || known->len > c->end - c->at))
        return false;
    emit(c, AW_TOKEN_KEY, c->at + known->key_start, known->key_len, 0);
    c->at += known->len;
    c->key = known;
    return true;
}

/* A key that was not foreseen, and what the tree needs to learn it. */
typedef struct {
    const char *gap;      /* Where the text before it starts. */
    aw_known_key **place; /* NULL if the key before it is not known, or came in an earlier call. */
} surprise;

/* Checks such a key for a repeat. Returns it as a known key, or the one for those that are not. */
static AW_NOINLINE aw_known_key *check_key(aw_tokenizer *owner, level *object, aw_token *key,
                                           aw_known_key *previous, surprise met, const char *end)
{
    size_t first = object->first_key;
    aw_heap *heap = owner->heap;
    uint64_t hash = aw_hash_padded(heap->seed, aw_string_view(heap, &owner->decoded_key, key));
    const char *colon = key->text + key->len + 1;
    aw_known_key *known = NULL;
    uint32_t own_class = aw_key_class(aw_token_raw(key));
    bool is_plain = met.place && !key->flags && colon < end && *colon == ':';
    /* After known keys of other classes it is no repeat, and the stack can wait. */
    bool is_surely_new = is_plain && !(previous->classes & own_class);

    if (is_surely_new && (known = aw_key_tree_add(heap, &owner->key_tree, met.place, previous,
                                                  met.gap, aw_token_raw(key), hash)))
        return known;
    aw_keys_catch_up(heap, &owner->keys, first, previous);
    if (aw_keys_add(heap, &owner->keys, first, hash)) {
        key->flags |= AW_TOKEN_REPEATED;
        owner->seen_flags |= AW_TOKEN_REPEATED;
    } else if (is_plain && !is_surely_new) {
        known = aw_key_tree_add(heap, &owner->key_tree, met.place, previous, met.gap,
                                aw_token_raw(key), hash);
    }
    object->classes |= key->flags & (AW_TOKEN_ESCAPED | AW_TOKEN_REPEATED)
                           ? UINT32_MAX
                           : previous->classes | own_class;
    return known ? known : &owner->key_tree.unknown;
}

/* Remembers an unfinished scalar. Its first piece goes out even if it is empty, and even before an
 * error, so that what a consumer learns does not depend on where the text was cut. */
AW_INLINE void hold(cursor *c, aw_token_kind kind, const char *start, unsigned flags)
{
    if (c->pieces && kind != AW_TOKEN_KEY) {
        bool has_text = kind == AW_TOKEN_STRING && c->at > start;
        if (has_text)
            emit_string(c, kind, start, flags | AW_TOKEN_MORE);
        else if (!(flags & AW_TOKEN_CONTINUED))
            emit(c, kind, start, 0, AW_TOKEN_MORE);
        start = has_text ? c->at : start;
        flags = AW_TOKEN_CONTINUED;
    }
    c->owner->scalar_start = (size_t)(start - c->text);
    c->owner->scalar_flags = flags;
}

AW_INLINE aw_scan stop_in_string(cursor *c, aw_string_stop why, aw_tokenizer_state state)
{
    if (why == AW_STRING_CUT)
        return starve(c, state);
    return fail(c, why == AW_STRING_CONTROL ? AW_FAULT_CONTROL : AW_FAULT_ESCAPE);
}

AW_INLINE level *deepest_level(const aw_tokenizer *owner)
{
    return owner->levels + aw_least(owner->max_depth, owner->level_capacity - 1);
}

AW_INLINE bool open_container(cursor *c, aw_token_kind kind, char closer)
{
    aw_tokenizer *owner = c->owner;
    aw_known_key **first_keys = c->top->closer == '}' ? &c->key->inner : c->top->first_keys;

    if (AW_UNLIKELY(c->top == c->deepest)) {
        size_t depth = (size_t)(c->top - owner->levels);
        if (depth == owner->max_depth ||
            !AW_RESERVE(owner->heap, owner->levels, owner->level_capacity, depth + 2))
            return false;
        c->top = owner->levels + depth;
        c->deepest = deepest_level(owner);
    }
    *++c->top = (level){(uint32_t)owner->keys.count,
                        (uint32_t)(c->out - owner->tokens),
                        0,
                        closer,
                        c->key,
                        first_keys};
    c->key = &owner->key_tree.unknown;
    emit(c, kind, c->at++, 0, 0);
    return true;
}

AW_INLINE void close_container(cursor *c)
{
    aw_tokenizer *owner = c->owner;

    if (c->pieces && AW_UNLIKELY(c->top == owner->levels + c->old_depth)) {
        c->old_depth--;
    } else {
        aw_token *start = owner->tokens + c->top->start;
        start->len = (uint32_t)(c->out - start);
    }
    if (c->top->closer == '}') {
        emit(c, AW_TOKEN_OBJECT_END, c->at++, c->pieces ? 0 : ~(c->top->classes | c->key->classes),
             0);
        aw_keys_close(owner->heap, &owner->keys, c->top->first_key);
    } else {
        emit(c, AW_TOKEN_ARRAY_END, c->at++, 0, 0);
    }
    c->key = c->top->outer_key;
    c->top--;
}

/* Of n, f or t, without a branch. */
AW_INLINE aw_token_kind literal_kind(char first)
{
    return (aw_token_kind)((first == 'f') * AW_TOKEN_FALSE + (first == 't') * AW_TOKEN_TRUE);
}

/* The grammar, as a state machine whose states are labels, so that the processor predicts each
 * transition apart from the others. */
AW_INLINE aw_scan run(cursor *c)
{
    static const char literals[][6] = {"null", "false", "true"};
    aw_tokenizer *owner = c->owner;
    const char *start = c->text + owner->scalar_start;
    unsigned flags = owner->scalar_flags;
    surprise met = {NULL, NULL};
    aw_string_scan scan;

    if (!make_room(c))
        return no_room(c, owner->state);
    switch (owner->state) {
    case AW_AT_VALUE:
        goto value;
    case AW_AT_FIRST_ITEM:
        goto first_item;
    case AW_AT_FIRST_KEY:
        goto first_key;
    case AW_AT_KEY:
        goto key;
    case AW_AT_KEY_TEXT:
        goto key_text;
    case AW_AT_COLON:
        goto colon;
    case AW_AT_STRING_TEXT:
        goto string_text;
    case AW_AT_NUMBER_TEXT:
        goto number_text;
    case AW_AT_LITERAL_TEXT:
        goto literal_text;
    case AW_AT_AFTER_VALUE:
        goto after_value;
    case AW_AT_FAILED:
        return stop(c, AW_AT_FAILED, AW_SCAN_ERROR);
    }

first_key:
    if (!make_room(c))
        return no_room(c, AW_AT_FIRST_KEY);
    if (AW_LIKELY(take_foreseen_key(c, *c->top->first_keys)))
        goto value;
    met = (surprise){c->at, c->top->first_keys};
    if (!skip_space(c))
        return starve(c, AW_AT_FIRST_KEY);
    if (*c->at == '}')
        goto after_value;
    goto key_quote;
key:
    if (!skip_space(c))
        return starve(c, AW_AT_KEY);
key_quote:
    if (AW_UNLIKELY(*c->at != '"'))
        return fail(c, AW_FAULT_KEY);
    start = ++c->at;
    flags = 0;
key_text:
    scan = aw_string_scan_from(c->at, c->end);
    c->at = scan.at;
    if (AW_UNLIKELY(scan.stop != AW_STRING_CLOSED)) {
        hold(c, AW_TOKEN_KEY, start, flags | scan.flags);
        return stop_in_string(c, scan.stop, AW_AT_KEY_TEXT);
    }
    emit_string(c, AW_TOKEN_KEY, start, flags | scan.flags);
    c->key = check_key(owner, c->top, c->out - 1, c->key, met, c->end);
    c->at++;
colon:
    if (!skip_space(c))
        return starve(c, AW_AT_COLON);
    if (AW_UNLIKELY(*c->at != ':'))
        return fail(c, AW_FAULT_COLON);
    c->at++;

value:
    if (!skip_space(c))
        return starve(c, AW_AT_VALUE);
    start = c->at;
    flags = 0;
    if (*start == '"') {
        start = ++c->at;
        goto string_text;
    }
    if (*start >= '-' && *start <= '9') {
        bool fraction = false;
        size_t len = aw_number_scan_count(start, c->end);
        if (!len)
            len = aw_number_scan_short(start, c->end, &fraction);
        if (AW_UNLIKELY(!len)) {
            if (*start == '.' || *start == '/')
                return fail(c, AW_FAULT_VALUE);
            owner->number = AW_NUMBER_START;
            goto number_text;
        }
        emit(c, AW_TOKEN_NUMBER, start, len, fraction ? AW_TOKEN_FRACTION : 0);
        c->at += len;
        goto after_value;
    }
    if (*start == '{') {
        if (open_container(c, AW_TOKEN_OBJECT, '}'))
            goto first_key;
    } else if (*start == '[') {
        if (open_container(c, AW_TOKEN_ARRAY, ']'))
            goto first_item;
    } else if (literals[literal_kind(*start)][0] == *start) {
        goto literal_text;
    } else {
        return fail(c, AW_FAULT_VALUE);
    }
    return fail(c, owner->heap->failure ? AW_FAULT_MEMORY : AW_FAULT_DEPTH);

first_item:
    if (!skip_space(c))
        return starve(c, AW_AT_FIRST_ITEM);
    if (*c->at == ']')
        goto after_value;
    if (!make_room(c))
        return no_room(c, AW_AT_FIRST_ITEM);
    goto value;

literal_text : {
    aw_token_kind kind = literal_kind(*start);
    size_t len = 4U + (kind == AW_TOKEN_FALSE);
    size_t available = (size_t)(c->end - start);
    if (AW_UNLIKELY(available < len || memcmp(start + len - 4, literals[kind] + len - 4, 4) != 0)) {
        hold(c, kind, start, flags);
        if (available < len && !memcmp(start, literals[kind], available))
            return starve(c, AW_AT_LITERAL_TEXT);
        return fail(c, AW_FAULT_VALUE);
    }
    emit(c, kind, start, len, flags);
    c->at += len;
    goto after_value;
}

number_text:
    c->at = aw_number_scan(c->at, c->end, &owner->number);
    if (owner->number < AW_NUMBER_ZERO || (c->at == c->end && (!c->last || c->top->closer))) {
        hold(c, AW_TOKEN_NUMBER, start, flags);
        return c->at == c->end ? starve(c, AW_AT_NUMBER_TEXT) : fail(c, AW_FAULT_NUMBER);
    }
    flags |= owner->number >= AW_NUMBER_FRACTION ? AW_TOKEN_FRACTION : 0;
    emit(c, AW_TOKEN_NUMBER, start, (size_t)(c->at - start), flags);
    goto after_value;

string_text:
    scan = aw_string_scan_from(c->at, c->end);
    c->at = scan.at;
    if (AW_UNLIKELY(scan.stop != AW_STRING_CLOSED)) {
        hold(c, AW_TOKEN_STRING, start, flags | scan.flags);
        return stop_in_string(c, scan.stop, AW_AT_STRING_TEXT);
    }
    emit_string(c, AW_TOKEN_STRING, start, flags | scan.flags);
    c->at++;

after_value:
    if (AW_UNLIKELY(c->out >= c->out_end) && c->top->closer && !make_room(c))
        return no_room(c, AW_AT_AFTER_VALUE);
    if (AW_LIKELY(take_foreseen_key(c, c->key->next)))
        goto value;
    if (AW_UNLIKELY(!c->top->closer))
        return owner->heap->failure ? fail(c, AW_FAULT_MEMORY)
                                    : stop(c, AW_AT_AFTER_VALUE, AW_SCAN_DONE);
    start = c->at;
    if (!skip_space(c))
        return starve(c, AW_AT_AFTER_VALUE);
    if (*c->at == ',') {
        c->at++;
        if (c->top->closer != '}')
            goto value;
        met = (surprise){start, c->key->rank ? &c->key->next : NULL};
        goto key;
    }
    if (AW_UNLIKELY(*c->at != c->top->closer))
        return fail(c, c->top->closer == '}' ? AW_FAULT_AFTER_MEMBER : AW_FAULT_AFTER_ITEM);
    close_container(c);
    goto after_value;
}

static bool allocate(aw_tokenizer *tokenizer, bool pieces)
{
    if (!AW_RESERVE(tokenizer->heap, tokenizer->tokens, tokenizer->capacity, pieces ? 16 : 64) ||
        !AW_RESERVE(tokenizer->heap, tokenizer->levels, tokenizer->level_capacity, pieces ? 4 : 8))
        return false;
    AW_ASSUME(tokenizer->tokens && tokenizer->levels);
    tokenizer->levels[0] = (level){.first_keys = &tokenizer->key_tree.roots};
    return true;
}

AW_INLINE aw_scan tokenize(aw_tokenizer *tokenizer, aw_str text, bool last, bool pieces)
{
    if (AW_UNLIKELY(!tokenizer->tokens || !tokenizer->levels) && !allocate(tokenizer, pieces)) {
        tokenizer->fault = AW_FAULT_MEMORY;
        return AW_SCAN_ERROR;
    }
    cursor c = {
        .owner = tokenizer,
        .text = text.data,
        .at = text.data + tokenizer->position,
        .end = aw_str_end(text),
        .out = tokenizer->tokens + (pieces ? 0 : tokenizer->count),
        .out_end = tokenizer->tokens + tokenizer->capacity - 2,
        .top = tokenizer->levels + tokenizer->depth,
        .old_depth = tokenizer->depth,
        .deepest = deepest_level(tokenizer),
        .key = tokenizer->last_key ? tokenizer->last_key : &tokenizer->key_tree.unknown,
        .last = last,
        .pieces = pieces,
    };
    return AW_UNLIKELY(text.len > UINT32_MAX) ? fail(&c, AW_FAULT_SIZE) : run(&c);
}

#endif
