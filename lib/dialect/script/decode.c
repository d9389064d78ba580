/* A reply that is written by hand, a JSON line for each part. Lines of `calls` are such lines too.
 *
 * No producer's habits have to be borne, so whatever is not understood is an error. */
#include "base/spelling.h"
#include "dialect/provider.h"

#include <stdio.h>

#define MISTAKE(reply, where, ...)             \
    (aw_sink_lose_call((reply)->decoder.sink), \
     AW_REPLY_REPORT(reply, AW_RULE_UNREADABLE_FIELD, where, __VA_ARGS__))

typedef struct {
    const char *key; /* That makes a line this part. */
    aw_key_list others;
    void (*take)(aw_reply *reply, aw_token *line); /* NULL for a call. */
} part;

/* Text */

static void say(aw_reply *reply, aw_token *line, const char *key, aw_message_kind kind)
{
    aw_reply_say(reply, kind, aw_need_string(&reply->decoder, line, key));
}

static void take_text(aw_reply *reply, aw_token *line)
{
    say(reply, line, "text", AW_MESSAGE_TEXT);
}

static void take_reasoning(aw_reply *reply, aw_token *line)
{
    aw_reply_close_message(reply, AW_MESSAGE_TEXT);
    say(reply, line, "reasoning", AW_MESSAGE_REASONING);
}

/* Ends */

static void take_finish(aw_reply *reply, aw_token *line)
{
    aw_str word = aw_need_text(&reply->decoder, line, "finish");
    aw_finish finish = aw_known_finish(word);

    for (aw_finish each = AW_FINISH_STOP; each <= AW_FINISH_TRUNCATED; each++)
        finish = aw_str_is(word, aw_finish_name(each)) ? each : finish;
    if (word.data && !finish)
        MISTAKE(reply, aw_tape_get(line, "finish"),
                "\"finish\" takes stop, length, filtered, interrupted, cancelled or truncated; "
                "not \"%.*s\"",
                AW_QUOTED(word));
    if (!finish || finish == AW_FINISH_FAILED) {
        aw_reply_fail(reply, AW_NO_STR, AW_STR("the model could not finish its response"));
        return;
    }
    aw_reply_settle(reply);
    aw_sink_run_end(reply->decoder.sink, finish, AW_NO_STR);
    reply->active = false;
}

/* The status becomes the error's code, where a server finds it. */
static void take_error(aw_reply *reply, aw_token *line)
{
    aw_token *status = aw_tape_get(line, "status");
    uint64_t number = aw_count_of(status);
    bool is_status = number >= 400 && number <= 599;
    aw_str message = aw_need_text(&reply->decoder, line, "error");
    char code[4];

    if (status && !is_status)
        MISTAKE(reply, status, "an error's \"status\" is a number from 400 to 599");
    snprintf(code, sizeof code, "%u", (unsigned)(number % 1000));
    aw_reply_fail(reply, is_status ? aw_str_from(code) : AW_NO_STR,
                  message.data ? message : AW_STR("an error"));
}

/* Calls */

static bool is_set(aw_token *line, const char *key)
{
    return aw_tape_is(aw_tape_get(line, key), AW_TOKEN_TRUE);
}

/* Returns whether all of them are strings, or absent. */
static bool check_strings(aw_reply *reply, aw_token *line, aw_key_list keys)
{
    for (; *keys; keys++)
        if (aw_tape_get(line, *keys) && !aw_need_string(&reply->decoder, line, *keys))
            return false;
    return true;
}

/* Whether the arguments are whole is judged anew, but a call that was not stays so. */
static aw_call_status stated_status(aw_reply *reply, aw_token *line)
{
    aw_token *word = aw_tape_get_kind(line, "status", AW_TOKEN_STRING);

    for (aw_call_status status = AW_CALL_VALID; status <= AW_CALL_TRUNCATED; status++)
        if (!word || aw_tape_equals(word, aw_call_status_name(status)))
            return status;
    MISTAKE(reply, word, "\"%.*s\" is no status of a call", AW_QUOTED(aw_token_raw(word)));
    return AW_CALL_MALFORMED;
}

