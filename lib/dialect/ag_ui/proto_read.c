/* Makes the JSON of an event from its protobuf message. */
#include "dialect/ag_ui/proto.h"

#include "base/utf8.h"
#include "json/spell.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    aw_heap *heap;
    aw_buf *out;
    const char *damage; /* The first. Reading goes on after it, but takes no more fields. */
    size_t depth;
    unsigned base_type; /* Of the event. */
} reading;

/* A field on the wire. */
typedef struct {
    uint64_t number;
    pb_wire wire;
    uint64_t integer; /* Also the length of `bytes`. */
    aw_str bytes;
} wire_field;

/* What a message has under one number. */
typedef struct {
    size_t count;
    aw_str from; /* The rest of the message, from the first. */
    wire_field last;
} occurrence;

static bool refuse(reading *r, const char *damage)
{
    r->damage = r->damage ? r->damage : damage;
    return false;
}

/* The wire */

AW_INLINE bool take_varint(aw_str *rest, uint64_t *value)
{
    *value = 0;
    for (size_t at = 0; at < rest->len && at < 10; at++) {
        *value |= (uint64_t)(rest->data[at] & 0x7F) << 7 * at;
        if (!(rest->data[at] & 0x80)) {
            *rest = aw_str_skip(*rest, at + 1);
            return true;
        }
    }
    return false;
}

/* Up to the bytes, if it has any. */
AW_INLINE bool take_head(aw_str *rest, wire_field *field)
{
    uint64_t tag;

    if (!take_varint(rest, &tag) || tag > UINT32_MAX || !(tag >> 3) || (tag & 7) > PB_FIXED32)
        return false;
    *field = (wire_field){.number = tag >> 3, .wire = (pb_wire)(tag & 7)};
    if (field->wire == PB_VARINT || field->wire == PB_BYTES)
        return take_varint(rest, &field->integer);
    field->integer = field->wire == PB_FIXED64 ? 8 : field->wire == PB_FIXED32 ? 4 : 0;
    return true;
}

/* False at the end, or at damage. Of a group, which no known field is, it gives the end. */
static bool take_field(reading *r, aw_str *rest, wire_field *field)
{
    size_t groups = 0;

    if (!rest->len || r->damage)
        return false;
    do {
        if (!take_head(rest, field) || (field->wire == PB_GROUP_END && !groups--))
            return refuse(r, "it is no protobuf message");
        groups += field->wire == PB_GROUP_START;
        if (field->wire == PB_VARINT)
            continue;
        if (field->integer > rest->len)
            return refuse(r, "a field is longer than its message");
        field->bytes = (aw_str){rest->data, (size_t)field->integer};
        *rest = aw_str_skip(*rest, field->bytes.len);
    } while (groups);
    return true;
}

/* Fills `found` up to the number `last`, and skips the other fields. */
static void gather(reading *r, aw_str message, occurrence *found, size_t last)
{
    wire_field field;

    for (size_t number = 0; number <= last; number++)
        found[number].count = 0;
    for (aw_str from = message; take_field(r, &message, &field); from = message) {
        if (field.number > last)
            continue;
        occurrence *same = &found[field.number];
        if (!same->count++)
            same->from = from;
        same->last = field;
    }
}

/* A known field that was skipped for its type would read as an empty one. */
static bool has_wire(reading *r, const wire_field *field, pb_wire wire)
{
    return field->wire == wire || refuse(r, "a field has the wrong type");
}

/* A message that comes in several parts is those parts joined, in `room`. */
static aw_str merged(reading *r, const occurrence *parts, aw_buf *room)
{
    aw_str rest = parts->from;
    wire_field field;

    if (!parts->count || !has_wire(r, &parts->last, PB_BYTES))
        return AW_STR("");
    if (parts->count == 1)
        return parts->last.bytes;
    while (take_field(r, &rest, &field))
        if (field.number == parts->last.number && has_wire(r, &field, PB_BYTES))
            aw_buf_append(r->heap, room, field.bytes);
    return aw_buf_view(room);
}

/* JSON. Each value is followed by a comma, which the end of its container takes back. */

AW_INLINE void put(reading *r, aw_str text)
{
    aw_buf_append(r->heap, r->out, text);
}

