#include "replay/secrets.h"

#include "base/authorization.h"
#include "base/base64.h"
#include "base/utf8.h"
#include "json/escape.h"

enum {
    SHORTEST_SECRET = 5, /* Hiding less, such as the 1 of ?page=1, would garble a message. */
    SHORTEST_KEY = 16,   /* More letters and digits in a row than a UUID or a model's name has. */
    ALWAYS_TELLING = 16,
};

aw_secrets *aw_secrets_new(const aw_allocator *allocator)
{
    return aw_heap_new_owner(allocator, sizeof(aw_secrets));
}

void aw_secrets_free(aw_secrets *secrets)
{
    if (!secrets)
        return;
    aw_buf_free(&secrets->heap, &secrets->texts);
    aw_buf_free(&secrets->heap, &secrets->redacted);
    aw_patterns_free(&secrets->heap, &secrets->patterns);
    aw_heap_free_owner(&secrets->heap);
}

size_t aw_secrets_count(const aw_secrets *secrets)
{
    return secrets->count + secrets->patterns.count;
}

aw_str aw_secrets_next(const aw_secrets *secrets, aw_str last)
{
    aw_str all = aw_buf_view(&secrets->texts);
    const char *next = last.data ? aw_str_end(last) + 1 : all.data;

    return next < aw_str_end(all) ? aw_str_from(next) : AW_NO_STR;
}

/* Names */

/* What follows `word`, if `name` starts with it; otherwise absent. The case and the joints do not
 * count, so apiKey, API_KEY and api-key are all "apikey". */
static aw_str after_word(aw_str name, const char *word)
{
    size_t at = 0;

    for (; *word && at < name.len; at++)
        if (name.data[at] != '_' && name.data[at] != '-' && (name.data[at] | 0x20) != *word++)
            return AW_NO_STR;
    return *word ? AW_NO_STR : aw_str_skip(name, at);
}

static bool has_any(aw_str name, const char *const *words, bool must_end)
{
    for (; *words; words++) {
        for (size_t at = 0; at < name.len; at++) {
            aw_str rest = (name.data[at] | 0x20) == **words
                              ? after_word(aw_str_skip(name, at), *words)
                              : AW_NO_STR;
            if (rest.data && !(must_end && rest.len))
                return true;
        }
    }
    return false;
}

bool aw_is_credential_header(aw_str name)
{
    static const char *const words[] = {"auth", "bearer", "cookie",  "credential", "jwt",   "key",
                                        "pass", "secret", "session", "signature",  "token", NULL};

    return has_any(name, words, false);
}

bool aw_is_credential_field(aw_str name)
{
    static const char *const words[] = {
        "accesskey",  "accountkey",      "apikey",     "apikeys",          "auth",
        "authkey",    "authorization",   "bearer",     "cookie",           "cookies",
        "credential", "credentials",     "jwt",        "masterkey",        "passphrase",
        "passwd",     "password",        "privatekey", "secret",           "secretkey",
        "secrets",    "subscriptionkey", "token",      "connectionstring", NULL};

    return has_any(name, words, true);
}

/* Adding */

static bool is_placeholder(aw_str word)
{
    size_t digits = 0;

    for (size_t i = 0; i < word.len; i++)
        digits += aw_is_digit(word.data[i]);
    return word.len < AW_TELLING_RUN && (!digits || digits == word.len);
}

static void keep_any(aw_secrets *secrets, aw_str word)
{
    if (!word.len || memchr(word.data, '\0', word.len) ||
        !aw_buf_reserve(&secrets->heap, &secrets->texts, word.len + 1))
        return;
    aw_buf_append(&secrets->heap, &secrets->texts, word);
    aw_buf_push(&secrets->heap, &secrets->texts, '\0');
    secrets->count++;
}

static void keep(aw_secrets *secrets, aw_str word, size_t shortest, bool skips_placeholders)
{
    if (word.len >= shortest && !(skips_placeholders && is_placeholder(word)))
        keep_any(secrets, word);
}

