/* The request to a model or an agent, which grows by a turn and its results each time.
 *
 * A chat does no I/O: send it with aw_http_turn(), or with a client of your own.
 *
 * Each function that returns a status gives AW_OK; AW_ERR_USAGE or AW_ERR_INVALID, with the cause
 * in `error` and the chat as it was; or AW_ERR_NOMEM or AW_ERR_LIMIT, which every later call
 * repeats. One thread at a time may use a chat. */
#ifndef AGENTWIRE_CHAT_H
#define AGENTWIRE_CHAT_H

#include <agentwire/api.h>
#include <agentwire/recording.h>
#include <agentwire/turn.h>

AW_BEGIN_DECLS

/* `options` may be NULL, and is copied. Replies are read with it, and its allocator and its limit
 * on memory are the chat's too. */
AW_API aw_chat *aw_chat_new(const aw_options *options);

AW_API void aw_chat_free(aw_chat *chat);

/* Makes the first request, which asks for a stream. `model` may be NULL for an agent that has its
 * own. `tools` may be NULL, and is not needed afterwards. */
AW_API aw_status aw_chat_begin(aw_chat *chat, const char *api, const char *model,
                               const aw_tools *tools, aw_str prompt, aw_error *error);

/* Sets members of the request from a JSON object, such as {"temperature":0}. Each replaces the one
 * of its name. In place of aw_chat_begin(), this takes a whole request that you have made. */
AW_API aw_status aw_chat_set(aw_chat *chat, aw_str members, aw_error *error);

/* Leaves reasoning out of later turns, for a server that refuses it. Most need it. */
AW_API void aw_chat_omit_reasoning(aw_chat *chat, bool omitted);

/* Adds the reply in `turn`, then its calls' results, then what the user says next, which may be
 * absent. It fails if a call that can be run has no result, or if the model would have nothing to
 * answer. The turn may be freed afterwards. */
AW_API aw_status aw_chat_continue(aw_chat *chat, aw_turn *turn, aw_str said, aw_error *error);

/* Gives the request as compact JSON. It lasts until this is called again, or the chat is freed. */
AW_API aw_status aw_chat_body(aw_chat *chat, aw_str *json);

/* A reader for the reply, with the chat's options, in which the request's tools validate the calls.
 * This ends the life of the body. */
AW_API aw_reader *aw_chat_new_reader(aw_chat *chat);

/* The rest need aw_chat_begin(). */

/* Sets the API key, which is copied and goes only into aw_chat_header(). NULL or "" is none. */
AW_API void aw_chat_set_key(aw_chat *chat, const char *key);

/* Where to post the request, given the server's address. That may be its origin, or end in the
 * API's version, or have the whole path already; "" gives the path alone, and NULL the provider's
 * own address. The result lasts until this is called again, or the chat is freed. NULL if memory
 * ran out. */
AW_API const char *aw_chat_url(aw_chat *chat, const char *server);

/* The headers that the API wants besides Content-Type, until one has no name. They last until the
 * key is set again. */
AW_API aw_header aw_chat_header(const aw_chat *chat, size_t index);

AW_END_DECLS

#endif
