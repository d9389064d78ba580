/* What a protocol lets a legal variant of its streams change. With none, only the framing varies.
 */
#ifndef AW_DIALECT_MUTATION_RULES_H
#define AW_DIALECT_MUTATION_RULES_H

#include <agentwire/mutate.h>

/* It ends in NULL. NULL is an empty one. */
typedef const char *const *aw_key_list;
#define AW_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define AW_QUIRK(name) AW_CHANGE_BIT(AW_CHANGE_##name)

/* A member of a record, and the key of the envelope that holds it: NULL for the record itself. */
typedef struct aw_member_place {
    const char *parent;
    const char *key;
} aw_member_place;

typedef struct aw_sample_record {
    const char *text;
    const char *event; /* Its name, in a stream whose events have names. */
} aw_sample_record;

typedef struct aw_mutation_rules {
    /* Containers that belong to the protocol. Any other is the user's data, such as arguments
     * that come whole, and keeps its bytes. */
    aw_key_list envelopes;
    aw_key_list payloads; /* Strings that hold a delta. */
    aw_key_list verbatim; /* Strings whose escapes become part of the argument text. */
    aw_key_list openers;  /* Nested members that only the first piece of a delta may have. */
    aw_key_list one_offs; /* A record in which one of these is not empty cannot be cut or merged. */
    aw_key_list owner;    /* Tells calls apart, if their deltas may interleave. */
    /* A record keeps its place among the others if it has this type, which ends whatever was open,
     * or one of these members, which state the whole message so far or that it ends. */
    const char *closing_type;
    aw_key_list summaries;
    const char *counter; /* Numbers the records. */
    /* Payloads whose string ends, unless a member of `continues` beside them is true. The first of
     * those is the one that is written. The member `path` says which string it is. */
    aw_key_list continued, continues;
    const char *path;
    bool only_lf;

    aw_change_set quirks; /* Those of this protocol's servers. They need the members below. */
    /* A quirk that adds the id to a delta puts it beside the index, and the name beside the text.
     */
    aw_member_place call_index, call_id, call_name;
    aw_member_place finish;
    const char *stop_reason, *limit_reason; /* As JSON. */
    aw_sample_record empty_record;          /* It says nothing, and may come first. */
    aw_sample_record error_record;          /* It ends a response that has begun. */
    bool refuses_unknown_keys;
} aw_mutation_rules;

#endif
