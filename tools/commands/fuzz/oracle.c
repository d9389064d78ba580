#include "oracle.h"

#include "base/message.h"
#include "consumer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void hold_call(contents *held, const aw_call *call)
{
    aw_call_status status = aw_call_get_status(call);

    held->calls =
        with_room(held->calls, &held->call_capacity, held->call_count + 1, sizeof *held->calls);
    held_call *kept = &held->calls[held->call_count++];
    *kept = (held_call){.status = status};
    buffer_add(&kept->name, aw_call_name(call));
    /* Where the rest of a cut call is taken for a new one, it has no name. */
    held->has_late_text |= held->cut_count && !kept->name.len;
    held->cut_count += status == AW_CALL_TRUNCATED;
    held->malformed_count += status == AW_CALL_MALFORMED;
    bool is_whole = status != AW_CALL_TRUNCATED && status != AW_CALL_MALFORMED;
    buffer_add(&kept->text, is_whole ? aw_call_json(call) : aw_call_text(call));
    if (is_whole)
        aw_value_parse(NULL, buffer_text(&kept->text), &kept->arguments, NULL);
    held->digest +=
        hash_on(hash_on(hash_on(held->call_count, aw_call_id(call)), aw_call_name(call)),
                buffer_text(&kept->text));
}

static void note_error(contents *held, const aw_diagnostic *diagnostic)
{
    held->has_late_text |= !strcmp(diagnostic->rule, "order/not-open");
    if (diagnostic->severity != AW_ERROR || held->first_rule)
        return;
    held->first_rule = diagnostic->rule;
    snprintf(held->first_error, sizeof held->first_error, "%s", diagnostic->message);
}

void read_contents(aw_str stream, const char *dialect, contents *held)
{
    aw_options *options = need(aw_options_new(NULL));
    uint64_t text_hash = 0;
    const aw_event *event;
    aw_status status;

    *held = (contents){0};
    if (dialect)
        aw_options_set_dialect(options, dialect);
    aw_options_set_events(options, AW_WANT(AW_EVENT_CALL_DONE) | AW_WANT(AW_EVENT_TEXT) |
                                       AW_WANT(AW_EVENT_RUN_END) | AW_WANT(AW_EVENT_DIAGNOSTIC));
    aw_reader *reader = need(aw_reader_new(options));
    aw_reader_lend(reader, stream.data, stream.len);
    aw_reader_finish(reader);
    while ((status = aw_reader_next(reader, &event)) == AW_OK) {
        if (event->kind == AW_EVENT_CALL_DONE)
            hold_call(held, event->call);
        else if (event->kind == AW_EVENT_TEXT)
            text_hash = hash_on(text_hash, event->text);
        else if (event->kind == AW_EVENT_RUN_END)
            held->is_truncated |= event->run->finish == AW_FINISH_TRUNCATED;
        else
            note_error(held, event->diagnostic);
    }
    if (status == AW_ERR_NOMEM)
        need_ok(status);
    held->digest += text_hash;
    held->dialect = aw_reader_dialect(reader);
    held->is_truncated |= aw_reader_outcome(reader) == AW_OUTCOME_TRUNCATED;
    held->has_failed = aw_reader_outcome(reader) == AW_OUTCOME_FAILED;
    held->is_broken = aw_reader_is_broken(reader);
    aw_reader_free(reader);
    aw_options_free(options);
}

void free_contents(contents *held)
{
    for (size_t i = 0; i < held->call_count; i++) {
        free(held->calls[i].name.data);
        free(held->calls[i].text.data);
        aw_value_free(held->calls[i].arguments);
    }
    free(held->calls);
    *held = (contents){0};
}

const char *flaw_of(const contents *variant, const contents *original)
{
    if (variant->is_truncated && !original->is_truncated)
        return "it stops short";
    if (variant->cut_count > original->cut_count)
        return "a call is cut short";
    return variant->malformed_count > original->malformed_count ? "a call is malformed" : NULL;
}

bool take_printed_call(aw_str *output, printed_call *call)
{
    static const char key[] = "\"arguments\"";

    for (;;) {
        aw_value_free(call->value);
        call->value = NULL;
        if (!take_line(output, &call->line))
            return false;
        if (!memmem(call->line.data, call->line.len, key, sizeof key - 1))
            continue;
        /* A program that pastes cut arguments into its line prints no JSON. */
        if (aw_value_parse(NULL, call->line, &call->value, NULL) != AW_OK
                ? call->line.data[0] == '{'
                : aw_value_get(call->value, "arguments") != NULL)
            return true;
    }
}

static bool same_text(aw_str a, aw_str b)
{
    return a.len == b.len && (!a.len || !memcmp(a.data, b.data, a.len));
}

/* Numbers count as doubles, which is all that most consumers keep of them. */
static void note_difference(void *is_same, aw_str pointer, const aw_value *a, const aw_value *b)
{
    double x;
    double y;

    (void)pointer;
    *(bool *)is_same &= aw_value_double(a, &x) && aw_value_double(b, &y) && x <= y && y <= x;
}

static bool same_value(const aw_value *a, const aw_value *b)
{
    bool is_same = true;

    need_ok(aw_value_diff(NULL, a, b, note_difference, &is_same));
    return is_same;
}

bool is_same_call(const printed_call *printed, const held_call *held)
{
    const aw_value *arguments = aw_value_get(printed->value, "arguments");
    aw_value *parsed = NULL;

    if (!held->arguments || !arguments ||
        !same_text(aw_value_text(aw_value_get(printed->value, "name")), buffer_text(&held->name)))
        return false;
    if (same_value(held->arguments, arguments))
        return true;
    /* Some clients keep the arguments as JSON text, and none as no text. */
    aw_str text = aw_value_text(arguments);
    if (aw_value_type(arguments) == AW_TYPE_STRING)
        aw_value_parse(NULL, text.len ? text : aw_str_from("{}"), &parsed, NULL);
    bool is_same = parsed && same_value(held->arguments, parsed);
    aw_value_free(parsed);
    return is_same;
}
