/* Runs an agent until it has submitted a valid answer. Part of libagentwire-http.
 *
 * The answer is the latest call of one tool. If a run ends normally and that call is missing or not
 * valid, the agent is told what was wrong and run again. One thread at a time may use an ask. */
#ifndef AGENTWIRE_ASK_H
#define AGENTWIRE_ASK_H

#include <agentwire/answer.h>
#include <agentwire/http.h>

AW_BEGIN_DECLS

typedef struct aw_ask aw_ask;

/* `tool` is copied, and `schema` must outlast the ask. Each run is read with `options`, which may
 * be NULL and is copied; its allocator is the ask's. */
AW_API aw_ask *aw_ask_new(const aw_options *options, const char *tool, const aw_schema *schema);

AW_API void aw_ask_free(aw_ask *ask);

/* How often to ask again: 1 unless set. */
AW_API void aw_ask_set_retries(aw_ask *ask, unsigned count);

/* These three copy their text. A failure sticks and fails the ask. */

/* What a model or an AG-UI agent is told about the tool. */
AW_API void aw_ask_set_description(aw_ask *ask, const char *description);

/* More members for each request to those, as aw_chat_set() takes them. */
AW_API void aw_ask_set_settings(aw_ask *ask, aw_str members);

/* The key for their API, as aw_chat_set_key() takes it. */
AW_API void aw_ask_set_key(aw_ask *ask, const char *key);

/* Gets the events that `options` wants, of every run. False stops the ask. */
AW_API void aw_ask_on_event(aw_ask *ask, aw_event_handler handle, void *context);

/* Gets a line for a person: "task ID" once there is one, and the cause of each retry. */
AW_API void aw_ask_on_progress(aw_ask *ask, aw_progress_hook hook, void *context);

/* Posts `prompt` to the AG-UI agent at the URL of `agent`, in a new thread, and offers it the tool.
 * `agent` gives the headers and timeouts, and is not itself sent.
 *
 * Returns AW_OK if every run was read, and then aw_ask_answer() has the verdict; AW_ERR_USAGE for a
 * prompt that is empty or not UTF-8, or a schema without aw_schema_json(); or as aw_http_stream().
 * An ask may be used again, which drops its last answer. */
AW_API aw_status aw_ask_ag_ui(aw_ask *ask, const aw_request *agent, aw_str prompt, aw_error *error);

/* The same for a model, through an API that aw_api_at() lists. `server` is as for aw_http_turn().
 */
AW_API aw_status aw_ask_model(aw_ask *ask, const aw_request *server, const char *api,
                              const char *model, aw_str prompt, aw_error *error);

/* The same as a task on the Introspection runtime named `runtime`, whose agent must have the tool.
 * `project` may be NULL. `control` has the control plane's base URL and the Authorization header.
 * Its headers go nowhere else, and the session's token goes only to the session's deployment.
 *
 * Returns as above; AW_ERR_IO also if there is no such runtime, or a reply lacks what it must have.
 */
AW_API aw_status aw_ask_introspection(aw_ask *ask, const aw_request *control, const char *project,
                                      const char *runtime, aw_str prompt, aw_error *error);

/* As aw_reader_answer(), over all the runs. The call lasts until `ask` is used again, or freed. */
AW_API aw_answer aw_ask_answer(const aw_ask *ask, const aw_call **call);

/* Whether the last run's stream broke its protocol, as aw_reader_is_broken(). */
AW_API bool aw_ask_is_broken(const aw_ask *ask);

/* The thread's or the task's id, to store with the answer. Empty until there is one; it lasts as
 * the call does. */
AW_API const char *aw_ask_id(const aw_ask *ask);

AW_END_DECLS

#endif
