/* Servers that send a call's arguments more than once.
 *
 * Fragments are always appended first. Only text that then is not JSON is looked at again, because
 * a fragment that starts with the text so far may be an ordinary one. */
#ifndef AW_DIALECT_OPENAI_CHAT_RESENT_H
#define AW_DIALECT_OPENAI_CHAT_RESENT_H

#include "dialect/reply.h"

/* Whether each fragment of a call has extended the one before. A zeroed one has seen none. */
typedef struct aw_chat_growth {
    size_t start; /* Of the last fragment, in the joined text. */
    size_t end;
    bool broken;
} aw_chat_growth;

/* Takes note of the fragment that was just appended. Needless once `growth` is broken. */
void aw_chat_watch_growth(aw_reply *reply, aw_item call, aw_chat_growth *growth);

/* Before a call closes: drops the text that its server meant to replace. */
void aw_chat_drop_resent(aw_reply *reply, aw_item call, const aw_chat_growth *growth,
                         aw_closing closing);

#endif
