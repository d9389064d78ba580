/* The `assistant` and `user` lines, which the stream and a saved session write alike. */
#include "dialect/claude_code/claude_code.h"

/* The members of a message or of a block. Any may be NULL. */
typedef struct members {
    aw_token *type, *id, *content;
    aw_token *model, *usage, *stop_reason;
    aw_token *input, *call_id, *is_error;
} members;

static members members_of(aw_token *object)
{
    members found = {0};

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "type", &found.type);
        aw_pick(key, "id", &found.id);
        aw_pick(key, "content", &found.content);
        aw_pick(key, "model", &found.model);
        aw_pick(key, "usage", &found.usage);
        aw_pick(key, "stop_reason", &found.stop_reason);
        aw_pick(key, "input", &found.input);
        aw_pick(key, "tool_use_id", &found.call_id);
        aw_pick(key, "is_error", &found.is_error);
    }
    return found;
}

static bool has_content(aw_claude *state, const aw_claude_line *line, aw_token *content)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    if (aw_tape_is(content, AW_TOKEN_ARRAY) || aw_tape_is(content, AW_TOKEN_STRING))
        return true;
    if (aw_tape_is(line->message, AW_TOKEN_OBJECT))
        aw_report_unreadable(decoder, line->message, "content", "a list of blocks");
    else
        aw_report_unreadable(decoder, line->record, "message", "an object");
    aw_sink_lose_call(decoder->sink);
    return false;
}

/* In a sub-agent's own file, what happens to it happens to the run. */
static bool leads_run(const aw_claude *state, const aw_claude_line *line)
{
    return !line->agent.data || (state->is_saved && !state->has_main_agent);
}

/* The assistant */

void aw_claude_retract(aw_claude *state, aw_token *list)
{
    for (aw_token *uuid = aw_tape_first_item(list); uuid; uuid = aw_tape_next_item(uuid)) {
        const aw_recent_entry *line =
            aw_claude_recall(state, aw_claude_key(state, AW_SEEN_LINE, uuid));
        if (line)
            aw_sink_call_revoke(aw_claude_decoder(state)->sink, line->value,
                                "a later line has withdrawn it");
    }
}

/* Notes the call, and returns whether another line of its message has had it. */
static bool repeats_call(aw_claude *state, const members *block, uint64_t message)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    uint64_t key = aw_claude_key(state, AW_SEEN_CALL, block->id);
    const aw_recent_entry *earlier = aw_claude_recall(state, key);

    if (!earlier || earlier->value != message) {
        aw_claude_remember(state, (aw_recent_entry){.key = key, .value = message});
        return false;
    }
    aw_str id = aw_text_of(decoder, block->id);
    aw_item call = aw_sink_call_waiting(decoder->sink, id);
    const aw_call *waiting = aw_sink_call(decoder->sink, call);
    if (waiting && aw_call_get_status(waiting) == AW_CALL_OPEN)
        return false;
    if (aw_sink_call_agrees(decoder->sink, call, block->input))
        aw_report(decoder->queue, AW_RULE_CALL_REPEATED, block->id,
                  "the call \"%.*s\" is sent again", AW_QUOTED(id));
    else
        aw_report_contradiction(decoder, call, block->input, "arguments");
    return true;
}

static void take_call(aw_claude *state, aw_claude_line *line, aw_token *object,
                      const members *block, uint64_t message)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    if (repeats_call(state, block, message))
        return;
    bool was_streamed = !line->agent.data && state->partial.reply.active &&
                        aw_claude_restate_block(state, object, line->is_aborted);
    aw_item call = was_streamed
                       ? aw_sink_call_waiting(decoder->sink, aw_text_of(decoder, block->id))
                       : aw_anthropic_take_block(&state->lines, object, line->is_aborted);
    if (!block->input) {
        aw_report_unreadable(decoder, object, "input", "an object");
        aw_sink_call_revoke(decoder->sink, call, "its line has no input");
    }
    if (!line->is_sidechain)
        line->noted = call;
    state->background += line->agent.data != NULL;
    if (state->is_saved && !line->agent.data)
        aw_claude_remember(state, (aw_recent_entry){
                                      .key = aw_claude_key(state, AW_SEEN_PROMPT,
                                                           aw_tape_get(block->input, "prompt")),
                                      .value = call,
                                  });
}

static void take_block(aw_claude *state, aw_claude_line *line, aw_token *object, uint64_t message)
{
    members block = members_of(object);

    if (aw_tape_equals(block.type, "tool_use")) {
        take_call(state, line, object, &block, message);
        return;
    }
    if (!line->agent.data && state->partial.reply.active &&
        aw_claude_restate_block(state, object, line->is_aborted))
        return;
    if (aw_log_wants_messages(aw_claude_decoder(state)) ||
        !(aw_tape_equals(block.type, "text") || aw_tape_equals(block.type, "thinking")))
        aw_anthropic_take_block(&state->lines, object, line->is_aborted);
}

/* Its text is the program's, not the model's. The stream goes on to say so in its `result`. */
static void take_api_error(aw_claude *state, aw_claude_line *line, aw_token *content)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    aw_claude_join_run(state, line, AW_NO_STR);
    aw_log_pass_on(decoder, line->record);
    if (state->is_saved && leads_run(state, line))
        aw_claude_end_run(state, AW_FINISH_FAILED, aw_text_of(decoder, line->error),
                          aw_joined_text(decoder, content));
}

