/* What a request asks of a server, and how the server refuses it. */
#include "dialect/api.h"

static aw_str path_of(aw_str target)
{
    const char *query = target.len ? memchr(target.data, '?', target.len) : NULL;
    aw_str path = query ? aw_str_between(target.data, query) : target;

    path.len -= aw_str_ends_with(path, AW_STR("/"));
    return path;
}

static bool has_end(aw_str target, const char *end)
{
    return end && aw_str_ends_with(path_of(target), aw_str_from(end));
}

static const aw_api *api_for(aw_str target, const aw_value *body)
{
    for (const aw_api *const *api = aw_apis; *api; api++)
        if (has_end(target, (*api)->path) || has_end(target, (*api)->other_path) ||
            has_end(target, (*api)->whole_path) || ((*api)->knows_body && (*api)->knows_body(body)))
            return *api;
    return NULL;
}

const aw_dialect_info *aw_endpoint_dialect(aw_str target, const aw_value *body)
{
    const aw_api *api = api_for(target, body);

    return api ? aw_dialect_find(api->info.name) : NULL;
}

static bool asks_for_stream(const aw_api *api, aw_str target, const aw_value *body)
{
    const aw_value *stream = aw_value_get(body, "stream");

    if (!api->path || api->whole_path)
        return !has_end(target, api->whole_path);
    return aw_value_type(stream) == AW_TYPE_BOOLEAN ? aw_value_is_true(stream)
                                                    : api->streams_unasked;
}

bool aw_endpoint_streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    const aw_api *api = api_for(target, body);

    if (!api || !asks_for_stream(api, target, body))
        return false;
    if (framing)
        *framing = api->query && !aw_str_contains(target, aw_str_from(api->query))
                       ? AW_FRAMING_JSON_ARRAY
                       : aw_dialect_find(api->info.name)->usual_framing;
    return true;
}

static bool has_part(aw_str path, aw_str part)
{
    const char *found = path.len ? memmem(path.data, path.len, part.data, part.len) : NULL;

    return found && (found + part.len == aw_str_end(path) || found[part.len] == '/');
}

bool aw_endpoint_is_aside(aw_str target)
{
    for (const aw_api *const *api = aw_apis; *api; api++)
        for (aw_key_list part = (*api)->asides; part && *part; part++)
            if (has_part(path_of(target), aw_str_from(*part)))
                return !api_for(target, NULL);
    return false;
}

aw_key_list aw_invented_ids(const aw_value *body)
{
    static const char *const none[] = {NULL};

    for (const aw_api *const *api = aw_apis; *api; api++) {
        aw_key_list places = (*api)->invented_ids ? (*api)->invented_ids(body) : NULL;
        if (places)
            return places;
    }
    return none;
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

static const aw_provider *provider_for(aw_str name)
{
    for (const aw_api *const *api = aw_apis; *api; api++) {
        const aw_provider *provider = aw_provider_of(*api);
        if (provider &&
            (aw_str_is(name, (*api)->info.name) || aw_str_is(name, provider->info.name)))
            return provider;
    }
    return NULL;
}

void aw_endpoint_write_error(const char *name, unsigned status, aw_str message, aw_json *json)
{
    const aw_provider *provider = provider_for(aw_str_from(name));

    aw_json_begin_object(json, NULL);
    if (provider) {
        provider->write_error(json, status, message);
    } else {
        aw_json_begin_object(json, "error");
        aw_json_string(json, "message", message);
        aw_json_end_object(json);
    }
    aw_json_end_object(json);
}
