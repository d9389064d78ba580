/* Where a chat's request goes, and with which headers. */
#include "turn/turn.h"

/* NULL for an agent, or a request that was given whole. */
static const aw_provider *provider_of(const aw_chat *chat)
{
    return chat->api ? aw_provider_of(chat->api) : NULL;
}

static const char *key_header(const aw_chat *chat)
{
    return provider_of(chat) ? provider_of(chat)->key_header : NULL;
}

void aw_chat_set_key(aw_chat *chat, const char *key)
{
    /* A key that was read from a file ends in a line break. */
    aw_str trimmed = aw_str_trim(aw_str_from(key));

    chat->key.len = 0;
    if (chat->api && trimmed.len &&
        aw_buf_printf(&chat->heap, &chat->key, "%s%.*s", key_header(chat) ? "" : "Bearer ",
                      (int)trimmed.len, trimmed.data))
        aw_buf_cstring(&chat->key);
}

aw_header aw_chat_header(const aw_chat *chat, size_t index)
{
    if (chat->key.len && !index--)
        return (aw_header){key_header(chat) ? key_header(chat) : "Authorization", chat->key.data};
    return provider_of(chat) && !index ? provider_of(chat)->header : (aw_header){0};
}

static aw_str path_of(aw_str url)
{
    const char *scheme_end = memmem(url.data, url.len, "://", 3);
    aw_str rest = scheme_end ? aw_str_between(scheme_end + 3, aw_str_end(url)) : url;

    while (rest.len && *rest.data != '/')
        rest = aw_str_skip(rest, 1);
    return rest;
}

/* What follows the last segment such as "v1beta"; absent if there is none. */
static aw_str after_version(aw_str path)
{
    for (size_t i = path.len; i > 2; i--)
        if (!memcmp(path.data + i - 3, "/v", 2) && aw_is_digit(path.data[i - 1]))
            return path_of(aw_str_skip(path, i));
    return AW_NO_STR;
}

/* `path`, less those of its first segments that `base` ends in. */
static aw_str rest_of(aw_str path, aw_str base)
{
    for (size_t len = path.len; len; len--)
        if ((len == path.len || path.data[len] == '/') &&
            aw_str_ends_with(base, (aw_str){path.data, len}))
            return aw_str_skip(path, len);
    return path;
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

/* A gateway's address may have a version of its own, in its middle. As in the official clients,
 * that stands for the API's only if the provider's variable includes one. */
static void add_path(aw_chat *chat, aw_str base)
{
    const aw_api *api = chat->api;
    aw_str rest = rest_of(aw_str_from(api->path), base);
    aw_str after = after_version(base);

    if (!rest.len)
        return;
    if (!after.data && rest.data == api->path)
        aw_buf_append(&chat->heap, &chat->url, aw_str_from(api->info.provider->version_path));
    if (!after.data || after.len)
        aw_buf_append(&chat->heap, &chat->url, aw_str_from(api->version));
    if (api->model_path) {
        aw_buf_append(&chat->heap, &chat->url, aw_str_from(api->model_path));
        add_model(chat);
    }
    aw_buf_append(&chat->heap, &chat->url, rest);
}

static void write_url(aw_chat *chat, const char *server)
{
    aw_str base = {server, strcspn(server, "?#")};
    aw_str query = {aw_str_end(base), strcspn(aw_str_end(base), "#")};
    bool has_path = chat->api && chat->api->path;

    while (has_path && aw_str_ends_with(base, AW_STR("/")))
        base.len--;
    aw_buf_set(&chat->heap, &chat->url, base);
    if (has_path)
        add_path(chat, path_of(base));
    aw_str own_query = aw_str_from(has_path ? chat->api->query : NULL);
    aw_buf_append(&chat->heap, &chat->url, query);
    if (own_query.len && !aw_str_contains(query, own_query))
        aw_buf_printf(&chat->heap, &chat->url, "%c%s", query.len ? '&' : '?', own_query.data);
}

const char *aw_chat_url(aw_chat *chat, const char *server)
{
    const char *origin = provider_of(chat) ? provider_of(chat)->info.origin : NULL;
    aw_buf last = chat->url; /* `server` may be that. */

    chat->url = (aw_buf){0};
    write_url(chat, server ? server : origin ? origin : "");
    aw_buf_free(&chat->heap, &last);
    return chat->heap.failure ? NULL : aw_buf_cstring(&chat->url);
}
