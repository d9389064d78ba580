/* AG-UI's protobuf encoding. A frame is a length of four bytes and one Event message.
 *
 * It is a framing: a message is read into the JSON of the same event, and written from that. Both
 * ways follow the tables of proto_schema.c. */
#ifndef AW_DIALECT_AG_UI_PROTO_H
#define AW_DIALECT_AG_UI_PROTO_H

#include "frame/framing.h"

enum { PB_HEADER = 4 };

typedef enum pb_wire {
    PB_VARINT,
    PB_FIXED64,
    PB_BYTES,
    PB_GROUP_START,
    PB_GROUP_END,
    PB_FIXED32,
} pb_wire;

/* The fields of google.protobuf.Value. A Struct and a list have their entries in field 1. */
enum { PB_NULL = 1, PB_NUMBER, PB_TEXT, PB_TRUTH, PB_OBJECT, PB_ARRAY };
enum { PB_ENTRY = 1, PB_ENTRY_KEY = 1, PB_ENTRY_VALUE = 2 };

typedef enum pb_kind {
    PB_STRING,
    PB_DELTA, /* A string that goes on in the next event. */
    PB_INTEGER,
    PB_BOOL,
    PB_OPERATION, /* An enum: see aw_pb_operations. */
    PB_VALUE,
    PB_STRUCT,
    PB_MESSAGE,
    PB_ONE_OF, /* A message with one message set, whose key is the object's "type". */
    PB_BASE,   /* A message whose members JSON has in the event itself. */
    PB_OUTCOME /* The other way round: fields of the event that JSON has in an object. */
} pb_kind;

enum {
    PB_ALWAYS = 1 << 0, /* Empty or zero, it is not on the wire, but it is in the JSON. */
    PB_REPEATED = 1 << 1,
    PB_OTHER_FORM = 1 << 2, /* It has the key of the field before it, for another JSON type. */
    PB_OF_PARTS = 1 << 3,   /* Content that is an empty list, if its role allows parts. */
};

/* A message is a list of these, which ends in one with no key. */
typedef struct pb_field {
    aw_str key;
    uint8_t number;
    uint8_t kind;
    uint8_t flags;
    const struct pb_field *fields;
} pb_field;

/* Of any message but a PB_ONE_OF, no field has a higher number. */
enum { PB_LAST_FIELD = 13 };

/* The Event message, a PB_ONE_OF. In each, a field's number is its place, from 1. */
extern const pb_field aw_pb_events[];

/* NULL ends it. */
extern const char *const aw_pb_operations[];

/* Field 1 of an event's base repeats its type, by another numbering. */
enum { PB_BASE_TYPE = 1 };
unsigned aw_pb_base_type(const pb_field *event);

/* The methods of the framing. */
aw_sniffed aw_pb_sniff(aw_str start);
aw_framed aw_pb_split(aw_framer *framer, aw_frame *frame);
aw_span aw_pb_wrap(aw_heap *heap, aw_buf *out, const aw_record *record);
aw_fit aw_pb_fit(aw_heap *heap, aw_buf *out, const aw_record *record, aw_fitter *fitter);

#endif
