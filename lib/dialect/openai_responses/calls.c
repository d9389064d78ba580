/* The items that are calls. The input of one comes in deltas, and then whole up to three times:
 * in a done event of its own, in the item's, and in the final output. */
#include "dialect/openai_responses/responses.h"

#include "json/fingerprint.h"

static bool is_free_text(const aw_output_item *item)
{
    return item->flags & AW_CALL_FREE_TEXT;
}

/* Its identity */

static void open_call(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    item->type = form->type;
    item->flags = form->call.flags;
    item->name = form->name;
    item->name_space = form->name_space;
    item->slot.item = aw_reply_open_call_as(&state->reply, &form->call);
    aw_item_give_native(state, item, NULL);
    if (is_free_text(item))
        aw_sink_append_text(state->reply.decoder.sink, item->slot.item, AW_STR("\""));
}

static bool names_same_tool(const aw_output_item *item, const aw_item_form *form)
{
    return item->type == form->type && !aw_hashes_differ(item->name, form->name) &&
           (!form->name_space || form->name_space == item->name_space);
}

static void identify(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    if (!item->slot.item) {
        open_call(state, item, form);
    } else if (!names_same_tool(item, form) && aw_item_is_clients_call(item)) {
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_CONTRADICTED,
                             form->object, "two records give different tools for one call");
    } else if (!item->name || !item->call_id) {
        item->name = item->name ? item->name : form->name;
        aw_sink_call_identify(state->reply.decoder.sink, item->slot.item, form->call.id,
                              form->call.name);
    }
    aw_item_take_ids(state, item, form);
}

void aw_call_item_start(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    aw_item_take_ids(state, item, form);
    if (aw_item_lacks_runner(form))
        return;
    open_call(state, item, form);
    if (form->type->tool || item->flags & (AW_CALL_BUILT_IN | AW_CALL_FREE_TEXT))
        return;
    aw_token *input = aw_tape_get(form->object, "arguments");
    item->slot.seeded = aw_has_text(input);
    if (item->slot.seeded)
        aw_reply_append(&state->reply, item->slot.item, input);
}

/* Its input */

void aw_call_item_take_delta(aw_responses *state, aw_output_item *item, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *delta = aw_tape_get(event, "delta");

    /* Only the whole input can make up for a missed start. */
    if (item->headless || (aw_tape_is(delta, AW_TOKEN_STRING) && !aw_has_text(delta)))
        return;
    if (item->statement && !item->slot.seeded) {
        item->disputed = true;
        return;
    }
    item->statement = 0;
    item->streamed = true;
    if (!is_free_text(item))
        aw_reply_add_fragment(reply, &item->slot, event, "delta");
    else if (aw_need_string(&reply->decoder, event, "delta"))
        /* Left escaped, it is the inside of the one JSON string that stands for the input. */
        aw_sink_append_text(reply->decoder.sink, item->slot.item, aw_token_raw(delta));
    else
        item->headless = true;
}

/* The fingerprint of the value of `text`; 0 if that is not JSON. */
static uint64_t value_of(aw_heap *heap, aw_str text, bool lacks_quote)
{
    aw_buf whole = {0};

    aw_buf_append(heap, &whole, text);
    if (lacks_quote)
        aw_buf_push(heap, &whole, '"');
    uint64_t value = aw_fingerprint_of_text(heap, aw_buf_view(&whole), false);
    aw_buf_free(heap, &whole);
    return value;
}

bool aw_call_item_has_input(aw_responses *state, const aw_output_item *item, aw_str input)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_str held = aw_sink_text(decoder->sink, item->slot.item);

    /* The hash serves where the text is gone, as the caller may have discarded it. */
    if (!input.len || aw_str_equal(held, input) ||
        item->statement == aw_word_hash(&state->reply, input))
        return true;
    uint64_t value = value_of(decoder->heap, held, is_free_text(item) && item->slot.open);
    return value && value == value_of(decoder->heap, input, is_free_text(item));
}

bool aw_call_item_is_like(aw_responses *state, const aw_output_item *item, const aw_item_form *form)
{
    return item->slot.item && names_same_tool(item, form) &&
           aw_call_item_has_input(state, item, aw_item_input(&state->reply, form));
}

static bool may_have_wrong_deltas(const aw_responses *state, const aw_output_item *item)
{
    return item->headless || item->doubts != state->doubts || (item->guessed && item->shares_index);
}

static bool is_whole(aw_responses *state, const aw_output_item *item)
{
    return is_free_text(item) ||
           aw_sink_call_progress(state->reply.decoder.sink, item->slot.item) == AW_TEXT_WHOLE;
}

/* `input` has another value than the open call's text. Returns whether it takes its place. */
static bool weigh(aw_responses *state, aw_output_item *item, aw_str input, const aw_token *where)
{
    aw_str held = aw_sink_text(state->reply.decoder.sink, item->slot.item);

    /* Some gateways write this for an input that they have not kept, or could not parse. */
    if (aw_str_is(input, "{}") && aw_str_contains(held, AW_STR("\""))) {
        item->disputed = true;
        return false;
    }
    if (item->statement && !item->slot.seeded && is_whole(state, item)) {
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_CONTRADICTED, where,
                             "two records give different arguments for one call");
        return false;
    }
    item->disputed = item->streamed && state->sequence.counts &&
                     !may_have_wrong_deltas(state, item) && is_whole(state, item);
    if (item->streamed && !aw_str_starts_with(input, held))
        AW_REPLY_REPORT(&state->reply, AW_RULE_CALL_CORRECTED, where,
                        "a done event contradicts the call's deltas");
    return true;
}

