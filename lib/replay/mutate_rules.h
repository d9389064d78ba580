/* What each protocol lets a legal variant change. */
#ifndef AW_REPLAY_MUTATE_RULES_H
#define AW_REPLAY_MUTATE_RULES_H

#include "json/token.h"

/* Each list has keys with a space between them, or is NULL. */
typedef struct aw_mutation_rules {
    const char *dialect;
    /* Containers that belong to the protocol. Any other is the user's data, such as arguments
     * that come whole, and keeps its bytes. */
    const char *envelopes;
    const char *payloads; /* Strings that hold a delta. */
    const char *verbatim; /* Strings whose escapes become part of the argument text. */
    const char *openers;  /* Nested members that only the first piece of a delta may have. */
    const char *one_offs; /* A record in which one of these is not empty cannot be cut or merged. */
    const char *owner;    /* Tells calls apart, if their deltas may interleave. */
    const char *counter;  /* Numbers the records. */
    const char *continued; /* Payloads whose string ends, unless "willContinue" is beside them. */
    bool only_lf;
} aw_mutation_rules;

/* Never NULL. */
const aw_mutation_rules *aw_mutation_rules_of(const char *dialect);

bool aw_key_is_among(const aw_token *key, const char *list);

#endif
