/* What a protocol must supply to be written. The writer sees to order, ids and what may be sent,
 * so an encoder only spells records. */
#ifndef AW_DIALECT_ENCODER_H
#define AW_DIALECT_ENCODER_H

#include "frame/framing.h"

#include <agentwire/writer.h>

enum { AW_LOSS_KINDS = AW_LOSS_FIELD + 1, AW_MADE_ID_SIZE = 48 };

typedef enum aw_piece_kind {
    AW_PIECE_TEXT,
    AW_PIECE_REASONING,
    AW_PIECE_REFUSAL,
    AW_PIECE_PROMPT, /* A message that is not the assistant's. */
    AW_PIECE_CALL,
    AW_PIECE_RESULT,
} aw_piece_kind;

typedef enum aw_piece_end { AW_END_WHOLE, AW_END_MALFORMED, AW_END_CUT } aw_piece_end;

/* A message, a call or a result. */
typedef struct aw_piece {
    aw_piece_kind kind;
    aw_piece_end end;
    bool is_error;
    bool is_redacted;  /* Reasoning that is nothing but its signature. */
    bool is_free_text; /* A call whose arguments, if they are whole, are one JSON string. */
    int64_t number;    /* Of a call, among those of its response. */
    aw_buf id;
    aw_buf name; /* Of a message, its role. */
    aw_buf tool_namespace;
    aw_buf agent;
    aw_buf signature;
    aw_buf text; /* All of it, when a call or a result closes, and with AW_RESTATES_TEXT. */
    const struct aw_piece *call; /* Of a result. Only its id is sure to be known. */
} aw_piece;

/* The first member of every encoder's state, the rest of which starts as zeros. */
typedef struct aw_encoder {
    aw_heap *heap;
    aw_json *json;
    aw_buf output;
    aw_framing framing;
    aw_fitter fitter;
    bool names_events;
    const char *type; /* Of the record being written. */
    size_t hole;      /* Where in the output the last delta's text belongs. */
    aw_buf thread_id, response_id, model;
    uint64_t made_ids;
    aw_usage usage; /* Not written yet. */
    uint64_t losses[AW_LOSS_KINDS];
} aw_encoder;

enum aw_encoding_trait {
    AW_OVERLAPS = 1 << 0,      /* Pieces may interleave. Ids must then be unique in the stream. */
    AW_ONE_TURN = 1 << 1,      /* What follows a result is another response. */
    AW_OBJECTS_ONLY = 1 << 2,  /* Arguments must be an object. */
    AW_WHOLE_CALLS = 1 << 3,   /* A call is one record, which close() writes. */
    AW_CLOSES_CUT = 1 << 4,    /* A cut call cannot be left open. */
    AW_RESTATES_TEXT = 1 << 5, /* close() needs a message's text. */
    AW_HAS_USER = 1 << 6,
    AW_HAS_ROLES = 1 << 7, /* The system and the developer. */
    AW_HAS_AGENTS = 1 << 8,
    AW_HAS_REFUSALS = 1 << 9,
    AW_HAS_RESULTS = 1 << 10,
    AW_HAS_NAMESPACES = 1 << 11,
    AW_HAS_FREE_TEXT = 1 << 12,
    AW_SIGNS_REASONING = 1 << 13,    /* When it closes, though there is no sign(). */
    AW_RESTATES_REASONING = 1 << 14, /* A signature needs the text that it signs. */
    AW_JOINS_TEXT = 1 << 15,         /* Clients take all the text of a response for one. */
    AW_STRICT_IDS = 1 << 16,         /* A call's id has only letters, digits, "_" and "-". */
    AW_SIGNS_OTHERS = 1 << 17,       /* As AW_SIGNS_REASONING, for text and calls. */
    AW_NUMBERS_RECORDS = 1 << 18,    /* So deltas differ in more than their text. */
    /* The finishes that it has besides a normal one. */
    AW_SAYS_LENGTH = 1 << 19,
    AW_SAYS_FILTERED = 1 << 20,
    AW_SAYS_CANCELLED = 1 << 21,
    AW_SAYS_INTERRUPTED = 1 << 22,
};

typedef struct aw_encoding {
    size_t state_size;
    unsigned traits;
    size_t longest_call_id; /* 0 if there is no limit. */

    /* A response: a run, or with AW_ONE_TURN a turn of one. fail() may also follow finish(). */
    void (*start)(aw_encoder *encoder);
    void (*finish)(aw_encoder *encoder, aw_finish finish);
    void (*fail)(aw_encoder *encoder, aw_str code, aw_str message);

    /* Writes one record, with aw_encoder_text() for `text`, or nothing if the piece has no deltas.
     * Without AW_NUMBERS_RECORDS, all else in it must be the same for each delta of the piece. */
    void (*delta)(aw_encoder *encoder, const aw_piece *piece, aw_str text);
    /* Returns false if a call that is not whole was left open, so that the response must fail. */
    bool (*close)(aw_encoder *encoder, const aw_piece *piece);

    /* The rest may be NULL. */
    void (*open)(aw_encoder *encoder, const aw_piece *piece);
    /* Signs a piece of this response that has closed. With it, any piece may have a signature. */
    void (*sign)(aw_encoder *encoder, const aw_piece *piece);
    void (*next_turn)(aw_encoder *encoder);
    void (*step)(aw_encoder *encoder, aw_str name, bool starts);
    void (*output)(aw_encoder *encoder, const aw_piece *call, aw_str snapshot);
    void (*other)(aw_encoder *encoder, aw_str type, aw_str json);
    void (*end_stream)(aw_encoder *encoder, bool truncated);
    void (*release)(aw_encoder *encoder);
} aw_encoding;

/* Starts a record, with its "type" unless that is NULL, and returns where its members go. */
aw_json *aw_encoder_begin(aw_encoder *encoder, const char *type);
void aw_encoder_end(aw_encoder *encoder);

/* The member that holds a delta's text. Absent text leaves a `hole` for the writer to fill. */
void aw_encoder_text(aw_encoder *encoder, const char *key, aw_str text);

/* Frames a record, which may span lines, and adds it to the output. Returns where its text went. */
size_t aw_encoder_frame(aw_encoder *encoder, const aw_record *record);

/* Writes [DONE], if the framing has events. */
void aw_encoder_done(aw_encoder *encoder);

/* Makes up an id such as "call_1f0c93a27b5e_3" in `room`. */
aw_str aw_encoder_make_id(aw_encoder *encoder, const char *prefix, char room[AW_MADE_ID_SIZE]);

/* The same in every process, so that the same input gives the same output. */
uint64_t aw_steady_hash(aw_str text);

/* Moves the usage that is not written yet to `usage`. Returns whether there was any. */
bool aw_encoder_take_usage(aw_encoder *encoder, aw_usage *usage);

static inline void aw_json_buf(aw_json *json, const char *key, const aw_buf *text)
{
    aw_json_string(json, key, aw_buf_view(text));
}

/* A count, no larger than JavaScript can hold. */
void aw_json_count(aw_json *json, const char *key, uint64_t count);

#endif
