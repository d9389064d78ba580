/* The mutator's parts. It reads a stream into records once. For each variant it lays them out as
 * pieces, cuts, moves and spoils those, and then spells each one. */
#ifndef AW_MUTATE_MUTATE_H
#define AW_MUTATE_MUTATE_H

#include "base/random.h"
#include "dialect/dialect.h"
#include "frame/framing.h"
#include "read/options.h"
#include "json/tape.h"
#include "json/tokenizer.h"

#include <agentwire/mutate.h>
#include <agentwire/reader.h>

enum { AW_FIRST_FAULT = AW_CHANGE_DROP, AW_CHANGE_COUNT = AW_CHANGE_EMPTY_EVENT + 1 };
_Static_assert(AW_CHANGE_COUNT < 64, "an aw_change_set has a bit for each change");
enum { AW_MOST_BREAKS = 48, AW_ATTEMPTS = 24 };

#define AW_ALL_CHANGES (AW_CHANGE_BIT(AW_CHANGE_COUNT) - 1)
#define AW_STRUCTURAL                                                  \
    (AW_CHANGE_BIT(AW_CHANGE_RECUT) | AW_CHANGE_BIT(AW_CHANGE_MERGE) | \
     AW_CHANGE_BIT(AW_CHANGE_INTERLEAVE))
#define AW_SPELLING                                                            \
    (AW_CHANGE_BIT(AW_CHANGE_KEY_ORDER) | AW_CHANGE_BIT(AW_CHANGE_ESCAPES) |   \
     AW_CHANGE_BIT(AW_CHANGE_SPACES) | AW_CHANGE_BIT(AW_CHANGE_UNKNOWN_KEYS) | \
     AW_CHANGE_BIT(AW_CHANGE_MULTI_LINE))
#define AW_DELIVERY (AW_CHANGE_BIT(AW_CHANGE_PIECES) | AW_CHANGE_BIT(AW_CHANGE_RESET))

/* A member of a record's envelope. Its value follows its key. */
typedef struct aw_member {
    aw_token *key;
    aw_token *object;
    const aw_token *parent; /* The key of the envelope that it is in; NULL in the record itself. */
    unsigned depth;
    bool alone; /* No array around it has a second item. */
} aw_member;

/* A stream can have millions of records and pieces, so both are kept small, and hold no tokens. */
typedef struct aw_source_record {
    /* The stream is its head, and then the lead, the body and the tail of each record. */
    const char *lead;
    aw_str body;                /* Of a binary frame, all of it. */
    const aw_record *unwrapped; /* Its text and its id, unless the body is that text. */
    const aw_str *event;        /* Its SSE name, or NULL. */
    aw_str payload; /* The inside of the string with its delta, if that may be cut or merged. */
    uint64_t line;

    uint32_t target; /* The call or message that it appends to, if that is the last it does. */
    uint32_t call;   /* 1 + the index of the one call that it is about. */
    uint32_t owner;  /* If it may be moved, a hash of what tells its call from others; else 0. */

    unsigned framing : 8; /* An aw_framing. */
    bool is_first : 1;
    bool has_id : 1;
    bool is_closed : 1; /* A blank line ends this SSE event right after its data. */
    bool is_object : 1; /* It is a JSON object that can be spelt and framed again. */
    bool has_counter : 1;
    bool restarts_count : 1;
    bool has_finish : 1; /* It gives a finish reason, and no content. */

    /* What a reader made of it. */
    bool opens : 1; /* It does something before it appends. */
    bool has_appended : 1;
    bool starts_call : 1;
    bool ends_call : 1;
    bool is_mixed : 1;     /* It is about more than one call's arguments. */
    bool is_odd : 1;       /* It draws a diagnostic, rewrites text, or has several deltas. */
    bool is_free_text : 1; /* The escapes of its delta become part of the arguments. */

    bool is_plain : 1; /* Its payload has no quote and no bracket. */

    /* Of the payload: which lists of the rules have its key. */
    bool is_verbatim : 1;
    bool is_continued : 1;
    bool stays_in_string : 1; /* It and the one before leave the same string unfinished. */

    /* Set while shrinking. */
    bool frozen : 1;
    bool dropped : 1;
} aw_source_record;

static inline aw_str aw_lead_of(const aw_source_record *record)
{
    return aw_str_between(record->lead, record->body.data);
}

