/* Makes variants of a stream, to test whatever consumes it: legal ones, which must give the same
 * result, and faulty ones, which must do no harm. A stream and a plan always give the same variant.
 */
#ifndef AGENTWIRE_MUTATE_H
#define AGENTWIRE_MUTATE_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

typedef enum aw_change {
    /* These keep the calls, the joined text of each, the messages' text and how the run ended. */
    AW_CHANGE_RECUT,
    AW_CHANGE_MERGE,
    AW_CHANGE_INTERLEAVE, /* Calls still start in their order, and end in their order. */
    AW_CHANGE_KEY_ORDER,
    AW_CHANGE_ESCAPES,
    AW_CHANGE_SPACES,
    AW_CHANGE_UNKNOWN_KEYS,
    AW_CHANGE_COMMENTS,
    AW_CHANGE_MULTI_LINE,
    AW_CHANGE_LINE_ENDS, /* A fault in a dialect that allows only LF. */
    AW_CHANGE_BOM,

    /* These are faults. */
    AW_CHANGE_DROP,
    AW_CHANGE_DOUBLE,
    AW_CHANGE_SWAP,
    AW_CHANGE_NOISE,
    AW_CHANGE_WRONG_TYPE,
    AW_CHANGE_MISSING_KEY,
    AW_CHANGE_UNKNOWN_ID,
    AW_CHANGE_UNKNOWN_EVENT,
    AW_CHANGE_EXTREME,
    AW_CHANGE_BAD_UTF8,
    AW_CHANGE_BAD_JSON,
    AW_CHANGE_CUT,
    AW_CHANGE_SERVER_ERROR,
    AW_CHANGE_TOKEN_LIMIT,
    AW_CHANGE_UNFINISHED,
    AW_CHANGE_RESTART,

    /* These are made only `over_http`. */
    AW_CHANGE_PIECES, /* Legal. The bytes are to be sent with a pause at each of the `breaks`. */
    AW_CHANGE_RESET,  /* A cut, after which the connection is to be dropped rather than closed. */

    /* Faults of a binary frame. */
    AW_CHANGE_BAD_LENGTH,
    AW_CHANGE_BAD_CHECKSUM,

    /* Quirks: what real servers do, though their protocol does not allow it. They are not legal,
     * but as a rule the calls can still be read. A variant has at most one, and then no fault. */
    AW_CHANGE_INDEX_REUSED,
    AW_CHANGE_INDEX_MISSING,
    AW_CHANGE_INDEX_FROM_ONE,
    AW_CHANGE_ID_SHARED,
    AW_CHANGE_ID_CHANGES,
    AW_CHANGE_HEADER_REPEATED,
    AW_CHANGE_NAME_IN_PIECES,
    AW_CHANGE_ARGUMENTS_EARLY,
    AW_CHANGE_ARGUMENTS_LATE,
    AW_CHANGE_ARGUMENTS_PLACEHOLDER,
    AW_CHANGE_ARGUMENTS_RESENT,
    AW_CHANGE_ARGUMENTS_CUMULATIVE,
    AW_CHANGE_ARGUMENTS_OBJECT,
    AW_CHANGE_NO_DELTAS,
    AW_CHANGE_CALL_RESENT,
    AW_CHANGE_START_TWICE,
    AW_CHANGE_FINISH_EARLY,
    AW_CHANGE_FINISH_STOP,
    AW_CHANGE_NO_FINISH,
    AW_CHANGE_NO_DONE,
    AW_CHANGE_NO_EVENT_NAMES,
    AW_CHANGE_EMPTY_EVENT,
} aw_change;

/* Such as "recut", in static storage; NULL past the last. */
AW_API const char *aw_change_name(aw_change change);

/* A set of changes, such as AW_CHANGE_BIT(AW_CHANGE_BOM) | AW_CHANGE_BIT(AW_CHANGE_CUT). */
typedef uint64_t aw_change_set;
#define AW_CHANGE_BIT(change) ((aw_change_set)1 << (change))
#define AW_QUIRKS (2 * AW_CHANGE_BIT(AW_CHANGE_EMPTY_EVENT) - AW_CHANGE_BIT(AW_CHANGE_INDEX_REUSED))