/* A server may echo the B of "a=B; c=D" alone. The "=" that pads base64 follows no name. */
static aw_status add_words(aw_secrets *secrets, aw_str text, size_t shortest,
                           bool skips_placeholders)
{
    bool has_names = false;

    for (aw_str rest = text; rest.len;) {
        aw_str word = {rest.data, 0};
        while (word.len < rest.len && !strchr(" \t\r\n&;=,:\"'\\", rest.data[word.len]))
            word.len++;
        rest = aw_str_skip(rest, word.len);
        bool is_name = rest.len > 1 && rest.data[0] == '=' && !strchr("=&;, ", rest.data[1]);
        if (!is_name && word.len < text.len)
            keep(secrets, word, shortest, skips_placeholders);
        has_names |= is_name;
        rest = aw_str_skip(rest, rest.len > 0);
    }
    if (!has_names)
        keep(secrets, text, shortest, skips_placeholders);
    return secrets->heap.failure;
}

aw_status aw_secrets_add(aw_secrets *secrets, aw_str text)
{
    return add_words(secrets, aw_str_trim(text), SHORTEST_SECRET, false);
}

aw_status aw_secrets_add_exact(aw_secrets *secrets, aw_str text)
{
    keep_any(secrets, aw_str_trim(text));
    return add_words(secrets, aw_str_trim(text), SHORTEST_KEY, false);
}

aw_status aw_secrets_add_pattern(aw_secrets *secrets, aw_str pattern, aw_error *error)
{
    return aw_patterns_add(&secrets->heap, &secrets->patterns, pattern, error);
}

aw_status aw_secrets_include(aw_secrets *secrets, const aw_secrets *other)
{
    if (!other)
        return secrets->heap.failure;
    for (aw_str text = AW_NO_STR; (text = aw_secrets_next(other, text)).data;)
        keep_any(secrets, text);
    aw_patterns_borrow(&secrets->heap, &secrets->patterns, &other->patterns);
    return other->heap.failure ? secrets->heap.failure = other->heap.failure
                               : secrets->heap.failure;
}

static bool looks_like_key(aw_str value)
{
    size_t run = 0;

    for (size_t i = 0; i < value.len && run < SHORTEST_KEY; i++)
        run = aw_is_alphanumeric(value.data[i]) ? run + 1 : 0;
    return run == SHORTEST_KEY;
}

/* A server may echo what Basic authorization encodes. */
static void add_decoded(aw_secrets *secrets, aw_str encoded)
{
    aw_buf pair = {0};

    if (aw_base64_decode(&secrets->heap, &pair, encoded))
        add_words(secrets, aw_buf_view(&pair), SHORTEST_SECRET, true);
    aw_buf_free(&secrets->heap, &pair);
}

aw_status aw_secrets_add_header(aw_secrets *secrets, aw_str name, aw_str value)
{
    if (!aw_is_credential_header(name) && !looks_like_key(value))
        return secrets->heap.failure;
    if (value.len > strlen("Basic ") && !strncasecmp(value.data, "Basic ", strlen("Basic ")))
        add_decoded(secrets, aw_without_scheme(name, value));
    return add_words(secrets, aw_without_scheme(name, value), SHORTEST_SECRET, true);
}

/* Finding */

/* Reads up to `count` hexadecimal digits at `*at`. Negative if there are fewer. */
static int32_t take_hex(aw_str text, size_t *at, int count)
{
    int32_t value = 0;

    for (; count && *at < text.len && aw_hex_value(text.data[*at]) >= 0; count--)
        value = value * 16 + aw_hex_value(text.data[(*at)++]);
    return count ? -1 : value;
}

/* Reads the escape of JSON or of a URL at `*at` into `bytes`, and returns their number, or 0. */
static size_t take_escape(aw_str text, size_t *at, char *bytes)
{
    enum { MOST_BACKSLASHES = 8 }; /* JSON inside a string doubles them. */
    size_t start = (*at)++;
    int32_t unit;

    if (text.data[start] == '%') {
        if ((unit = take_hex(text, at, 2)) == '%') /* It was encoded twice. */
            unit = take_hex(text, at, 2);
        *bytes = (char)unit;
        return unit >= 0;
    }
    while (*at < text.len && text.data[*at] == '\\' && *at - start < MOST_BACKSLASHES)
        ++*at;
    if (*at == text.len)
        return 0;
    if (text.data[(*at)++] != 'u') {
        *bytes = aw_short_escapes[(uint8_t)text.data[*at - 1]];
        return 1;
    }
    return (unit = take_hex(text, at, 4)) < 0 ? 0 : aw_utf8_encode(bytes, (uint32_t)unit);
}

