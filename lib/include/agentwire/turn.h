/* A model's reply, gathered from a reader's events. It outlives them, and the reader too.
 *
 * Give a turn every event, answer its calls, and hand it to aw_chat_continue(). It takes any
 * dialect that aw_api_at() lists. One thread at a time may use a turn. */
#ifndef AGENTWIRE_TURN_H
#define AGENTWIRE_TURN_H

#include <agentwire/reader.h>

AW_BEGIN_DECLS

typedef struct aw_turn aw_turn;
typedef struct aw_chat aw_chat;

typedef enum aw_block_kind {
    AW_BLOCK_TEXT,
    AW_BLOCK_REASONING,
    AW_BLOCK_REFUSAL,
    AW_BLOCK_CALL,
    AW_BLOCK_OTHER, /* Such as a server's search results, or an image. */
} aw_block_kind;

/* One part of a reply. It lasts until its turn takes another event, or is freed. Each text is
 * followed by a NUL, or absent. The struct may gain members at its end. */
typedef struct aw_block {
    aw_block_kind kind;
    aw_str text;      /* Of a call, that of its arguments. Of another kind of block, its JSON. */
    aw_str signature; /* Opaque. */

    /* The rest are of a call, as in call.h. */
    uint64_t index;
    aw_str id;
    aw_str name;
    aw_str name_space;
    aw_call_status status;
    unsigned flags;       /* AW_CALL_ANSWERED is also set by aw_turn_answer(). */
    const aw_value *args; /* NULL unless the arguments are whole JSON. */
} aw_block;

/* Gathers what `reader`, which has not begun, will read, and has it give the events that this needs
 * besides yours. The turn has the reader's allocator, and a memory limit of the same size.
 *
 * `chat` has the request that the reply answers. It may be NULL if the turn will continue none.
 * Both must last until the last event has been taken. */
AW_API aw_turn *aw_turn_new(aw_reader *reader, const aw_chat *chat);

AW_API void aw_turn_free(aw_turn *turn);

/* Takes the event that the reader has just given. If a model's stream holds several responses, each
 * replaces the one before.
 *
 * Returns AW_OK, AW_ERR_NOMEM or AW_ERR_LIMIT. A failure sticks, and is reported by all that return
 * a status, so this call needs no check. */
AW_API aw_status aw_turn_take(aw_turn *turn, const aw_event *event);

/* Returns AW_OK if the reply has ended and can be trusted; a token limit is such an end. Otherwise
 * AW_ERR_INVALID, with the cause in `error`: the run failed, or its stream was cut or broken. */
AW_API aw_status aw_turn_check(const aw_turn *turn, aw_error *error);

AW_API aw_finish aw_turn_finish(const aw_turn *turn);

/* The blocks in order; NULL past the last. */
AW_API const aw_block *aw_turn_block(const aw_turn *turn, size_t index);

/* The next call that is yours to run: one of the client's that is valid or unchecked, and has no
 * result yet. NULL if there is none, or the reply has not ended. */
AW_API const aw_block *aw_turn_pending_call(aw_turn *turn);

/* Gives a call of this turn its result, which is copied. A call that is not valid needs none: the
 * model is told what was wrong with it. One that is cut or malformed can only get an error.
 *
 * Returns AW_OK; AW_ERR_USAGE if `call` is no call of the client's, or has a result; or as above.
 */
AW_API aw_status aw_turn_answer(aw_turn *turn, const aw_block *call, aw_str output, bool is_error);

/* Whether the model waits for another request: it has called the client's tools, or has paused. */
AW_API bool aw_turn_goes_on(const aw_turn *turn);

/* Gives the reply as its API returns it without streaming. A turn that has no chat, and reads the
 * first of several choices, gives them all. The text lasts until this is called again, or the turn
 * takes another event, or is freed.
 *
 * Returns AW_OK; AW_ERR_USAGE if the dialect has no such form; AW_ERR_INVALID if the reply was cut
 * or is broken, or that form would hide that it failed or that a call is not whole; or as above. */
AW_API aw_status aw_turn_whole(aw_turn *turn, aw_str *json, aw_error *error);

AW_END_DECLS

#endif
