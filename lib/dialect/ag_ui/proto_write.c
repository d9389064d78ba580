/* Makes the protobuf message of an event from its JSON. */
#include "dialect/ag_ui/proto.h"

#include "json/spell.h"
#include "json/tape.h"

typedef struct {
    aw_heap *heap;
    aw_buf *out;
    aw_fitter *fitter;
    bool stands_alone; /* No later record can finish a surrogate pair. */
    aw_token *event;
    unsigned base_type;
    bool is_partial;
} writing;

/* The wire */

static size_t spell_varint(char *out, uint64_t value)
{
    size_t len = 0;

    for (; value > 0x7F; value >>= 7)
        out[len++] = (char)(value | 0x80);
    out[len] = (char)value;
    return len + 1;
}

static void put_head(writing *w, unsigned number, pb_wire wire, uint64_t integer)
{
    char head[20];
    size_t len = spell_varint(head, number << 3 | wire);

    if (wire != PB_FIXED64)
        len += spell_varint(head + len, integer);
    aw_buf_append(w->heap, w->out, (aw_str){head, len});
}

/* Starts a field whose length is not known yet, and returns where its bytes start. */
static size_t open_field(writing *w, unsigned number)
{
    put_head(w, number, PB_BYTES, 0);
    return w->out->len;
}

static void close_field(writing *w, size_t start)
{
    char spelt[10];
    size_t len = w->out->len - start;
    size_t extra = spell_varint(spelt, len) - 1;

    if (w->heap->failure || !aw_buf_reserve(w->heap, w->out, extra))
        return;
    char *bytes = w->out->data + start;
    if (extra)
        memmove(bytes + extra, bytes, len);
    memcpy(bytes - 1, spelt, extra + 1);
    w->out->len += extra;
}

/* Strings */

/* What a delta adds to. A chunk with no id goes on with the one before it. */
static aw_str owner_of_delta(writing *w)
{
    aw_token *id = aw_tape_get(w->event, "toolCallId");

    id = id ? id : aw_tape_get(w->event, "messageId");
    if (id)
        aw_buf_set(w->heap, &w->fitter->last_owner, aw_tape_json(id));
    return aw_buf_view(&w->fitter->last_owner);
}

/* UTF-8 has no half of a surrogate pair, so one that ends a delta waits for the next. */
static size_t decode_delta(writing *w, aw_str raw, char *out)
{
    aw_map *held = &w->fitter->held;
    aw_str owner = owner_of_delta(w);
    aw_map_value *half = aw_map_find(w->heap, held, owner);
    aw_unescaper state = {.high = half ? (uint16_t)half->number : 0};
    size_t len = aw_unescape(&state, raw, out);

    if (state.high && (half = aw_map_put(w->heap, held, owner)))
        half->number = state.high;
    else if (half)
        aw_map_remove(w->heap, held, owner);
    return len;
}

/* Any other value is given as its JSON text, which is how the reader takes it too. */
static void put_string(writing *w, unsigned number, aw_token *value, bool is_delta)
{
    size_t start = open_field(w, number);

    if (value->kind != AW_TOKEN_STRING && value->kind != AW_TOKEN_KEY) {
        aw_buf_append(w->heap, w->out, aw_tape_json(value));
    } else if (aw_buf_reserve(w->heap, w->out, value->len + (size_t)AW_UNESCAPE_SLACK)) {
        char *out = w->out->data + w->out->len;
        w->out->len += is_delta && !w->stands_alone ? decode_delta(w, aw_token_raw(value), out)
                                                    : aw_string_decode(aw_token_raw(value), out);
    }
    close_field(w, start);
}

/* Values */

static void put_double(writing *w, aw_token *token)
{
    char bytes[sizeof(double)];
    double number = 0;
    int64_t integer;
    uint64_t bits;

    if (!aw_number_to_double(token->text, &number)) {
        w->is_partial = true;
        put_head(w, PB_NULL, PB_VARINT, 0);
        return;
    }
    /* A fraction is as good as it was to any reader of JSON, but an id may not be. */
    if (!(token->flags & AW_TOKEN_FRACTION))
        w->is_partial |=
            !aw_tape_int(token, &integer) || number >= 0x1p63 || (int64_t)number != integer;
    memcpy(&bits, &number, sizeof bits);
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(bits >> 8 * i);
    put_head(w, PB_NUMBER, PB_FIXED64, 0);
    aw_buf_append(w->heap, w->out, (aw_str){bytes, sizeof bytes});
}

