/* Empty text stands for one byte of an escape, as in aw_passage_add(). */
#include "replay/layers.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "json/escape.h"

enum { DEEPEST_LEVEL = 4, UNIT_PREFIX = 2 };

aw_text_role aw_role_under(aw_str key)
{
    static const char *const keywords[] = {
        "event",         "kind",  "method", "object",  "op",   "reason", "role",
        "sessionUpdate", "state", "status", "subtype", "type", NULL};
    static const char *const growing[] = {"arguments", "content",      "delta",     "input",
                                          "output",    "partial_json", "reasoning", "text",
                                          "thinking",  "token",        NULL};

    if (aw_str_is(key, "id") || aw_str_ends_with(key, AW_STR("_id")) ||
        aw_str_ends_with(key, AW_STR("Id")) || aw_str_ends_with(key, AW_STR("Ids")))
        return AW_ID;
    if (aw_str_ends_with(key, AW_STR("_reason")) || aw_str_ends_with(key, AW_STR("Reason")))
        return AW_KEYWORD;
    if (aw_str_is(key, "jsonPath"))
        return AW_SYNTAX;
    return aw_is_among(key, keywords)  ? AW_KEYWORD
           : aw_is_among(key, growing) ? AW_GROWING
                                       : AW_PLAIN;
}

void aw_layer_start(aw_layer *layer, aw_text_role role, uint64_t key)
{
    layer->role = layer->passage.role = role;
    layer->passage.key = key;
    layer->passage.is_closed = false;
    layer->state = role > AW_DELTA || layer->level == DEEPEST_LEVEL ? AW_PROSE : AW_UNDECIDED;
    layer->depth = layer->escape_len = 0;
}

/* A surrogate pair's halves may be in two deltas, so each spells two of its four bytes. */
static void add_unit(aw_censor *censor, aw_layer *layer, uint64_t offset)
{
    uint32_t unit = (uint32_t)layer->unit;
    char bytes[4];
    size_t first = 0;
    size_t end = aw_utf8_encode(bytes, unit);

    if (aw_is_half(layer->unit)) {
        layer->high_half = aw_is_high_half(layer->unit) ? layer->unit : layer->high_half;
        aw_utf8_encode(bytes,
                       0x10000 + (((uint32_t)layer->high_half & 0x3FF) << 10) + (unit & 0x3FF));
        first = aw_is_high_half(layer->unit) ? 0 : 2;
        end = first + 2;
    }
    for (; first < end; first++)
        aw_layer_add(censor, layer, (aw_str){bytes + first, 1}, offset);
}

static void go_on_with_escape(aw_censor *censor, aw_layer *layer, char byte, uint64_t offset)
{
    bool is_digit = layer->escape_len >= UNIT_PREFIX;

    if (layer->escape_len && (is_digit ? aw_hex_value(byte) < 0 : byte != 'u')) {
        const char *meant = &aw_short_escapes[(uint8_t)byte];
        layer->escape_len = 0;
        aw_layer_add(censor, layer, (aw_str){*meant && !is_digit ? meant : &byte, 1}, offset);
        return;
    }
    layer->unit = is_digit ? layer->unit * 16 + aw_hex_value(byte) : 0;
    layer->escape_len = (layer->escape_len + 1) % AW_UNIT_ESCAPE;
    if (layer->escape_len)
        aw_layer_add(censor, layer, AW_NO_STR, offset);
    else
        add_unit(censor, layer, offset);
}

/* Returns how many bytes come before the closing quote. */
static size_t add_up_to_quote(aw_censor *censor, aw_layer *layer, aw_str text, uint64_t offset)
{
    size_t at = 0;

    while (at < text.len && (layer->escape_len || text.data[at] != '"')) {
        size_t start = at++;
        if (layer->escape_len || text.data[start] == '\\') {
            go_on_with_escape(censor, layer, text.data[start], offset + start);
            continue;
        }
        while (at < text.len && text.data[at] != '"' && text.data[at] != '\\')
            at++;
        aw_layer_add(censor, layer, (aw_str){text.data + start, at - start}, offset + start);
    }
    return at;
}

void aw_layer_add_escaped(aw_censor *censor, aw_layer *layer, aw_str text, uint64_t offset)
{
    add_up_to_quote(censor, layer, text, offset);
}