/* Returns false after a mistake. */
static bool add_arguments(aw_reply *reply, aw_item call, aw_token *line)
{
    aw_sink *sink = reply->decoder.sink;
    aw_token *value = aw_tape_member(line, "arguments");
    aw_token *text = aw_tape_get_kind(line, "arguments_text", AW_TOKEN_STRING);
    bool is_empty =
        text && !text->len && aw_tape_is(value, AW_TOKEN_OBJECT) && !aw_tape_first_key(value);

    if (text)
        aw_sink_append(sink, call, text);
    else if (value)
        aw_sink_call_value(sink, call, value);
    if (!value || is_empty)
        return true;
    /* `calls` always prints a status, and so may print the arguments of a tool that takes text. */
    if (value->kind == AW_TOKEN_STRING && value->len && *value->text == '{' &&
        !aw_tape_get(line, "status")) {
        MISTAKE(reply, value,
                "write \"arguments\" as an object, or its text as \"arguments_text\"");
        return false;
    }
    if (text && value->kind != AW_TOKEN_STRING && !aw_sink_call_agrees(sink, call, value)) {
        MISTAKE(reply, text, "\"arguments\" and \"arguments_text\" differ");
        return false;
    }
    return true;
}

static void add_result(aw_reply *reply, aw_item call, aw_token *line, aw_str id)
{
    aw_sink *sink = reply->decoder.sink;
    aw_token *output = aw_tape_get_kind(line, "output", AW_TOKEN_STRING);

    if (output && !is_set(line, "output_partial")) {
        aw_sink_result_string(sink, call, id, output, is_set(line, "is_error"));
        return;
    }
    if (output)
        aw_sink_output_snapshot(sink, call, output);
    aw_sink_call_end(sink, call);
}

static void take_call(aw_reply *reply, aw_token *line, bool is_sound)
{
    aw_sink *sink = reply->decoder.sink;
    aw_call_status status = stated_status(reply, line);
    aw_call_info info = {.id = aw_reply_field(reply, line, "id"),
                         .name = aw_reply_field(reply, line, "name"),
                         .name_space = aw_reply_field(reply, line, "namespace"),
                         .agent = aw_reply_field(reply, line, "agent"),
                         .flags = is_set(line, "server") ? AW_CALL_SERVER : 0,
                         .is_new = true};

    if (is_set(line, "repeat")) /* An earlier line has the call, which must not run twice. */
        return;
    aw_item call = aw_reply_open_call_as(reply, &info);
    is_sound &= check_strings(
        reply, line,
        AW_KEYS("name", "id", "namespace", "agent", "status", "arguments_text", "output"));
    is_sound &= add_arguments(reply, call, line);
    if (!is_sound || status == AW_CALL_MALFORMED)
        aw_sink_call_spoil(sink, call,
                           is_sound ? "its line says that it was malformed"
                                    : "its line has a mistake");
    aw_sink_call_close(sink, call,
                       status == AW_CALL_TRUNCATED ? AW_CLOSE_WITHDRAWN : AW_CLOSE_FINAL);
    add_result(reply, call, line, info.id);
}

/* Lines */

static const part parts[] = {
    {"name",
     AW_KEYS("arguments", "arguments_text", "id", "namespace", "status", "output", "is_error",
             "output_partial", "server", "agent", "repeat", "index", "errors", "source", "file",
             "started_ms", "duration_ms"),
     NULL},
    {"text", NULL, take_text},
    {"reasoning", NULL, take_reasoning},
    {"finish", NULL, take_finish},
    {"error", AW_KEYS("status"), take_error},
};

/* What other formats call a key, and then what a script does. */
static const char *const synonyms[][2] = {
    {"args", "arguments"},       {"input", "arguments"},
    {"parameters", "arguments"}, {"tool", "name"},
    {"content", "text"},         {"thinking", "reasoning"},
    {"finish_reason", "finish"}, {"stop_reason", "finish"},
    {"result", "output"},
};