aw_echo aw_echo_at(aw_str secret, aw_str text, size_t start)
{
    aw_echo echo = {.end = start};

    while (echo.matched < secret.len && !(echo.is_open = echo.end == text.len)) {
        aw_str wanted = aw_str_skip(secret, echo.matched);
        char byte = text.data[echo.end];
        char bytes[4];
        size_t after = echo.end;
        size_t len = byte == '%' || byte == '\\' ? take_escape(text, &after, bytes) : 0;

        if (len && aw_str_starts_with(wanted, (aw_str){bytes, len})) {
            echo.matched += len;
            echo.end = after;
        } else if (byte == *wanted.data || (byte == '+' && *wanted.data == ' ')) {
            echo.matched++;
            echo.end++;
        } else {
            echo.is_open = !len && after == text.len;
            break;
        }
    }
    echo.is_whole = echo.matched == secret.len;
    echo.is_telling = echo.is_whole || echo.matched >= ALWAYS_TELLING ||
                      (echo.matched >= AW_TELLING_RUN && 2 * echo.matched >= secret.len);
    return echo;
}

bool aw_secrets_are_in(const aw_secrets *secrets, aw_str text)
{
    for (aw_str secret = AW_NO_STR; (secret = aw_secrets_next(secrets, secret)).data;)
        for (size_t at = 0; (at = aw_next_echo_start(secret, text, at)) < text.len; at++)
            if (aw_echo_at(secret, text, at).is_telling)
                return true;
    return false;
}

/* Hiding */

static bool is_plain_word(aw_str text)
{
    while (text.len && text.data[0] >= 'a' && text.data[0] <= 'z')
        text = aw_str_skip(text, 1);
    return !text.len;
}

/* The "required" of sk-no-key-required is left alone. */
static void hide_runs(aw_str secret, aw_str original, char *shown)
{
    size_t least = aw_least(secret.len, AW_TELLING_RUN);

    for (size_t at = 0; at + least <= original.len; at++) {
        aw_str run = {original.data + at, least};
        const char *found = memmem(secret.data, secret.len, run.data, run.len);
        if (!found || (found > secret.data && is_plain_word(run)))
            continue;
        size_t most = aw_least((size_t)(aw_str_end(secret) - found), original.len - at);
        memset(shown + at, '*', aw_common_prefix(found, run.data, most));
    }
}

static void hide_echoes(aw_str secret, aw_str original, char *shown)
{
    for (size_t at = 0; (at = aw_next_echo_start(secret, original, at)) < original.len; at++) {
        aw_echo echo = aw_echo_at(secret, original, at);
        if (echo.is_whole)
            memset(shown + at, '*', echo.end - at);
    }
}

static void hide_matches(aw_heap *heap, const aw_patterns *patterns, aw_str original, char *shown)
{
    aw_search search = {.heap = heap};

    aw_search_in(&search, original);
    for (size_t i = 0; i < patterns->count; i++)
        for (search.end = 0;
             aw_search_from(&search, &patterns->items[i], search.end, 0) == AW_FOUND;)
            memset(shown + search.start, '*', search.end - search.start);
    aw_search_free(&search);
}

/* Secrets may overlap, so each is looked for in the text as it came. */
bool aw_secrets_hide(const aw_secrets *secrets, char *message, size_t len)
{
    aw_heap heap = secrets->heap;
    aw_buf original = {0};
    bool copied = !heap.failure && aw_buf_set(&heap, &original, (aw_str){message, len});

    for (aw_str secret = AW_NO_STR; copied && (secret = aw_secrets_next(secrets, secret)).data;) {
        hide_runs(secret, aw_buf_view(&original), message);
        hide_echoes(secret, aw_buf_view(&original), message);
    }
    hide_matches(&heap, &secrets->patterns, aw_buf_view(&original), message);
    if (heap.failure)
        memset(message, '*', len);
    aw_buf_free(&heap, &original);
    return !heap.failure;
}