static void open_string(aw_censor *censor, aw_layer *layer)
{
    aw_text_role role = layer->expects_key ? AW_KEY : layer->member_role;

    if (!layer->inner && !(layer->inner = aw_alloc(censor->heap, sizeof *layer->inner)))
        return;
    /* Whether it grows, and under which key, is a matter of the string that holds this JSON. */
    if (layer->passage.key && role <= AW_DELTA)
        role = layer->role;
    layer->inner->passage.is_data = layer->passage.is_data;
    layer->inner->level = layer->level + 1;
    aw_layer_start(layer->inner, role, layer->passage.key ? layer->passage.key : layer->member_key);
    layer->state = AW_JSON_STRING;
}

static void close_string(aw_censor *censor, aw_layer *layer)
{
    aw_layer *inner = layer->inner;

    if (layer->expects_key) {
        layer->member_role = aw_role_under(aw_buf_view(&inner->passage.text));
        layer->member_key = aw_hash(0, aw_buf_view(&inner->passage.text));
    } else if (layer->passage.key) {
        inner->passage.is_closed = true;
    }
    aw_layer_search(censor, inner, true);
    layer->state = AW_JSON;
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static void follow_structure(aw_layer *layer, char byte)
{
    if (byte == '{' || byte == '[') {
        layer->objects = layer->objects << 1 | (byte == '{');
        layer->depth++;
    } else if (byte == '}' || byte == ']') {
        layer->objects >>= 1;
        layer->depth--;
    }
    if (is_one_of(byte, "{[,:"))
        layer->expects_key = byte != ':' && layer->objects & 1;
}

/* Takes a byte that is in no string. Returns false if it shows the text to be prose. */
static bool take_bare(aw_censor *censor, aw_layer *layer, const char *byte, uint64_t offset)
{
    aw_passage *passage = &layer->passage;

    /* Prose may start with a bracket too. */
    if (layer->state == AW_UNDECIDED && !(layer->depth && is_one_of(*byte, "\"}]"))) {
        if (!aw_is_space(*byte) && *byte != '{' && *byte != '[')
            return false;
        follow_structure(layer, *byte);
        aw_passage_add(censor, passage, (aw_str){byte, 1}, offset);
        return true;
    }
    layer->state = AW_JSON;
    passage->is_data |= passage->key != 0;
    passage->role = AW_NUMBER;
    if (is_one_of(*byte, "0123456789+-.Etruefalsn")) {
        aw_passage_add(censor, passage, (aw_str){byte, 1}, offset);
        return true;
    }
    if (!aw_is_space(*byte) && !is_one_of(*byte, "{}[],:\""))
        return false;
    if (passage->source_count)
        aw_passage_search(censor, passage, true);
    follow_structure(layer, *byte);
    if (*byte == '"')
        open_string(censor, layer);
    else if (!layer->depth)
        aw_layer_start(layer, layer->role, passage->key);
    return true;
}

void aw_layer_add(aw_censor *censor, aw_layer *layer, aw_str text, uint64_t offset)
{
    if (!text.len && layer->state == AW_JSON_STRING)
        aw_layer_add(censor, layer->inner, text, offset);
    else if (!text.len)
        aw_passage_add(censor, &layer->passage, text, offset);
    for (size_t at = 0; at < text.len && !censor->heap->failure; at++) {
        aw_str rest = aw_str_skip(text, at);
        if (layer->state == AW_JSON_STRING) {
            at += add_up_to_quote(censor, layer->inner, rest, offset + at);
            if (at < text.len)
                close_string(censor, layer);
        } else if (layer->state == AW_PROSE || !take_bare(censor, layer, rest.data, offset + at)) {
            layer->state = AW_PROSE;
            layer->passage.role = layer->role;
            aw_passage_add(censor, &layer->passage, rest, offset + at);
            return;
        }
    }
}

void aw_layer_search(aw_censor *censor, aw_layer *layer, bool is_all)
{
    if (layer->state == AW_JSON_STRING && layer->inner)
        aw_layer_search(censor, layer->inner, is_all);
    else
        aw_passage_search(censor, &layer->passage, is_all);
}

void aw_layer_restate(aw_censor *censor, aw_layer *layer)
{
    aw_layer *each = layer;

    do {
        if (each->passage.role == AW_DELTA)
            each->passage.role = AW_GROWING;
    } while ((each = each->inner));
    aw_layer_search(censor, layer, true);
    aw_layer_start(layer, AW_GROWING, layer->passage.key);
}

uint64_t aw_layer_first_open(const aw_layer *layer)
{
    return layer->state == AW_JSON_STRING ? aw_layer_first_open(layer->inner)
                                          : aw_passage_first_open(&layer->passage);
}

void aw_layer_free(aw_heap *heap, aw_layer *layer)
{
    if (layer->inner)
        aw_layer_free(heap, layer->inner);
    aw_free(heap, layer->inner);
    aw_passage_free(heap, &layer->passage);
}