static const part *part_of(aw_token *line)
{
    for (const part *each = parts; each < parts + AW_COUNT(parts); each++)
        if (aw_tape_member(line, each->key))
            return each;
    return NULL;
}

static bool allows(const part *kind, const aw_token *key)
{
    for (aw_key_list other = kind->others; other && *other; other++)
        if (aw_tape_spells(key, aw_str_from(*other)))
            return true;
    return aw_tape_spells(key, aw_str_from(kind->key));
}

/* The key that was most likely meant; NULL if none is near. */
static const char *meant_by(aw_str key)
{
    for (size_t i = 0; i < AW_COUNT(synonyms); i++)
        if (aw_str_is(key, synonyms[i][0]))
            return synonyms[i][1];
    return aw_nearest_name(key, AW_KEYS("name", "arguments", "text", "reasoning", "finish", "error",
                                        "status", "namespace", "output"));
}

/* Returns whether the line has only the keys of its part. */
static bool check_keys(aw_reply *reply, aw_token *line, const part *kind)
{
    for (aw_token *key = aw_tape_first_key(line); key; key = aw_tape_next_key(key)) {
        aw_str name = aw_token_raw(key);
        bool is_repeated = aw_tape_find(line, name) != key + 1 && aw_tape_find(line, name);
        if (kind && allows(kind, key) && !is_repeated)
            continue;
        const char *meant = meant_by(name);
        if (is_repeated)
            MISTAKE(reply, key, "\"%.*s\" comes twice", AW_QUOTED(name));
        else if (meant && !aw_str_is(name, meant))
            MISTAKE(reply, key, "a script has no key \"%.*s\"; did you mean \"%s\"?",
                    AW_QUOTED(name), meant);
        else if (kind)
            MISTAKE(reply, key,
                    "a line with \"%s\" cannot have \"%.*s\"; each part has its own line",
                    kind->key, AW_QUOTED(name));
        else
            continue;
        return false;
    }
    if (!kind)
        MISTAKE(reply, line, "a line of a script has text, reasoning, name, finish or error");
    return kind;
}

/* A first line with a slip in it counts too, or it would be skipped as a line of a log. An error
 * without a status does not: that is how a server refuses. */
static bool recognises(aw_token *line)
{
    const part *kind = part_of(line);
    bool has_slip = false;

    if (aw_tape_member(line, "name") && aw_tape_member(line, "arguments"))
        return !aw_tape_member(line, "type");
    for (aw_token *key = aw_tape_first_key(line); key; key = aw_tape_next_key(key)) {
        if (kind && allows(kind, key))
            continue;
        if (!meant_by(aw_token_raw(key)))
            return false;
        has_slip = true;
    }
    if (kind && kind->take == take_error)
        return aw_tape_get_kind(line, "error", AW_TOKEN_STRING) && aw_tape_get(line, "status") &&
               !has_slip;
    return kind || (has_slip && !aw_tape_member(line, "status") && !aw_tape_member(line, "result"));
}

static aw_decoded decode(aw_decoder *decoder, aw_token *line)
{
    aw_reply *reply = (aw_reply *)decoder;
    const part *kind = part_of(line);

    aw_reply_catch_up(reply);
    if (!reply->active)
        aw_reply_start(reply, NULL, NULL);
    bool is_sound = check_keys(reply, line, kind);
    if (kind && !kind->take)
        take_call(reply, line, is_sound);
    else if (kind)
        kind->take(reply, line);
    return aw_reply_decoded(reply);
}

/* A script needs no last line. */
static void finish(aw_decoder *decoder)
{
    aw_reply *reply = (aw_reply *)decoder;

    aw_reply_catch_up(reply);
    if (reply->active)
        aw_reply_end(reply);
}

const aw_dialect aw_script_dialect = {
    .info = {.name = "script", .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(aw_reply),
    .markers = AW_KEYS("\"text\"", "\"name\"", "\"arguments\"", "\"reasoning\"", "\"finish\""),
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = aw_reply_release,
    .mutation = {.payloads = AW_KEYS("text", "reasoning"),
                 .verbatim = AW_KEYS("arguments"),
                 .refuses_unknown_keys = true},
};
