/* Finds the credentials in a request's query and body: to learn them, and to take them out. */
#include "base/authorization.h"
#include "replay/censor.h"
#include "json/escape.h"
#include "json/tokenizer.h"
#include "json/value.h"
#include "json/writer.h"

#include <agentwire/scrubber.h>

static aw_str stand_in(aw_redaction how)
{
    return how == AW_REDACT_LOGGED ? AW_STR("[redacted]") : AW_STR(AW_REDACTED);
}

/* Text: a form, a URL, a line of headers, or JSON that is damaged or stands in a string */

static const char *skip_over(const char *at, const char *end, const char *set)
{
    while (at < end && *at && strchr(set, *at))
        at++;
    return at;
}

static const char *skip_to(const char *at, const char *end, const char *set)
{
    while (at < end && !strchr(set, *at))
        at++;
    return at;
}

static aw_str quoted_value(const char *quote, const char *end)
{
    const char *at = quote + 1;

    while (at < end && *at != *quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return aw_str_between(quote + 1, at);
}

/* The credential that `name` introduces; empty if there is none. */
static aw_str value_after(aw_str name, bool is_in_query, const char *end)
{
    static const char stops[] = " \t\r\n&;,\"'";
    const char *at = name.data + name.len;

    if (aw_str_is(name, "Bearer") && at < end && *at == ' ')
        return aw_str_between(at + 1, skip_to(at + 1, end, stops));
    if (end - at > 3 && !memcmp(at, "://", 3)) {
        const char *host_end = skip_to(at + 3, end, " \t\r\n/?#\"'");
        const char *sign = memrchr(at, '@', (size_t)(host_end - at));
        return aw_str_between(at + 3, sign ? sign : at + 3);
    }
    aw_str part = aw_str_between(at, end);
    if (aw_str_take(&part, "\"\r\n\r\n") && aw_is_credential_field(name)) /* In a multipart form. */
        return aw_str_between(part.data, skip_to(part.data, end, "\r\n"));
    const char *sign = skip_over(at, end, "\"' ");
    if (sign == end || (*sign != '=' && *sign != ':') ||
        !(aw_is_credential_field(name) || (is_in_query && aw_str_is(name, "key"))))
        return aw_str_between(at, at);
    const char *value = skip_over(sign + 1, end, " ");
    if (value < end && (*value == '"' || *value == '\''))
        return quoted_value(value, end);
    if (*sign == ':') /* A header's value may have several words. */
        return aw_str_between(value, skip_to(value, end, "\r\n,\"'{["));
    return aw_str_between(value, skip_to(value, end, stops));
}

static bool is_in_name(char byte)
{
    return aw_is_alphanumeric(byte) || byte == '_' || byte == '-';
}

/* The first credential in `*rest`, which then starts after it; absent if there is none. */
static aw_str take_credential(aw_str *rest, const char *start)
{
    const char *end = aw_str_end(*rest);

    for (const char *at = rest->data; at < end;) {
        const char *name = at;
        while (at < end && is_in_name(*at))
            at++;
        if (at == name) {
            at++;
            continue;
        }
        bool is_in_query = name == start || name[-1] == '?' || name[-1] == '&';
        aw_str value = value_after(aw_str_between(name, at), is_in_query, end);
        if (value.len) {
            *rest = aw_str_between(aw_str_end(value), end);
            return value;
        }
    }
    return AW_NO_STR;
}

/* Appends `text` without its credentials, and returns whether it had any. */
static bool redact_text(aw_heap *heap, aw_buf *to, aw_str text, aw_redaction how)
{
    aw_str rest = text;
    size_t copied = 0;

    if (!text.data)
        return false;
    for (aw_str value; (value = take_credential(&rest, text.data)).data;) {
        size_t start = (size_t)(value.data - text.data);
        aw_buf_append(heap, to, (aw_str){text.data + copied, start - copied});
        aw_buf_append(heap, to, stand_in(how));
        copied = start + value.len;
    }
    aw_buf_append(heap, to, aw_str_skip(text, copied));
    return copied;
}

/* JSON */

typedef struct walk {
    aw_secrets *secrets;
    aw_redaction how;
    /* Takes a string that may hold credentials, or a string or number that is one. */
    void (*visit)(struct walk *job, const aw_value *value, bool is_secret);

    aw_buf *to;
    const char *copied;
    aw_buf text;
    aw_json *json;
} walk;

/* What was said in a conversation is for the model to repeat, and a schema holds no value. */
static bool is_content(const aw_value *member)
{
    static const char *const keys[] = {"contents",           "description", "input",
                                       "instructions",       "messages",    "prompt",
                                       "properties",         "system",      "systemInstruction",
                                       "system_instruction", NULL};

    return aw_is_among(aw_value_key(member), keys);
}

static bool names_secret(const aw_value *parent, const aw_value *member)
{
    aw_str place = aw_value_key(parent);
    aw_str key = aw_value_key(member);

    /* A schema only describes its properties. */
    if (aw_str_is(place, "properties") && aw_value_type(member) == AW_TYPE_OBJECT)
        return false;
    if (aw_str_is(place, "headers") || aw_str_is(place, "extra_headers") || aw_str_is(place, "env"))
        return aw_is_credential_header(key);
    if (aw_str_is(key, "value")) /* As in {"name":"Authorization","value":"..."}. */
        key = aw_value_text(aw_value_at(parent, 0));
    return aw_is_credential_field(key);
}

/* In any other text, what follows a word such as "token:" is likelier to be part of a prompt. */
static bool is_address_or_bearer(aw_str text)
{
    aw_str word =
        aw_str_take(&text, "Bearer ") || aw_str_contains(text, AW_STR("://")) ? text : AW_NO_STR;

    return word.len && !memchr(word.data, ' ', word.len);
}

static void walk_value(walk *job, const aw_value *value, bool is_secret)
{
    aw_type type = aw_value_type(value);

    if (type == AW_TYPE_STRING ? is_secret || job->how == AW_REDACT_LOGGED ||
                                     is_address_or_bearer(aw_value_text(value))
                               : is_secret && type == AW_TYPE_NUMBER)
        job->visit(job, value, is_secret);
    for (size_t i = 0; i < aw_value_count(value); i++) {
        const aw_value *inner = aw_value_at(value, i);
        if (is_secret || job->how == AW_REDACT_LOGGED || !is_content(inner))
            walk_value(job, inner, is_secret || names_secret(value, inner));
    }
}

/* NULL if it is not JSON. */
static aw_value *parse(aw_secrets *secrets, aw_str body)
{
    aw_value *root = NULL;

    if (body.len)
        aw_value_build(&secrets->heap, body, AW_DEFAULT_MAX_DEPTH, &root, NULL);
    return root;
}

/* Learning */

/* Adds `value` as that of a header `name`. A server may echo it as it was sent, or decoded. */
static void add_encoded(aw_secrets *secrets, const char *name, aw_str value)
{
    aw_buf decoded = {0};

    for (size_t i = 0; i < value.len; i++) {
        int high = value.data[i] == '%' && i + 2 < value.len ? aw_hex_value(value.data[i + 1]) : -1;
        int low = high < 0 ? -1 : aw_hex_value(value.data[i + 2]);
        aw_buf_push(&secrets->heap, &decoded, (char)(low < 0 ? value.data[i] : high * 16 + low));
        i += low < 0 ? 0 : 2;
    }
    aw_secrets_add_header(secrets, aw_str_from(name), value);
    if (decoded.len != value.len)
        aw_secrets_add_header(secrets, aw_str_from(name), aw_buf_view(&decoded));
    aw_buf_free(&secrets->heap, &decoded);
}

static void learn_text(aw_secrets *secrets, aw_str text)
{
    for (aw_str rest = text, value; (value = take_credential(&rest, text.data)).data;)
        add_encoded(secrets, "key", value);
}

static void learn_value(walk *job, const aw_value *value, bool is_secret)
{
    aw_str text = aw_value_text(value);

    if (!is_secret) {
        learn_text(job->secrets, text);
        return;
    }
    aw_str_take(&text, "Bearer ");
    aw_secrets_add_header(job->secrets, AW_STR("key"),
                          aw_without_scheme(aw_value_key(value), text));
}

aw_status aw_secrets_add_body(aw_secrets *secrets, aw_str body)
{
    aw_value *root = parse(secrets, body);

    if (root)
        walk_value(&(walk){secrets, .visit = learn_value}, root, false);
    else if (body.len)
        learn_text(secrets, body);
    aw_free(&secrets->heap, root);
    return secrets->heap.failure;
}

aw_status aw_secrets_add_query(aw_secrets *secrets, aw_str query)
{
    while (query.len) {
        aw_str field = aw_str_between(query.data, skip_to(query.data, aw_str_end(query), "&"));
        const char *sign = memchr(field.data, '=', field.len);
        aw_str name = aw_str_between(field.data, sign ? sign : field.data);
        bool is_named = aw_is_credential_field(name) || aw_str_is(name, "key");

        add_encoded(secrets, is_named ? "key" : "", aw_str_skip(field, name.len + (sign != NULL)));
        query = aw_str_skip(query, field.len + (field.len < query.len));
    }
    return secrets->heap.failure;
}

/* Taking out. All else is copied as it was written. */

static void redact_value(walk *job, const aw_value *value, bool is_secret)
{
    aw_heap *heap = &job->secrets->heap;
    aw_str written = aw_value_json(value);
    aw_str shown;

    job->text.len = 0;
    if (!is_secret && !redact_text(heap, &job->text, aw_value_text(value), job->how))
        return;
    if (!job->json && !(job->json = aw_json_new_on(heap)))
        return;
    aw_json_string(job->json, NULL, is_secret ? stand_in(job->how) : aw_buf_view(&job->text));
    aw_json_separator(job->json, "");
    AW_ASSUME(job->copied);
    aw_buf_append(heap, job->to, aw_str_between(job->copied, written.data));
    if (aw_json_output(job->json, &shown) == AW_OK)
        aw_buf_append(heap, job->to, shown);
    aw_json_clear(job->json);
    job->copied = aw_str_end(written);
}

static void redact_json(aw_secrets *secrets, aw_buf *to, const aw_value *root, aw_redaction how)
{
    aw_str whole = aw_value_json(root);
    walk job = {secrets, how, redact_value, to, .copied = whole.data};

    walk_value(&job, root, false);
    AW_ASSUME(job.copied);
    aw_buf_append(&secrets->heap, to, aw_str_between(job.copied, aw_str_end(whole)));
    aw_json_free(job.json);
    aw_buf_free(&secrets->heap, &job.text);
}

static void scrub(aw_secrets *secrets, aw_buf *text)
{
    aw_scrubber *scrubber = aw_scrubber_new(&secrets->heap.allocator, secrets);
    aw_status status = AW_ERR_NOMEM;
    aw_timed_bytes piece;

    if (scrubber) {
        aw_scrubber_add(scrubber, (aw_timed_bytes){.bytes = aw_buf_view(text)});
        aw_scrubber_finish(scrubber);
        for (text->len = 0; (status = aw_scrubber_next(scrubber, &piece)) == AW_OK;)
            aw_buf_append(&secrets->heap, text, piece.bytes);
    }
    if (status < 0)
        secrets->heap.failure = status;
    aw_scrubber_free(scrubber);
}

static void shorten_stars(aw_buf *text)
{
    const aw_str fewest = AW_STR(AW_REDACTED);
    aw_str rest = aw_buf_view(text);

    for (text->len = 0; rest.len;) {
        const char *row = memmem(rest.data, rest.len, fewest.data, fewest.len);
        size_t kept = row ? (size_t)(row - rest.data) + fewest.len : rest.len;

        memmove(text->data + text->len, rest.data, kept);
        text->len += kept;
        for (rest = aw_str_skip(rest, kept); rest.len;) {
            aw_str tagged = rest;
            if (aw_str_take(&tagged, "~") && aw_str_take_digits(&tagged).len &&
                aw_str_take(&tagged, "~"))
                rest = tagged;
            else if (!aw_str_take(&rest, "*"))
                break;
        }
    }
}

aw_status aw_secrets_redact(aw_secrets *secrets, aw_str text, aw_redaction how, aw_str *shown)
{
    aw_value *root = how == AW_REDACT_TARGET ? NULL : parse(secrets, text);
    aw_buf *to = &secrets->redacted;

    to->len = 0;
    if (root)
        redact_json(secrets, to, root, how);
    else if (text.len)
        redact_text(&secrets->heap, to, text, how);
    aw_free(&secrets->heap, root);
    if (secrets->patterns.count || aw_secrets_are_in(secrets, aw_buf_view(to)))
        scrub(secrets, to);
    if (how != AW_REDACT_LOGGED)
        shorten_stars(to);
    *shown = secrets->heap.failure ? AW_STR("") : aw_buf_view(to);
    return secrets->heap.failure;
}