static void put_end(reading *r, aw_str end)
{
    r->out->len -= r->out->len && r->out->data[r->out->len - 1] == ',';
    put(r, end);
}

static void put_key(reading *r, aw_str key)
{
    put(r, AW_STR("\""));
    put(r, key);
    put(r, AW_STR("\":"));
}

/* Invalid UTF-8 stays, so that the reader joins or judges it as in any other framing. */
static void put_string(reading *r, aw_str text)
{
    if (AW_LIKELY(aw_utf8_is_valid(text))) {
        aw_json_append_string(r->heap, r->out, text);
    } else {
        put(r, AW_STR("\""));
        for (const char *at = text.data; at < aw_str_end(text); at++)
            if ((uint8_t)*at < ' ' || *at == '"' || *at == '\\')
                aw_buf_printf(r->heap, r->out, "\\u%04x", (unsigned)*at);
            else
                aw_buf_push(r->heap, r->out, *at);
        put(r, AW_STR("\""));
    }
    put(r, AW_STR(","));
}

static void put_integer(reading *r, int64_t integer)
{
    aw_json_append_int(r->heap, r->out, integer);
    put(r, AW_STR(","));
}

/* The locale may have another decimal point, of any length. */
static void spell_double(char text[40], int digits, double number)
{
    snprintf(text, 40, "%.*g", digits, number);
    char *point = text + strspn(text, "-0123456789");
    if (!*point || *point == 'e')
        return;
    const char *fraction = point + strcspn(point, "0123456789");
    *point = '.';
    memmove(point + 1, fraction, strlen(fraction) + 1);
}

/* In the fewest digits that give it back. What JSON lacks is null, as in JavaScript. */
static void put_double(reading *r, aw_str bytes)
{
    uint64_t bits = 0;
    double number, read = 0;
    char text[40] = "null";

    for (size_t i = 0; i < sizeof bits; i++)
        bits |= (uint64_t)(uint8_t)bytes.data[i] << 8 * i;
    memcpy(&number, &bits, sizeof number);
    if (fabs(number) < 0x1p63 && number == trunc(number)) {
        put_integer(r, (int64_t)number);
        return;
    }
    for (int digits = 15; digits <= 17 && isfinite(number) && read != number; digits++) {
        spell_double(text, digits, number);
        aw_number_to_double(text, &read);
    }
    put(r, aw_str_from(text));
    put(r, AW_STR(","));
}

/* Values */

static void put_value(reading *r, aw_str value);

static void put_entry(reading *r, aw_str entry)
{
    occurrence found[PB_ENTRY_VALUE + 1];
    const occurrence *key = &found[PB_ENTRY_KEY];
    aw_buf room = {0};

    gather(r, entry, found, PB_ENTRY_VALUE);
    put_string(r, key->count && has_wire(r, &key->last, PB_BYTES) ? key->last.bytes : AW_STR(""));
    put_end(r, AW_STR(":"));
    put_value(r, merged(r, &found[PB_ENTRY_VALUE], &room));
    aw_buf_free(r->heap, &room);
}

static void put_entries(reading *r, aw_str entries, bool is_object)
{
    wire_field field;

    if (++r->depth > AW_DEFAULT_MAX_DEPTH)
        refuse(r, "a value in it nests too deep");
    put(r, is_object ? AW_STR("{") : AW_STR("["));
    while (take_field(r, &entries, &field))
        if (field.number == PB_ENTRY && has_wire(r, &field, PB_BYTES))
            (is_object ? put_entry : put_value)(r, field.bytes);
    put_end(r, is_object ? AW_STR("},") : AW_STR("],"));
    r->depth--;
}

