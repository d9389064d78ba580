#include "dialect/endpoint.h"

#define ENDPOINT(name) extern const aw_endpoint aw_##name##_endpoint;
#include "dialect/endpoints.def"

static const aw_endpoint *const endpoints[] = {
#define ENDPOINT(name) &aw_##name##_endpoint,
#include "dialect/endpoints.def"
    NULL,
};

static aw_str path_of(aw_str target)
{
    const char *query = target.len ? memchr(target.data, '?', target.len) : NULL;
    aw_str path = query ? aw_str_between(target.data, query) : target;

    path.len -= aw_str_ends_with(path, AW_STR("/"));
    return path;
}

static bool takes(const aw_endpoint *endpoint, aw_str path, const aw_value *body)
{
    for (aw_key_list end = endpoint->paths; end && *end; end++)
        if (aw_str_ends_with(path, aw_str_from(*end)))
            return true;
    return endpoint->knows_body && endpoint->knows_body(body);
}

static const aw_endpoint *endpoint_of(aw_str target, const aw_value *body)
{
    const aw_endpoint *const *endpoint = endpoints;

    while (*endpoint && !takes(*endpoint, path_of(target), body))
        endpoint++;
    return *endpoint;
}

const aw_dialect_info *aw_endpoint_dialect(aw_str target, const aw_value *body)
{
    const aw_endpoint *endpoint = endpoint_of(target, body);

    return endpoint ? aw_dialect_find(endpoint->dialect) : NULL;
}

bool aw_asks_for_stream(aw_str target, const aw_value *body, aw_framing *framing)
{
    (void)target, (void)framing;
    return aw_value_is_true(aw_value_get(body, "stream"));
}

bool aw_endpoint_streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    const aw_endpoint *endpoint = endpoint_of(target, body);

    if (!endpoint)
        return false;
    aw_framing chosen = aw_dialect_find(endpoint->dialect)->usual_framing;
    if (endpoint->streams && !endpoint->streams(target, body, &chosen))
        return false;
    if (framing)
        *framing = chosen;
    return true;
}

static bool has_part(aw_str path, aw_str part)
{
    const char *found = path.len ? memmem(path.data, path.len, part.data, part.len) : NULL;

    return found && (found + part.len == aw_str_end(path) || found[part.len] == '/');
}

bool aw_endpoint_is_aside(aw_str target)
{
    for (const aw_endpoint *const *endpoint = endpoints; *endpoint; endpoint++)
        for (aw_key_list part = (*endpoint)->asides; part && *part; part++)
            if (has_part(path_of(target), aw_str_from(*part)))
                return !endpoint_of(target, NULL);
    return false;
}

const char *aw_word_for_status(const aw_status_word *words, unsigned status)
{
    const aw_status_word *row = words;

    while (row->status && row->status != status)
        row++;
    return row->status || status >= 500 ? row->word : words->word;
}

void aw_write_bare_error(aw_json *json, unsigned status, aw_str message)
{
    (void)status;
    aw_json_string(json, "message", message);
}

void aw_endpoint_write_error(const char *dialect, unsigned status, aw_str message, aw_json *json)
{
    const aw_endpoint *const *endpoint = endpoints;

    while (*endpoint && !aw_str_is(aw_str_from(dialect), (*endpoint)->dialect))
        endpoint++;
    aw_json_begin_object(json, NULL);
    if (*endpoint && (*endpoint)->write_error) {
        (*endpoint)->write_error(json, status, message);
    } else {
        aw_json_begin_object(json, "error");
        aw_json_string(json, "message", message);
        aw_json_end_object(json);
    }
    aw_json_end_object(json);
}