/* It runs to the next record, and so holds any comments and noise. */
static inline aw_str aw_tail_of(const aw_source_record *record)
{
    AW_ASSUME(record->body.data);
    return aw_str_between(aw_str_end(record->body), record[1].lead);
}

/* What a fault or a quirk does to a piece. */
typedef struct aw_damage {
    const char *victim; /* The text of the token that is replaced; NULL for the whole piece. */
    aw_str replacement; /* If it is absent, the victim's member is removed. */
    bool follows;       /* The victim stays, and the replacement comes after it. */
    const struct aw_damage *next;
} aw_damage;

/* A record of the variant. */
typedef struct aw_variant_piece {
    const aw_source_record *source;
    const aw_source_record *frame; /* Whose lead and tail it has; NULL for new ones. */
    const aw_damage *damage;       /* NULL if it has none. */
    aw_str payload;                /* In place of the source's, if it is present. */
    const char *event;             /* In place of the source's SSE name; "" for none. */
    uint32_t count;                /* For the counter, if the pieces were renumbered. */
    uint8_t number;                /* Among the pieces of its source. */
    bool continues;                /* Another piece of its source follows. */
    bool has_bad_length, has_bad_checksum;
} aw_variant_piece;

/* Which records a fault tries first. In a long stream, those that are no text would else seldom be
 * hit. Harm goes unnoticed where all arguments stay JSON: at a delta with no punctuation, or, if
 * the stream stops, at the start of a call. */
typedef enum aw_aim {
    AW_AIM_CALL,
    AW_AIM_NO_DELTA,
    AW_AIM_UNNOTICED,
    AW_AIM_ANY,
    AW_AIM_COUNT
} aw_aim;

/* What a stream comes to. */
typedef struct aw_meaning {
    uint64_t digest;
    uint64_t complaints; /* Diagnostics. */
} aw_meaning;

struct aw_mutator {
    aw_heap heap;
    aw_options options;
    const aw_reader *reader; /* While one reads. */
    const aw_mutation_rules *rules;
    aw_arena source_arena;
    aw_str stream;
    aw_str head;
    aw_str line_end;
    aw_source_record *records; /* One more follows the last, whose lead is the stream's end. */
    size_t record_count, record_capacity;
    aw_meaning meaning;
    aw_tokenizer tokenizer;
    aw_member *members; /* Of the record that was listed last. */
    size_t member_count, member_capacity;

    /* Of the variant in the making. */
    uint64_t seed;
    aw_change_set chosen;
    aw_aim aim;
    aw_arena arena;
    aw_variant_piece *pieces;
    size_t piece_count, piece_capacity;
    bool renumbered;
    size_t last_piece_start; /* In `bytes`. */
    size_t breaks[AW_MOST_BREAKS];
    size_t break_count;
    aw_str new_line_end; /* Absent if they stay. */
    struct {
        size_t count;
        uint64_t line; /* Of the first. */
    } made[AW_CHANGE_COUNT];
    aw_buf scratch, wrapped, bytes, description;
};

static inline bool aw_key_is_among(const aw_token *key, aw_key_list list)
{
    for (; list && *list; list++)
        if ((**list == *key->text || (key->flags & AW_TOKEN_ESCAPED)) &&
            aw_tape_spells(key, aw_str_from(*list)))
            return true;
    return false;
}

static inline aw_str aw_payload_of(const aw_variant_piece *piece)
{
    return piece->payload.data ? piece->payload : piece->source->payload;
}

static inline bool aw_is_call_delta(const aw_variant_piece *piece)
{
    return piece->source->call && piece->source->payload.data;
}

static inline bool aw_starts_call(const aw_variant_piece *piece)
{
    return piece->source->starts_call && !piece->number;
}

/* The number of the record at `root`; NULL if it has none, or `root` is NULL. */
static inline aw_token *aw_counter_in(const aw_mutation_rules *rules, aw_token *root)
{
    return rules->counter ? aw_tape_get(root, rules->counter) : NULL;
}

/* A number below `bound`, which is not 0. */
static inline size_t aw_roll(uint64_t *dice, size_t bound)
{
    return (size_t)(aw_random_next(dice) % bound);
}

/* A number for a piece, which stays the same when others come and go. */
static inline uint64_t aw_place_of(const aw_mutator *mutator, const aw_variant_piece *piece)
{
    return (uint64_t)(piece->source - mutator->records + 1) << 16 | piece->number;
}