static void put_value(writing *w, unsigned number, aw_token *value);

static void put_entries(writing *w, unsigned number, aw_token *container)
{
    size_t start = open_field(w, number);

    for (aw_token *item = aw_tape_first_item(container); item; item = aw_tape_next_item(item))
        put_value(w, PB_ENTRY, item);
    for (aw_token *key = aw_tape_first_key(container); key; key = aw_tape_next_key(key)) {
        size_t entry = open_field(w, PB_ENTRY);
        if (key->len)
            put_string(w, PB_ENTRY_KEY, key, false);
        put_value(w, PB_ENTRY_VALUE, key + 1);
        close_field(w, entry);
    }
    close_field(w, start);
}

static void put_value(writing *w, unsigned number, aw_token *value)
{
    size_t start = open_field(w, number);

    if (aw_token_opens(value))
        put_entries(w, value->kind == AW_TOKEN_OBJECT ? PB_OBJECT : PB_ARRAY, value);
    else if (value->kind == AW_TOKEN_STRING)
        put_string(w, PB_TEXT, value, false);
    else if (value->kind == AW_TOKEN_NUMBER)
        put_double(w, value);
    else
        put_head(w, value->kind == AW_TOKEN_NULL ? PB_NULL : PB_TRUTH, PB_VARINT,
                 value->kind == AW_TOKEN_TRUE);
    close_field(w, start);
}

/* Messages */

static size_t put_members(writing *w, const pb_field *fields, aw_token *object);

/* `taken` of its members have been seen to. */
static void put_object(writing *w, const pb_field *fields, aw_token *object, size_t taken)
{
    size_t count = 0;

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key))
        count += key[1].kind != AW_TOKEN_NULL;
    taken += put_members(w, fields, object);
    w->is_partial |= taken < count;
}

static const pb_field *arm_of(const pb_field *arms, aw_token *object)
{
    aw_token *type = aw_tape_get_kind(object, "type", AW_TOKEN_STRING);

    for (; type && arms->key.data; arms++)
        if (aw_tape_spells(type, arms->key))
            return arms;
    return NULL;
}

static void put_arm(writing *w, const pb_field *arm, aw_token *object)
{
    size_t start = open_field(w, arm->number);

    put_object(w, arm->fields, object, 1);
    close_field(w, start);
}

static bool put_nested(writing *w, const pb_field *field, aw_token *object)
{
    const pb_field *arm = field->kind == PB_ONE_OF ? arm_of(field->fields, object) : NULL;

    if (object->kind != AW_TOKEN_OBJECT || (field->kind == PB_ONE_OF && !arm))
        return false;
    if (field->kind == PB_STRUCT) {
        put_entries(w, field->number, object);
        return true;
    }
    size_t start = open_field(w, field->number);
    if (arm)
        put_arm(w, arm, object);
    else
        put_object(w, field->fields, object, 0);
    close_field(w, start);
    return true;
}

/* One that is not known must not be left out, which would make it "add". */
static void put_operation(writing *w, unsigned number, aw_token *name)
{
    size_t operation = 0;

    while (aw_pb_operations[operation] && !aw_tape_equals(name, aw_pb_operations[operation]))
        operation++;
    if (operation)
        put_head(w, number, PB_VARINT, operation);
}

/* Returns whether the field could hold it. */
static bool put_item(writing *w, const pb_field *field, aw_token *value)
{
    int64_t integer = value->kind == AW_TOKEN_TRUE;

    switch (field->kind) {
    case PB_STRING:
    case PB_DELTA:
        if (!(field->flags & PB_ALWAYS) || !aw_tape_equals(value, ""))
            put_string(w, field->number, value, field->kind == PB_DELTA);
        return true;
    case PB_INTEGER:
    case PB_BOOL:
        if (field->kind == PB_BOOL ? !integer && value->kind != AW_TOKEN_FALSE
                                   : !aw_tape_int(value, &integer))
            return false;
        put_head(w, field->number, PB_VARINT, (uint64_t)integer);
        return true;
    case PB_VALUE:
        put_value(w, field->number, value);
        return true;
    default:
        return put_nested(w, field, value);
    }
}

