/* Tells the prefix of a line from the rest. */
#include "base/message.h"
#include "log.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_PREFIX = 512 };

#define BLANKS " \t"
#define SPACES BLANKS "\r\n"
#define DIGITS "0123456789"

bool starts_with(aw_str text, const char *start)
{
    return text.len >= strlen(start) && !memcmp(text.data, start, strlen(start));
}

bool has_shape(aw_str text, aw_str shape)
{
    for (size_t i = 0; i < shape.len; i++)
        if (i == text.len ||
            (isdigit((unsigned char)shape.data[i]) ? !isdigit((unsigned char)text.data[i])
                                                   : text.data[i] != shape.data[i]))
            return false;
    return true;
}

static bool starts_in(aw_str text, const char *set)
{
    return text.len && *text.data && strchr(set, *text.data);
}

static aw_str skip_all(aw_str text, const char *set)
{
    while (starts_in(text, set))
        text = text_after(text, 1);
    return text;
}

/* Skips blanks and colours. */
static aw_str skip_gap(aw_str text)
{
    for (text = skip_all(text, BLANKS); starts_with(text, "\033[");) {
        aw_str end = skip_all(text_after(text, 2), DIGITS ";");
        if (!starts_in(end, "m"))
            break;
        text = skip_all(text_after(end, 1), BLANKS);
    }
    return text;
}

/* Takes the next word and the gap after it. The word is empty at the line's end. */
static aw_str take_word(aw_str *text)
{
    aw_str word = skip_gap(*text);
    aw_str rest = word;

    while (rest.len && !starts_in(rest, SPACES "\033"))
        rest = text_after(rest, 1);
    *text = skip_gap(rest);
    return (aw_str){word.data, word.len - rest.len};
}

/* A time of day, a date or both, perhaps in brackets. */
static bool is_time(aw_str word)
{
    if (skip_all(word, DIGITS "-:.,/+TZ[]").len)
        return false;
    for (; word.len; word = text_after(word, 1))
        if (has_shape(word, aw_str_from("00:00:00")) ||
            has_shape(word, aw_str_from("0000-00-00")) ||
            has_shape(word, aw_str_from("0000/00/00")))
            return true;
    return false;
}

static bool is_pod(aw_str word)
{
    return starts_with(word, "[pod/") && word.data[word.len - 1] == ']';
}

aw_str container_of(aw_str line)
{
    aw_str name = take_word(&line);

    return is_pod(name) || (!is_time(name) && aw_str_is(take_word(&line), "|")) ? name
                                                                                : (aw_str){0};
}

static bool starts_field(aw_str text)
{
    return starts_with(text, "data:") || starts_with(text, "event:") || starts_with(text, "id:") ||
           starts_with(text, "retry:") || starts_with(text, ":");
}

bool starts_bare(aw_str line)
{
    /* A binary frame starts with its length. */
    if (line.len && !line.data[0])
        return true;
    line = skip_all(line, BLANKS);
    return starts_field(line) || starts_with(line, "{") ||
           (starts_with(line, "[") && starts_in(skip_all(text_after(line, 1), BLANKS), "{\r\n"));
}

/* Tells a record from the JSON that many programs log. */
static bool is_known_record(aw_str text)
{
    aw_reader *reader = need(aw_reader_new(NULL));
    const aw_event *event;

    aw_reader_lend(reader, text.data, text.len);
    while (aw_reader_next(reader, &event) == AW_OK)
        continue;
    bool known = aw_reader_dialect(reader) || starts_with(text, "{\"agentwire\":");
    aw_reader_free(reader);
    return known;
}

/* Whether this is the start of an object or an array that the line does not finish. */
static bool opens_json(aw_str text)
{
    aw_str inside = skip_all(text, "[{" SPACES);
    bool has_end = text.data[text.len - 1] == '\n';

    while (text.len && starts_in(text_after(text, text.len - 1), SPACES))
        text.len--;
    return starts_in(text, "[{") && (!inside.len || starts_in(inside, "\"")) &&
           !(has_end && starts_in(text_after(text, text.len - 1), "}]"));
}

/* Whether the text is a field as hardly any message has it. */
static bool is_plain_field(aw_str text)
{
    aw_str rest = text;

    if (starts_with(text, "data:"))
        return starts_in(skip_all(text_after(text, strlen("data:")), BLANKS), "{");
    return aw_str_is(take_word(&rest), "event:") && take_word(&rest).len && starts_in(rest, "\r\n");
}

prefix_kind find_prefix(aw_str line, aw_str *prefix)
{
    aw_str rest = line;

    for (aw_str word; (word = take_word(&rest)).len && rest.len;) {
        *prefix = (aw_str){line.data, line.len - rest.len};
        if (prefix->len > LONGEST_PREFIX || starts_in(word, "{"))
            break;
        bool certain = is_time(word) || is_pod(word) || aw_str_is(word, "|");
        bool indented = prefix->len > 2 && starts_with(text_after(*prefix, prefix->len - 2), "  ");

        if (certain && !indented && (starts_field(rest) || opens_json(rest)))
            return PREFIX_CERTAIN;
        if (is_plain_field(rest) ||
            ((starts_with(rest, "{") || starts_with(rest, "[{")) && is_known_record(rest)))
            return certain ? PREFIX_CERTAIN : PREFIX_POSSIBLE;
    }
    return PREFIX_NONE;
}

/* A word by which a log of both sides of a connection tells them apart. */
static bool is_direction(aw_str word)
{
    static const char *const words[] = {"stdin",  "stdout",   "in",     "out",   "client",
                                        "server", "agent",    "send",   "sent",  "sending",
                                        "recv",   "received", "\u2190", "\u2192"};

    word = skip_all(word, "[");
    while (word.len && strchr("]:", word.data[word.len - 1]))
        word.len--;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (word.len == strlen(words[i]) && !strncasecmp(word.data, words[i], word.len))
            return true;
    return starts_in(skip_all(word, "-="), "<>") && !skip_all(word, "-=<>").len;
}

bool match_prefix(aw_str line, aw_str model, aw_str *prefix, aw_str *time)
{
    const char *container = container_of(model).data;
    aw_str rest = line;

    for (aw_str wanted; (wanted = take_word(&model)).len;) {
        aw_str word = take_word(&rest);

        *time = is_time(word) ? word : (aw_str){0};
        if (time->data ? is_time(wanted)
                       : word.len == wanted.len && !memcmp(word.data, wanted.data, word.len))
            continue;
        if (wanted.data == container || !is_direction(word) || !is_direction(wanted))
            return false;
    }
    *prefix = (aw_str){line.data, line.len - rest.len};
    return true;
}