/* Of its kinds, the last one that is set stands. */
static void put_value(reading *r, aw_str value)
{
    occurrence set = {.last.number = PB_NULL};
    wire_field field;
    aw_buf room = {0};

    for (aw_str from = value; take_field(r, &value, &field); from = value)
        if (field.number <= PB_ARRAY)
            set = set.count && field.number == set.last.number
                      ? (occurrence){set.count + 1, set.from, field}
                      : (occurrence){1, from, field};
    if (set.last.number == PB_NUMBER && has_wire(r, &set.last, PB_FIXED64))
        put_double(r, set.last.bytes);
    else if (set.last.number == PB_TEXT && has_wire(r, &set.last, PB_BYTES))
        put_string(r, set.last.bytes);
    else if (set.last.number == PB_TRUTH && has_wire(r, &set.last, PB_VARINT))
        put(r, set.last.integer ? AW_STR("true,") : AW_STR("false,"));
    else if (set.last.number >= PB_OBJECT)
        put_entries(r, merged(r, &set, &room), set.last.number == PB_OBJECT);
    else
        put(r, AW_STR("null,"));
    aw_buf_free(r->heap, &room);
}

/* Messages */

static void put_members(reading *r, const pb_field *fields, const occurrence *found);

static void put_fields(reading *r, const pb_field *fields, aw_str message)
{
    occurrence found[PB_LAST_FIELD + 1];

    gather(r, message, found, PB_LAST_FIELD);
    put_members(r, fields, found);
}

static const pb_field *arm_numbered(const pb_field *arms, uint64_t number)
{
    while (arms->key.data && arms->number != number)
        arms++;
    return arms->key.data ? arms : NULL;
}

/* An arm that is not known gives a type that is not, and an empty message an empty object. */
static void put_one_of(reading *r, const pb_field *arms, aw_str message)
{
    const pb_field *arm = NULL;
    occurrence set = {.from = message};
    uint64_t unknown = 0;
    aw_buf room = {0};

    for (wire_field field; take_field(r, &message, &field);) {
        const pb_field *known = arm_numbered(arms, field.number);
        if (known && arm && known != arm)
            refuse(r, "it sets two fields of which only one may be set");
        if (known)
            set = (occurrence){set.count + 1, set.from, field};
        arm = known ? known : arm;
        unknown = field.number;
    }
    put(r, AW_STR("{"));
    if (arm) {
        r->base_type = aw_pb_base_type(arm);
        put(r, AW_STR("\"type\":\""));
        put(r, arm->key);
        put(r, AW_STR("\","));
        put_fields(r, arm->fields, merged(r, &set, &room));
    } else if (unknown) {
        aw_buf_printf(r->heap, r->out, "\"type\":\"field %" PRIu64 "\"", unknown);
    }
    put_end(r, AW_STR("},"));
    aw_buf_free(r->heap, &room);
}

static void put_operation(reading *r, uint64_t number)
{
    const char *const *name = aw_pb_operations;

    for (; *name && number; name++)
        number--;
    put_string(r, *name ? aw_str_from(*name) : AW_STR("unknown"));
}

static void put_item(reading *r, const pb_field *field, uint64_t integer, aw_str bytes)
{
    switch (field->kind) {
    case PB_INTEGER:
        put_integer(r, (int64_t)integer);
        break;
    case PB_BOOL:
        put(r, integer ? AW_STR("true,") : AW_STR("false,"));
        break;
    case PB_OPERATION:
        put_operation(r, integer);
        break;
    case PB_VALUE:
        put_value(r, bytes);
        break;
    case PB_STRUCT:
        put_entries(r, bytes, true);
        break;
    case PB_ONE_OF:
        put_one_of(r, field->fields, bytes);
        break;
    case PB_MESSAGE:
        put(r, AW_STR("{"));
        put_fields(r, field->fields, bytes);
        put_end(r, AW_STR("},"));
        break;
    default:
        put_string(r, bytes);
    }
}

static void put_member(reading *r, const pb_field *field, const occurrence *found)
{
    bool is_integer = field->kind >= PB_INTEGER && field->kind <= PB_OPERATION;
    aw_buf room = {0};
    wire_field item;

    put_key(r, field->key);
    if (field->flags & PB_REPEATED) {
        put(r, AW_STR("["));
        for (aw_str rest = found->count ? found->from : AW_NO_STR; take_field(r, &rest, &item);)
            if (item.number == field->number && has_wire(r, &item, PB_BYTES))
                put_item(r, field, 0, item.bytes);
        put_end(r, AW_STR("],"));
    } else if (field->kind >= PB_VALUE) {
        put_item(r, field, 0, merged(r, found, &room));
        aw_buf_free(r->heap, &room);
    } else if (!found->count) {
        put_item(r, field, 0, AW_STR(""));
    } else if (has_wire(r, &found->last, is_integer ? PB_VARINT : PB_BYTES)) {
        put_item(r, field, found->last.integer, found->last.bytes);
    }
}