void aw_call_item_take_input(aw_responses *state, aw_output_item *item, aw_str input,
                             const aw_token *where)
{
    aw_sink *sink = state->reply.decoder.sink;
    bool is_clients = aw_item_is_clients_call(item);

    /* Some gateways leave the text out of their done events. */
    if (!input.len || !item->slot.item)
        return;
    if (!item->slot.open) {
        if (is_clients && aw_sink_call(sink, item->slot.item) &&
            !aw_call_item_has_input(state, item, input))
            aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_CONTRADICTED, where,
                                 "a later record gives other arguments for a call that was done");
        return;
    }
    /* Deltas that the caller has discarded cannot be compared. */
    bool is_comparable = item->statement || aw_sink_text(sink, item->slot.item).data;
    if (!is_clients || !is_comparable || aw_call_item_has_input(state, item, input))
        item->disputed = false;
    else if (!weigh(state, item, input, where))
        return;
    aw_sink_restate(sink, item->slot.item, input);
    item->statement = aw_word_hash(&state->reply, input);
    item->slot.seeded = aw_str_is(input, "{}");
}

/* Its end */

static void refuse_unsettled(aw_responses *state, aw_output_item *item)
{
    aw_sink *sink = state->reply.decoder.sink;

    if (item->disputed)
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_CONTRADICTED, NULL,
                             "a call's records disagree, and no other settles it");
    else if (item->statement)
        return;
    else if (item->headless || item->flags & AW_CALL_BUILT_IN)
        aw_sink_call_spoil(sink, item->slot.item, "no record has the whole of the arguments");
    else if (item->doubts != state->doubts && state->doubt == AW_RULE_GAP)
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_GAP, NULL,
                             "the sequence numbers skip or repeat inside a call");
    else if (may_have_wrong_deltas(state, item))
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_AMBIGUOUS, NULL,
                             "it is unclear which call some arguments belong to");
}

void aw_call_item_close(aw_responses *state, aw_output_item *item, aw_closing closing)
{
    aw_sink *sink = state->reply.decoder.sink;

    item->slot.open = false;
    aw_item_mark_done(state, item);
    refuse_unsettled(state, item);
    /* Free text gets its closing quote only here, so that it is not whole when it is cut. */
    if (is_free_text(item) && closing == AW_CLOSE_NORMAL)
        aw_sink_append_text(sink, item->slot.item, AW_STR("\""));
    aw_sink_call_close(sink, item->slot.item, closing);
}

void aw_call_item_take_result(aw_reply *reply, aw_item call, const aw_item_form *form,
                              const char *key)
{
    aw_token *error = aw_tape_get(form->object, "error");
    aw_token *output = aw_is_error(error) ? error : aw_tape_get(form->object, key);
    bool failed =
        aw_is_error(error) || aw_tape_equals(aw_tape_get(form->object, "status"), "failed");

    if (output || failed)
        aw_sink_result(reply->decoder.sink, call, form->call.id,
                       aw_text_or_json(&reply->decoder, output), failed);
}

static void check_input_type(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    const char *key = form->type->inputs[0];

    if (form->type->tool || item->flags & AW_CALL_BUILT_IN)
        return;
    aw_token *input = aw_tape_get(form->object, key);
    if (aw_tape_is(input, AW_TOKEN_OBJECT) && !is_free_text(item)) {
        AW_REPLY_REPORT(&state->reply, AW_RULE_ARGUMENTS_TYPE, input,
                        "the arguments are an object, not JSON text");
    } else if (input && input->kind != AW_TOKEN_STRING) {
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_UNREADABLE_FIELD, input,
                             "the arguments have the wrong type");
    }
}

void aw_call_item_finish(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    aw_reply *reply = &state->reply;
    aw_token *status = aw_tape_get(form->object, "status");

    identify(state, item, form);
    aw_call_item_take_input(state, item, aw_item_input(reply, form), form->object);
    if (!item->slot.open)
        return;
    check_input_type(state, item, form);
    /* It has more than the arguments, such as the safety checks that the client must answer. */
    if (item->flags & AW_CALL_BUILT_IN && !item->is_done)
        aw_reply_pass_on(reply, form->type->name, form->object);
    aw_item_mark_done(state, item);

    bool cut = aw_tape_equals(status, "incomplete") ||
               (aw_item_is_clients_call(item) && aw_has_text(status) &&
                aw_known_finish(aw_text_of(&reply->decoder, status)) > AW_FINISH_STOP) ||
               (aw_reply_closing(reply) == AW_CLOSE_CUT && !aw_tape_equals(status, "completed"));
    bool is_settled = !item->disputed &&
                      (item->statement || (item->streamed && !may_have_wrong_deltas(state, item)));
    if (!cut && !is_settled && aw_item_is_clients_call(item))
        return;
    aw_call_item_close(state, item, cut ? AW_CLOSE_CUT : AW_CLOSE_NORMAL);
    if (form->type->output && item->flags & AW_CALL_SERVER)
        aw_call_item_take_result(reply, item->slot.item, form, form->type->output);
}