/* Each change rolls dice of its own for each record, so that taking one away disturbs no other. */
uint64_t aw_dice_for(const aw_mutator *mutator, aw_change change, uint64_t place);

/* Whether the variant makes a change to a piece. If so, gives its dice. */
bool aw_change_applies(const aw_mutator *mutator, aw_change change, const aw_variant_piece *piece,
                       uint64_t *dice);

/* Counts a change that was made. `record` may be NULL. */
void aw_note_change(aw_mutator *mutator, aw_change change, const aw_source_record *record);

/* Makes the chosen changes to the records that are neither frozen nor dropped. */
void aw_make_variant(aw_mutator *mutator, aw_meaning meaning, aw_variant *variant);

/* The changes that no legal variant of this stream has. */
aw_change_set aw_faults_of(const aw_mutator *mutator);

/* choice.c: sets the seed, the chosen changes and the aim, for one attempt at a plan.
 * Returns whether the variant is meant to be legal. */
bool aw_choose_changes(aw_mutator *mutator, const aw_mutation_plan *plan, unsigned attempt);

/* source.c */
aw_status aw_read_source(aw_mutator *mutator);
/* The record's tokens, until the next is parsed. NULL unless it is an object, or on failure. */
aw_token *aw_parse_record(aw_mutator *mutator, const aw_source_record *record);
/* `root` may be NULL. */
void aw_list_members(aw_mutator *mutator, aw_token *root);
/* The value of the next such member among those listed, from `*cursor` 0; NULL past the last. */
aw_token *aw_next_member_at(const aw_mutator *mutator, aw_member_place place, size_t *cursor);
/* The first such value in a record, until the next is parsed; or NULL. */
aw_token *aw_member_at(aw_mutator *mutator, const aw_source_record *record, aw_member_place place);
aw_meaning aw_meaning_of(aw_mutator *mutator, aw_str stream);

/* pieces.c */
void aw_lay_out_pieces(aw_mutator *mutator);
/* Gives the counters new numbers, if the pieces are no longer the stream's records. */
void aw_renumber_pieces(aw_mutator *mutator);
/* False on failure. */
bool aw_insert_piece(aw_mutator *mutator, size_t at, aw_variant_piece piece);
void aw_remove_piece(aw_mutator *mutator, size_t at);

/* damage.c */
/* Returns whether the piece at `at` could take it. If not, nothing was changed. */
typedef bool aw_piece_change(aw_mutator *mutator, size_t at, uint64_t *dice);
typedef bool aw_piece_test(const aw_variant_piece *piece);
typedef struct aw_change_recipe {
    aw_change change;
    aw_piece_change *make;
    aw_piece_test *suits; /* NULL if any piece does. */
} aw_change_recipe;
/* Makes a change, if it was chosen, at one of the pieces that it suits. */
void aw_change_once(aw_mutator *mutator, aw_change_recipe recipe);
/* These return false on failure. `victim` is NULL for the whole piece. */
bool aw_replace(aw_mutator *mutator, size_t at, const aw_token *victim, aw_str replacement);
/* Adds a member after `value`. */
bool aw_add_member(aw_mutator *mutator, size_t at, const char *value, const char *key, aw_str json);
/* Puts a record before the piece at `at`. False also if there is no such record. */
bool aw_insert_sample(aw_mutator *mutator, size_t at, aw_sample_record sample);
/* A text that lasts as long as the variant. */
aw_str aw_joined(aw_mutator *mutator, aw_str first, aw_str second, aw_str third);

/* quirks.c */
void aw_add_quirk(aw_mutator *mutator);

/* faults.c */
void aw_spoil_pieces(aw_mutator *mutator);
void aw_spoil_bytes(aw_mutator *mutator);

/* spelling.c: a piece's JSON text until the next is spelt; absent if it is as it was. */
aw_str aw_spell_piece(aw_mutator *mutator, const aw_variant_piece *piece);
/* The length of the character or escape that the inside of a string starts with. */
size_t aw_unit_length(aw_str raw);
/* Appends that character as one \u escape, or as two. */
void aw_append_escaped(aw_heap *heap, aw_buf *out, aw_str unit, bool upper_case);

/* framing.c: writes the pieces into `bytes`, and chooses the `breaks`. */
void aw_write_pieces(aw_mutator *mutator);

#endif