static void put_base(reading *r, const pb_field *field, const occurrence *base)
{
    occurrence found[PB_LAST_FIELD + 1];
    const occurrence *type = &found[PB_BASE_TYPE];
    aw_buf room = {0};

    gather(r, merged(r, base, &room), found, PB_LAST_FIELD);
    if (!base->count)
        refuse(r, "its event has no base");
    if (r->base_type !=
        (type->count && has_wire(r, &type->last, PB_VARINT) ? type->last.integer : 0))
        refuse(r, "its event states two different types");
    put_members(r, field->fields, found);
    aw_buf_free(r->heap, &room);
}

static void put_outcome(reading *r, const pb_field *outcome, const occurrence *found)
{
    const pb_field *field = outcome->fields;

    while (field->key.data && !(found[field->number].count && found[field->number].last.integer))
        field++;
    if (!field->key.data)
        return;
    put_key(r, outcome->key);
    put(r, AW_STR("{"));
    put_members(r, outcome->fields, found);
    put_end(r, AW_STR("},"));
}

static bool role_has_parts(const occurrence *found)
{
    const occurrence *role = &found[2];

    return role->count &&
           (aw_str_is(role->last.bytes, "user") || aw_str_is(role->last.bytes, "tool"));
}

static void put_members(reading *r, const pb_field *fields, const occurrence *found)
{
    bool has_key = false;

    for (const pb_field *field = fields; field->key.data; field++) {
        const occurrence *own = &found[field->number];
        has_key = has_key && field->flags & PB_OTHER_FORM;
        if (field->kind == PB_BASE) {
            put_base(r, field, own);
        } else if (field->kind == PB_OUTCOME) {
            put_outcome(r, field, found);
        } else if (has_key) {
            if (own->count)
                refuse(r, "it has content in two forms");
        } else if (own->count || field->flags & PB_ALWAYS ||
                   (field->flags & PB_OF_PARTS && role_has_parts(found))) {
            put_member(r, field, own);
            has_key = true;
        }
    }
}

/* Frames */

static const char *unwrap(aw_framer *framer, aw_str bytes, aw_record *record)
{
    reading r = {framer->input.heap, .out = &framer->joined};

    put_one_of(&r, aw_pb_events, aw_str_skip(bytes, PB_HEADER));
    put_end(&r, AW_STR(""));
    record->text = aw_buf_view(r.out);
    return r.damage;
}

aw_framed aw_pb_split(aw_framer *framer, aw_frame *frame)
{
    aw_str window = framer->input.window;

    if (window.len < PB_HEADER)
        return aw_framer_await_rest(framer, frame);
    return aw_framer_take_binary(framer, frame, PB_HEADER + (uint64_t)aw_load_length(window.data),
                                 unwrap);
}

/* An event that fills the first frame; or, should that length be wrong, one with a base. */
aw_sniffed aw_pb_sniff(aw_str start)
{
    enum { LONGEST_HEAD = 2 + 5, BASE_TAG = 1 << 3 | PB_BYTES };
    wire_field arm;

    if (start.len && !aw_may_start_length(start.data[0]))
        return AW_SNIFFED_NO;
    if (start.len <= PB_HEADER)
        return AW_SNIFFED_TOO_LITTLE;
    aw_str head = {start.data + PB_HEADER, aw_least(start.len - PB_HEADER, LONGEST_HEAD + 1)};
    aw_str rest = head;
    if (!take_head(&rest, &arm) || !rest.len)
        return head.len > LONGEST_HEAD ? AW_SNIFFED_NO : AW_SNIFFED_TOO_LITTLE;
    bool fills = head.len - rest.len + arm.integer == aw_load_length(start.data);
    return arm.wire == PB_BYTES &&
                   (fills || (arm_numbered(aw_pb_events, arm.number) && *rest.data == BASE_TAG))
               ? AW_SNIFFED_YES
               : AW_SNIFFED_NO;
}