static bool has_call(aw_token *content)
{
    for (aw_token *block = aw_tape_first_item(content); block; block = aw_tape_next_item(block))
        if (aw_tape_get(block, "input"))
            return true;
    return false;
}

void aw_claude_take_assistant(aw_claude *state, aw_claude_line *line)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    members message = members_of(line->message);
    aw_str id = aw_text_of(decoder, message.id);
    aw_str model = aw_text_of(decoder, message.model);
    uint64_t key = aw_claude_key(state, AW_SEEN_REQUEST, message.id);

    if (!has_content(state, line, message.content))
        return;
    aw_claude_retract(state, line->supersedes);
    model = aw_str_is(model, "<synthetic>") ? AW_NO_STR : model;
    if ((line->is_api_error || line->error) && !has_call(message.content)) {
        aw_claude_count_request(state, id, model, message.usage);
        take_api_error(state, line, message.content);
        return;
    }
    if (!line->agent.data)
        aw_claude_expect_message(state, id);
    if (leads_run(state, line) && (!key || key != state->last_message))
        aw_claude_go_on(state, line, model);
    else
        aw_claude_join_run(state, line, model);
    if (leads_run(state, line)) {
        state->last_message = key ? key : 1;
        state->limit = aw_claude_limit_named(message.stop_reason);
        state->has_replied = true;
    }

    state->lines.reply.agent = line->agent;
    if (message.content->kind == AW_TOKEN_STRING)
        aw_log_say(decoder, &(aw_message){.agent = line->agent}, message.content);
    for (aw_token *block = aw_tape_first_item(message.content); block;
         block = aw_tape_next_item(block))
        take_block(state, line, block, key);
    aw_reply_settle(&state->lines.reply);
    aw_claude_count_request(state, id, model, message.usage);
}

/* The user */

static void take_result(aw_claude *state, const aw_claude_line *line, const members *block)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_str id = aw_text_of(decoder, block->call_id);
    aw_item item = id.len ? aw_sink_call_waiting(decoder->sink, id) : 0;
    const aw_call *call = aw_sink_call(decoder->sink, item);
    bool is_error = aw_tape_is(block->is_error, AW_TOKEN_TRUE);

    if (!call && state->has_replied && leads_run(state, line) &&
        !aw_claude_recall(state, aw_claude_key(state, AW_SEEN_CALL, block->call_id)))
        AW_REPORT_LOST_CALL(decoder, block->call_id, "there is a result, but no call \"%.*s\"",
                            AW_QUOTED(id));
    if (call && aw_call_agent(call).data)
        state->background -= state->background > 0;
    else if (call && !is_error && aw_str_is(aw_call_name(call), "StructuredOutput") &&
             aw_sink_call_progress(decoder->sink, item) == AW_TEXT_WHOLE)
        aw_sink_state_answer(decoder->sink, aw_sink_text(decoder->sink, item));
    aw_log_answer(decoder, item, id, block->content, is_error);
}

static bool is_programs(aw_token *text)
{
    return aw_log_starts_with(text, "<") &&
           (aw_log_starts_with(text, "<command-") || aw_log_starts_with(text, "<local-command-") ||
            aw_log_starts_with(text, "<bash-") || aw_log_starts_with(text, "<task-notification>"));
}

static void take_words(aw_claude *state, aw_claude_line *line, aw_token *content)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_token *first = aw_tape_first_item(content);
    aw_token *text = first ? aw_tape_get(first, "text") : content;
    bool interrupts = aw_log_starts_with(text, "[Request interrupted by user");

    if (interrupts || line->is_synthetic || is_programs(text)) {
        aw_log_pass_on(decoder, line->record);
        if (interrupts && state->is_saved && leads_run(state, line))
            aw_claude_end_run(state, AW_FINISH_CANCELLED, AW_STR("interrupted"), AW_NO_STR);
        return;
    }
    if (state->is_saved && leads_run(state, line))
        aw_claude_end_turn(state);
    if (!state->is_saved && !line->agent.data)
        aw_claude_go_on(state, line, AW_NO_STR);
    else
        aw_claude_join_run(state, line, AW_NO_STR);
    aw_log_say(decoder, &(aw_message){.role = AW_STR("user"), .agent = line->agent}, content);
}

void aw_claude_take_user(aw_claude *state, aw_claude_line *line)
{
    aw_token *content = aw_tape_get(line->message, "content");
    size_t result_count = 0;
    size_t block_count = 0;

    if (!has_content(state, line, content))
        return;
    for (aw_token *object = aw_tape_first_item(content); object;
         object = aw_tape_next_item(object), block_count++) {
        members block = members_of(object);
        if (!aw_tape_equals(block.type, "tool_result"))
            continue;
        take_result(state, line, &block);
        result_count++;
    }
    if (!result_count) {
        take_words(state, line, content);
        return;
    }
    if (block_count > result_count)
        aw_log_pass_on(aw_claude_decoder(state), line->record);
    aw_claude_end_if_answered(state);
}