static bool put_member(writing *w, const pb_field *field, aw_token *value)
{
    if (field->kind == PB_OUTCOME && value->kind == AW_TOKEN_OBJECT) {
        put_object(w, field->fields, value, 0);
        return true;
    }
    if (field->kind == PB_OUTCOME) /* Drafts of the protocol had the type alone. */
        return put_item(w, field->fields, value);
    if (!(field->flags & PB_REPEATED))
        return put_item(w, field, value);
    for (aw_token *item = aw_tape_first_item(value); item; item = aw_tape_next_item(item))
        if (!put_item(w, field, item))
            w->is_partial = true;
    return value->kind == AW_TOKEN_ARRAY;
}

/* Of the fields that share a key, the one for this value. The first takes what no other does. */
static const pb_field *form_for(const pb_field *first, const aw_token *value)
{
    for (const pb_field *form = first + 1; form->flags & PB_OTHER_FORM; form++)
        if (value->kind == (form->flags & PB_REPEATED ? AW_TOKEN_ARRAY : AW_TOKEN_OBJECT))
            return form;
    return first;
}

static size_t put_base(writing *w, const pb_field *base, aw_token *event)
{
    size_t start = open_field(w, base->number);

    if (w->base_type)
        put_head(w, PB_BASE_TYPE, PB_VARINT, w->base_type);
    size_t taken = put_members(w, base->fields, event);
    close_field(w, start);
    return taken;
}

/* Returns how many members that are not null it took. */
static size_t put_members(writing *w, const pb_field *fields, aw_token *object)
{
    size_t taken = 0;

    for (const pb_field *field = fields; field->key.data; field++) {
        aw_token *value = field->flags & PB_OTHER_FORM ? NULL : aw_tape_find(object, field->key);
        if (field->kind == PB_BASE) {
            taken += put_base(w, field, object);
        } else if (field->kind == PB_OPERATION) {
            put_operation(w, field->number, value);
            taken++;
        } else if (value && value->kind != AW_TOKEN_NULL) {
            taken += put_member(w, form_for(field, value), value);
        } else if (value && field->kind == PB_VALUE) {
            put_value(w, field->number, value);
        }
    }
    return taken;
}

/* Frames */

static aw_token *parse(writing *w, aw_str text)
{
    aw_tokenizer *tokenizer = &w->fitter->tokenizer;

    if (!tokenizer->heap)
        aw_tokenizer_init(tokenizer, w->heap, AW_DEFAULT_MAX_DEPTH);
    aw_tokenizer_reset(tokenizer);
    return aw_buf_set(w->heap, &w->fitter->text, text) &&
                   aw_tokenize_all(tokenizer, aw_buf_view(&w->fitter->text))
               ? tokenizer->tokens
               : NULL;
}

static aw_fit put_frame(writing *w, aw_str text)
{
    enum { UNKNOWN_ARM = 1000 };
    size_t start = w->out->len;

    w->event = parse(w, text);
    const pb_field *arm = arm_of(aw_pb_events, w->event);
    /* An unknown event with a delta for a call may hold its arguments, and so must not vanish. */
    bool is_other = w->event && !arm &&
                    !(aw_tape_get(w->event, "toolCallId") && aw_tape_get(w->event, "delta"));
    if (is_other && !w->stands_alone)
        return AW_FITS_NOWHERE;
    aw_buf_append(w->heap, w->out, AW_STR("\0\0\0\0"));
    if (arm) {
        w->base_type = aw_pb_base_type(arm);
        put_arm(w, arm, w->event);
    } else if (is_other) {
        put_head(w, UNKNOWN_ARM, PB_BYTES, 0);
    } else { /* No field has the number 0. */
        aw_buf_push(w->heap, w->out, '\0');
        aw_buf_append(w->heap, w->out, text);
    }
    if (w->heap->failure)
        w->out->len = start;
    else
        aw_store_length(w->out->data + start, w->out->len - start - PB_HEADER);
    /* What was no JSON has lost nothing by being unreadable. */
    return w->is_partial || (!arm && (w->event || w->fitter->tokenizer.fault == AW_FAULT_DEPTH))
               ? AW_FITS_IN_PART
               : AW_FITS_WHOLE;
}

aw_fit aw_pb_fit(aw_heap *heap, aw_buf *out, const aw_record *record, aw_fitter *fitter)
{
    return put_frame(&(writing){heap, out, .fitter = fitter}, record->text);
}

aw_span aw_pb_wrap(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    aw_fitter fitter = {0};
    size_t start = out->len;

    put_frame(&(writing){heap, out, &fitter, .stands_alone = true}, record->text);
    aw_fitter_free(heap, &fitter);
    start += heap->failure ? 0 : PB_HEADER;
    return (aw_span){start, out->len - start};
}