typedef struct aw_mutation_plan {
    uint64_t seed;
    bool legal; /* Otherwise, four variants in five have a fault or a quirk. */
    aw_change_set skipped;
    /* Taken out once the seed has chosen, so that the other changes stay as they were. */
    aw_change_set withheld;
    bool over_http;
    uint64_t reserved[2]; /* Must be zero; later members take their room from here. */
} aw_mutation_plan;

typedef struct aw_variant {
    aw_str bytes;
    aw_str original;    /* What it is a variant of: the stream, or after shrinking a part of it. */
    aw_str description; /* A line for each change, which names lines of the whole stream. */
    aw_change_set changes; /* Empty only if the plan allows nothing that this stream can take. */
    bool legal;
    const size_t *breaks; /* Offsets inside `bytes`, which rise. */
    size_t break_count;
    uint64_t reserved[2]; /* Must be zero; later members take their room from here. */
} aw_variant;

/* Holds a whole stream in memory, and one variant. One thread at a time may use it. */
typedef struct aw_mutator aw_mutator;

/* Copies and reads `stream`. `dialect` may be NULL, to detect it.
 *
 * Returns AW_OK, after which the caller frees `*mutator`; or, with the cause in `error`,
 * AW_ERR_INVALID if it has no record of a known dialect, AW_ERR_USAGE if there is no such
 * `dialect`, AW_ERR_LIMIT if too much is open in it at once, or AW_ERR_NOMEM. */
AW_API aw_status aw_mutator_new(const aw_allocator *allocator, aw_str stream, const char *dialect,
                                aw_mutator **mutator, aw_error *error);

/* The same with a limit on the bytes that it holds, among which it counts the caller's `stream`
 * until it returns. Past that limit, this call and those below fail with AW_ERR_LIMIT. */
AW_API aw_status aw_mutator_new_within(const aw_allocator *allocator, size_t limit, aw_str stream,
                                       const char *dialect, aw_mutator **mutator, aw_error *error);

AW_API void aw_mutator_free(aw_mutator *mutator);

/* Makes a variant, whose texts belong to the mutator and last until its next call.
 *
 * Returns AW_OK; AW_ERR_USAGE if the plan's `reserved` is not zero; or AW_ERR_NOMEM or
 * AW_ERR_LIMIT, which every later call repeats. */
AW_API aw_status aw_mutator_vary(aw_mutator *mutator, const aw_mutation_plan *plan,
                                 aw_variant *variant);

typedef enum aw_trial {
    AW_TRIAL_PASSES,
    AW_TRIAL_FAILS, /* In the same way as the variant that is being shrunk. */
    AW_TRIAL_ENOUGH /* Ends the shrinking. */
} aw_trial;

/* `candidate` lasts until it returns. It must not use the mutator. */
typedef aw_trial (*aw_trial_handler)(void *context, const aw_variant *candidate);

/* Looks for a smaller variant that fails as that of `plan` does. It loses changes and events, and
 * its `original` loses the same events, but never has more wrong with it than the stream. If the
 * handler finds that the original passes, the failure is therefore still due to the changes.
 *
 * Gives the smallest that failed, or that of `plan`, and returns as aw_mutator_vary() does. */
AW_API aw_status aw_mutator_shrink(aw_mutator *mutator, const aw_mutation_plan *plan,
                                   aw_trial_handler try_out, void *context, aw_variant *variant);

/* In the shape of LLVMFuzzerCustomMutator(): replaces the `size` bytes at `data` with a variant.
 * Returns its size; or 0, and changes nothing, if they are no known stream, no variant that was
 * tried fits in `max_size`, the plan is refused, or memory ran out. */
AW_API size_t aw_mutate_in_place(uint8_t *data, size_t size, size_t max_size,
                                 const aw_mutation_plan *plan);

AW_END_DECLS

#endif
