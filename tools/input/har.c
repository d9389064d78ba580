#include "har.h"

#include "base/message.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LOG_DEPTH = 2, ENTRIES_DEPTH = 3, LONGEST_START = 4096, LONGEST_KEY = 16 };

bool sniff_har(void *context, aw_str text)
{
    static const char start[] = "{\"log\":{";
    har_sniffer *s = context;

    for (size_t i = 0; i < text.len && s->verdict == HAR_UNDECIDED; i++, s->seen++) {
        bool is_mark = s->seen < 3 && text.data[i] == "\xEF\xBB\xBF"[s->seen];
        bool is_space = text.data[i] && strchr(" \t\r\n", text.data[i]);

        if (text.data[i] == start[s->matched])
            s->verdict = start[++s->matched] ? HAR_UNDECIDED : HAR_YES;
        else if ((!is_mark && !is_space) || s->seen > LONGEST_START)
            s->verdict = HAR_NO;
    }
    return s->verdict == HAR_UNDECIDED;
}

static int sextet_of(char letter)
{
    return letter >= 'A' && letter <= 'Z'   ? letter - 'A'
           : letter >= 'a' && letter <= 'z' ? letter - 'a' + 26
           : letter >= '0' && letter <= '9' ? letter - '0' + 52
           : letter == '+' || letter == '-' ? 62
           : letter == '/' || letter == '_' ? 63
                                            : -1;
}

/* Exporters differ in alphabet, padding and line breaks, and some pad each chunk. */
static bool add_base64(buffer *to, aw_str text)
{
    unsigned bits = 0, bit_count = 0;

    to->data = with_room(to->data, &to->capacity, to->len + text.len, 1);
    for (size_t i = 0; i < text.len; i++) {
        int sextet = sextet_of(text.data[i]);

        if (text.data[i] == '=')
            bit_count = 0;
        else if (sextet < 0 && text.data[i] != '\r' && text.data[i] != '\n')
            return false;
        if (sextet < 0)
            continue;
        bits = bits << 6 | (unsigned)sextet;
        if ((bit_count += 6) >= 8)
            to->data[to->len++] = (char)(bits >> (bit_count -= 8));
    }
    return true;
}

static void add_field(buffer *to, const char *name, aw_str value)
{
    while (value.len) {
        const char *end = memchr(value.data, '\n', value.len);
        size_t len = end ? (size_t)(end - value.data) : value.len;

        buffer_add(to, aw_str_from(name));
        buffer_add(to, (aw_str){value.data, len});
        buffer_add(to, aw_str_from("\n"));
        len += end != NULL;
        value = (aw_str){value.data + len, value.len - len};
    }
}

/* Chrome keeps the events of an EventSource, but not its body. Ids are left out: it repeats the
 * last one on an event that had none. */
static void add_events(buffer *to, const aw_value *events)
{
    const aw_value *event;

    for (size_t i = 0; (event = aw_value_at(events, i)); i++) {
        aw_str name = aw_value_text(aw_value_get(event, "eventName"));
        aw_str data = aw_value_text(aw_value_get(event, "data"));

        if (!data.len)
            continue;
        if (!aw_str_is(name, "message"))
            add_field(to, "event: ", name);
        add_field(to, "data: ", data);
        buffer_add(to, aw_str_from("\n"));
    }
}

/* `room` holds the body unless the entry does. */
static void describe(har_entry *entry, const aw_value *root, buffer *room)
{
    const aw_value *content = aw_value_find(root, aw_str_from("/response/content"));
    const char *type = aw_value_string(aw_value_get(content, "mimeType"));
    aw_str text = aw_value_text(aw_value_get(content, "text"));
    bool is_coded = aw_str_is(aw_value_text(aw_value_get(content, "encoding")), "base64");

    if (!text.len)
        add_events(room, aw_value_get(root, "_eventSourceMessages"));
    else if (is_coded && !add_base64(room, text))
        entry->fault = "the response's body is not the base64 that it is said to be";
    entry->body = text.len && !is_coded ? text : buffer_text(room);
    entry->request_body = aw_value_text(aw_value_find(root, aw_str_from("/request/postData/text")));
    entry->lacks_events = !entry->body.len && type && strcasestr(type, "text/event-stream");
}

static void keep(har_splitter *s, const char *from, const char *to)
{
    s->is_too_large |= s->entry.len + (size_t)(to - from) > s->largest_entry;
    if (!s->is_too_large)
        buffer_add(&s->entry, (aw_str){from, (size_t)(to - from)});
}

static void end_entry(har_splitter *s)
{
    har_entry entry = {.index = s->count++};
    aw_value *root = NULL;
    buffer room = {0};
    aw_error error;

    if (s->is_too_large)
        entry.fault = "the entry is too large; --max-memory raises the limit";
    else if (aw_value_parse(NULL, buffer_text(&s->entry), &root, &error) != AW_OK)
        entry.fault = error.message;
    else
        describe(&entry, root, &room);
    s->handle(s->context, &entry);
    aw_value_free(root);
    free(room.data);
    s->entry.len = 0;
    s->is_too_large = false;
}

static void take_string_byte(har_splitter *s, const char *at)
{
    s->in_string = s->after_backslash || *at != '"';
    s->after_backslash = !s->after_backslash && *at == '\\';
    if (s->in_string && s->depth == LOG_DEPTH && s->key.len < LONGEST_KEY)
        buffer_add(&s->key, (aw_str){at, 1});
}

/* Only brackets and strings are followed here. The parser judges each entry. */
bool split_har(void *context, aw_str text)
{
    har_splitter *s = context;
    const char *start = text.data, *end = text.data + text.len;

    for (const char *at = start; at < end && s->place != AFTER_ENTRIES; at++) {
        if (s->in_string) {
            take_string_byte(s, at);
        } else if (*at == '"') {
            s->in_string = true;
            s->key.len = 0;
        } else if (*at == '{' || *at == '[') {
            if (s->depth == LOG_DEPTH && *at == '[' && aw_str_is(buffer_text(&s->key), "entries"))
                s->place = IN_ENTRIES;
            if (s->depth++ == ENTRIES_DEPTH)
                start = at;
        } else if ((*at == '}' || *at == ']') && s->depth) {
            if (--s->depth == LOG_DEPTH && s->place == IN_ENTRIES)
                s->place = AFTER_ENTRIES;
            if (s->depth == ENTRIES_DEPTH && s->place == IN_ENTRIES) {
                keep(s, start, at + 1);
                end_entry(s);
            }
        }
    }
    if (s->place == IN_ENTRIES && s->depth > ENTRIES_DEPTH)
        keep(s, start, end);
    return true;
}

bool end_har(har_splitter *splitter)
{
    free(splitter->key.data);
    free(splitter->entry.data);
    /* JSON that only starts like an archive has no entries, and ends whole. */
    return splitter->place == AFTER_ENTRIES ||
           (splitter->place == BEFORE_ENTRIES && !splitter->depth);
}
