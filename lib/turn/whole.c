/* A turn as its API returns it without streaming. */
#include "turn/turn.h"

#include "json/fingerprint.h"

/* What a caller would act on. */
typedef struct {
    size_t call_count;
    uint64_t arguments; /* The sum of the fingerprints of those that are whole. */
} gist;

static void add_call(aw_heap *heap, gist *sum, aw_str arguments)
{
    aw_buf padded = {0};

    sum->call_count++;
    if (arguments.data && aw_buf_append(heap, &padded, arguments))
        sum->arguments += aw_fingerprint_of_text(heap, aw_buf_view(&padded), true);
    aw_buf_free(heap, &padded);
}

/* A whole reply has no way to say some things, such as that a call's object was never closed.
 * Rather than know which, this reads it back. */
static bool reads_the_same(aw_turn *turn, aw_str text)
{
    aw_options options = aw_default_options;
    const aw_event *event;
    gist written = {0};
    gist read = {0};

    options.allocator = turn->heap.allocator;
    options.choice = turn->reply.choice;
    options.events = AW_WANT(AW_EVENT_CALL_DONE);
    aw_options_set_dialect(&options, turn->dialect);
    aw_reader *reader = aw_reader_new(&options);
    aw_status status = reader ? aw_reader_lend(reader, text.data, text.len) : AW_ERR_NOMEM;
    if (status == AW_OK)
        aw_reader_finish(reader);
    while (status == AW_OK && (status = aw_reader_next(reader, &event)) == AW_OK)
        if (!aw_call_has(event->call, AW_CALL_SERVER))
            add_call(&turn->heap, &read, aw_call_json(event->call));
    bool fails = reader && aw_reader_outcome(reader) == AW_OUTCOME_FAILED;
    aw_reader_free(reader);
    if (status == AW_ERR_NOMEM)
        turn->heap.failure = status;

    AW_EACH_BLOCK (&turn->reply, block)
        if (block->view.kind == AW_BLOCK_CALL && !block->is_withdrawn &&
            !(block->view.flags & AW_CALL_SERVER))
            add_call(&turn->heap, &written, aw_value_json(block->view.args));
    return status == AW_END && fails == (turn->reply.finish == AW_FINISH_FAILED) &&
           read.call_count == written.call_count && read.arguments == written.arguments;
}

static bool is_plain(const aw_turn *turn)
{
    AW_EACH_BLOCK (&turn->reply, block)
        if (block->view.kind == AW_BLOCK_CALL &&
            !(aw_block_has_object(block) && block->view.name.len))
            return false;
    return turn->reply.finish == AW_FINISH_STOP;
}

static aw_str write_whole(aw_turn *turn)
{
    if (!aw_renew_json(&turn->heap, &turn->json))
        return AW_NO_STR;
    if (turn->verbatim.len) {
        aw_json_raw(turn->json, NULL, aw_buf_view(&turn->verbatim));
    } else {
        aw_json_begin_object(turn->json, NULL);
        turn->api->write_whole(&turn->reply, turn->json);
        aw_json_end_object(turn->json);
    }
    return aw_take_json(&turn->heap, turn->json);
}

static aw_status write_own_choice(aw_turn *turn, aw_str *json, aw_error *error)
{
    aw_status status = aw_turn_check(turn, error);
    bool has_failed = status == AW_ERR_INVALID && turn->api && !turn->is_broken &&
                      turn->reply.finish == AW_FINISH_FAILED;

    if (turn->dialect && !(turn->api && turn->api->write_whole))
        return aw_fail(error, AW_ERR_USAGE, "%s has no reply that is not streamed", turn->dialect);
    if (status != AW_OK && !has_failed)
        return status;
    aw_str text = write_whole(turn);
    bool is_faithful = text.data && (is_plain(turn) || reads_the_same(turn, text));
    if (turn->heap.failure)
        return aw_fail_with(error, turn->heap.failure);
    if (!is_faithful)
        return has_failed
                   ? status
                   : aw_fail(error, AW_ERR_INVALID,
                             "a call is cut or malformed, and a whole reply would hide that");
    *json = text;
    return AW_OK;
}

/* Adds the members of the reply `text` to `reply`, or only its choices if that has some. */
static void add_choice(aw_turn *turn, aw_object *reply, aw_str text)
{
    aw_value *value = aw_parse_member(&turn->heap, text);
    bool is_first = !reply->count;

    for (size_t i = 0; i < aw_value_count(value); i++) {
        const aw_value *member = aw_value_at(value, i);
        if (is_first || aw_str_is(aw_value_key(member), turn->api->choices_key))
            aw_object_extend(&turn->heap, reply, aw_value_key(member), aw_value_json(member));
    }
    aw_free(&turn->heap, value);
}

static aw_status add_other_choices(aw_turn *turn, aw_str *json, aw_error *error)
{
    aw_status status = AW_OK;
    aw_object reply = {0};
    aw_turn *other;

    add_choice(turn, &reply, *json);
    for (size_t cursor = 0; status == AW_OK && (other = aw_turn_end_other(turn, &cursor));)
        if ((status = write_own_choice(other, json, error)) == AW_OK)
            add_choice(turn, &reply, *json);
    *json = aw_print_object(&turn->heap, &turn->json, &reply);
    aw_object_free(&turn->heap, &reply);
    return turn->heap.failure ? aw_fail_with(error, turn->heap.failure) : status;
}

aw_status aw_turn_whole(aw_turn *turn, aw_str *json, aw_error *error)
{
    aw_status status = write_own_choice(turn, json, error);

    if (status == AW_OK && turn->others)
        status = add_other_choices(turn, json, error);
    if (status != AW_OK)
        *json = AW_NO_STR;
    return status;
}
