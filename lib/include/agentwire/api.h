/* The APIs of models and agents: where each is, what a request to one asks for, and how its server
 * refuses one. The structs are in static storage, and may gain members at their ends. */
#ifndef AGENTWIRE_API_H
#define AGENTWIRE_API_H

#include <agentwire/dialect.h>
#include <agentwire/json_writer.h>

AW_BEGIN_DECLS

/* A provider of models, as its official clients know it. */
typedef struct aw_provider_info {
    const char *name;
    const char *origin;       /* Its own address; NULL if there is no single one. */
    const char *url_variable; /* In the environment, for another address; NULL with the origin. */
    const char *version_path; /* The start of every path that the variable includes, or "". */
    bool takes_bare_host;     /* The variable may lack the scheme and the port. */
    /* The first usually holds the API key. A client may refuse to start unless one of them is set.
     * NULL follows the last. */
    const char *key_variables[3];
} aw_provider_info;

/* Lists those that have an origin. NULL past the last. */
AW_API const aw_provider_info *aw_provider_at(size_t index);

/* A dialect whose requests a chat can write. */
typedef struct aw_api_info {
    const char *name;
    const aw_provider_info *provider; /* NULL for agents. */
} aw_api_info;

/* NULL past the last. */
AW_API const aw_api_info *aw_api_at(size_t index);

/* NULL if there is none of that name, or `name` is NULL. */
AW_API const aw_api_info *aw_api_find(const char *name);

/* The rest are for a stand-in for a server. `target` is a request's path, with its query or
 * without, and `body` may be NULL. */

/* The dialect of the reply; NULL if the request names none. A provider is known by the end of its
 * path, and an agent, which may be at any path, by the body. */
AW_API const aw_dialect_info *aw_endpoint_dialect(aw_str target, const aw_value *body);

/* Whether the request asks for a stream. If so, stores its framing, unless `framing` is NULL. */
AW_API bool aw_endpoint_streams(aw_str target, const aw_value *body, aw_framing *framing);

/* Whether the path asks a provider for something other than a reply, such as its list of models. */
AW_API bool aw_endpoint_is_aside(aw_str target);

/* Writes the body of a refusal as the servers of the dialect or provider `name` do. With NULL, or
 * one that has no shape of its own, that is {"error":{"message":...}}. */
AW_API void aw_endpoint_write_error(const char *name, unsigned status, aw_str message,
                                    aw_json *json);

AW_END_DECLS

#endif
