/* Where a chat's request goes, and with which headers. */
#include "turn/turn.h"

void aw_chat_set_key(aw_chat *chat, const char *key)
{
    /* A key that was read from a file ends in a line break. */
    aw_str trimmed = aw_str_trim(aw_str_from(key));

    chat->key.len = 0;
    if (chat->api && trimmed.len &&
        aw_buf_printf(&chat->heap, &chat->key, "%s%.*s", chat->api->key_header ? "" : "Bearer ",
                      (int)trimmed.len, trimmed.data))
        aw_buf_cstring(&chat->key);
}

aw_header aw_chat_header(const aw_chat *chat, size_t index)
{
    const aw_api *api = chat->api;

    if (api && chat->key.len && !index--)
        return (aw_header){api->key_header ? api->key_header : "Authorization", chat->key.data};
    return api && !index ? api->header : (aw_header){0};
}

/* Whether the path of `url` has a segment such as "v1beta", or ends in the API's `version`. */
static bool has_version(aw_str url, const char *version)
{
    for (size_t i = 1; i + 2 < url.len; i++)
        if (url.data[i - 1] != '/' && !memcmp(url.data + i, "/v", 2) &&
            aw_is_digit(url.data[i + 2]))
            return true;
    return *version && aw_str_ends_with(url, aw_str_from(version));
}

static void add_model(aw_chat *chat)
{
    aw_str model = aw_buf_view(&chat->model);

    aw_str_take(&model, "models/");
    for (size_t i = 0; i < model.len; i++) {
        char byte = model.data[i];
        bool is_plain = aw_is_alphanumeric(byte) || strchr("-._~@", byte);
        aw_buf_printf(&chat->heap, &chat->url, is_plain ? "%c" : "%%%02X", (unsigned char)byte);
    }
}

/* Returns the query that goes with it. */
static aw_str add_path(aw_chat *chat, aw_str base)
{
    const aw_api *api = chat->api;
    aw_str path = {api->path, strcspn(api->path, "?")};
    const char *star = memchr(path.data, '*', path.len);
    aw_str end = star ? aw_str_between(star + 1, aw_str_end(path)) : path;

    if (!aw_str_ends_with(base, end)) {
        if (!has_version(base, api->version))
            aw_buf_append(&chat->heap, &chat->url, aw_str_from(api->version));
        if (star) {
            aw_buf_append(&chat->heap, &chat->url, aw_str_between(path.data, star));
            add_model(chat);
        }
        aw_buf_append(&chat->heap, &chat->url, end);
    }
    return aw_str_from(aw_str_end(path) + (*aw_str_end(path) == '?'));
}

static void write_url(aw_chat *chat, const char *server)
{
    aw_str base = {server, strcspn(server, "?#")};
    aw_str query = {aw_str_end(base), strcspn(aw_str_end(base), "#")};
    bool has_path = chat->api && chat->api->path;

    while (has_path && aw_str_ends_with(base, AW_STR("/")))
        base.len--;
    aw_buf_set(&chat->heap, &chat->url, base);
    aw_str own_query = has_path ? add_path(chat, base) : AW_NO_STR;
    aw_buf_append(&chat->heap, &chat->url, query);
    if (own_query.len && !aw_str_contains(query, own_query))
        aw_buf_printf(&chat->heap, &chat->url, "%c%s", query.len ? '&' : '?', own_query.data);
}

const char *aw_chat_url(aw_chat *chat, const char *server)
{
    const char *origin = chat->api && chat->api->info.origin ? chat->api->info.origin : "";
    aw_buf last = chat->url; /* `server` may be that. */

    chat->url = (aw_buf){0};
    write_url(chat, server ? server : origin);
    aw_buf_free(&chat->heap, &last);
    return chat->heap.failure ? NULL : aw_buf_cstring(&chat->url);
}
