/* What a stand-in for a server must know: which dialect a request asks for, and how to refuse it.
 */
#ifndef AGENTWIRE_ENDPOINT_H
#define AGENTWIRE_ENDPOINT_H

#include <agentwire/dialect.h>
#include <agentwire/json_writer.h>

AW_BEGIN_DECLS

/* In each of these, `target` is a request's path, with its query or without, and `body` may be
 * NULL.
 */

/* The dialect of the reply; NULL if the request names none. A provider is known by the end of its
 * path, and an agent, which may be at any path, by the body. */
AW_API const aw_dialect_info *aw_endpoint_dialect(aw_str target, const aw_value *body);

/* Whether the request asks for a stream. If so, stores its framing, unless `framing` is NULL. */
AW_API bool aw_endpoint_streams(aw_str target, const aw_value *body, aw_framing *framing);

/* Whether the path asks a provider for something other than a reply, such as its list of models. */
AW_API bool aw_endpoint_is_aside(aw_str target);

/* Writes the body of a refusal as the servers of that dialect do. With NULL, or a dialect that has
 * no shape of its own, that is {"error":{"message":...}}. */
AW_API void aw_endpoint_write_error(const char *dialect, unsigned status, aw_str message,
                                    aw_json *json);

AW_END_DECLS

#endif
