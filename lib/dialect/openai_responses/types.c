#include "dialect/openai_responses/types.h"

#include "base/hash.h"

#define CALL(name, ...)                               \
    {                                                 \
        AW_TYPE_NAME(name), AW_ITEM_CALL, __VA_ARGS__ \
    }
#define SERVER_TEXT (AW_CALL_SERVER | AW_CALL_FREE_TEXT)

const aw_item_type aw_item_types[] = {
    [AW_FUNCTION_CALL_ITEM] = CALL("function_call", .inputs = {"arguments"}),
    [AW_MESSAGE_ITEM] = {AW_TYPE_NAME("message"), .kind = AW_ITEM_MESSAGE},
    [AW_REASONING_ITEM] = {AW_TYPE_NAME("reasoning"), .kind = AW_ITEM_REASONING},
    [AW_CUSTOM_CALL_ITEM] = CALL("custom_tool_call", AW_CALL_FREE_TEXT, .inputs = {"input"}),
    [AW_MCP_CALL_ITEM] = CALL("mcp_call", AW_CALL_SERVER, {"arguments"}, "output", NULL),
    [AW_CODE_CALL_ITEM] =
        CALL("code_interpreter_call", SERVER_TEXT, {"code"}, "outputs", "code_interpreter"),

    CALL("web_search_call", AW_CALL_SERVER, {"action", "arguments"}, "results", "web_search"),
    CALL("file_search_call", AW_CALL_SERVER, {"queries"}, "results", "file_search"),
    CALL("image_generation_call", SERVER_TEXT, {"revised_prompt"}, "result", "image_generation"),
    CALL("tool_search_call", AW_CALL_SERVER, {"arguments"}, "output", "tool_search"),
    CALL("program", SERVER_TEXT, {"code"}, "result", "program"),
    CALL("clock_call", AW_CALL_SERVER, .tool = "clock"),
    CALL("multi_agent_call", AW_CALL_SERVER, .inputs = {"arguments"}),

    CALL("shell_call", AW_CALL_BUILT_IN, {"action"}, .tool = "shell"),
    CALL("local_shell_call", AW_CALL_BUILT_IN, .inputs = {"action"}),
    CALL("computer_call", AW_CALL_BUILT_IN, .inputs = {"actions", "action"}),
    CALL("apply_patch_call", AW_CALL_BUILT_IN, .inputs = {"operation"}),
    CALL("video_metadata_call", AW_CALL_BUILT_IN, .tool = "video_metadata"),
    CALL("video_read_call", AW_CALL_BUILT_IN, .tool = "video_read"),
    CALL("mcp_approval_request", .flags = AW_CALL_BUILT_IN),

    /* xAI's. */
    CALL("x_search_call", AW_CALL_SERVER, {"arguments", "action"}, .tool = "x_search"),
    CALL("code_execution_call", AW_CALL_SERVER, {"arguments"}, .tool = "code_execution"),
    CALL("view_image_call", AW_CALL_SERVER, {"arguments"}, .tool = "view_image"),
    CALL("view_x_video_call", AW_CALL_SERVER, {"arguments"}, .tool = "view_x_video"),
};

static const aw_item_type other_type = {.kind = AW_ITEM_OTHER};

uint64_t aw_word_hash(const aw_reply *reply, aw_str word)
{
    return word.len ? aw_hash(reply->decoder.heap->seed, word) | 1 : 0;
}

bool aw_is_hosted_shell(aw_reply *reply, aw_token *object)
{
    return aw_str_starts_with(aw_reply_field(reply, aw_tape_get(object, "environment"), "type"),
                              AW_STR("container"));
}

bool aw_item_lacks_runner(const aw_item_form *form)
{
    return form->type->flags & AW_CALL_BUILT_IN && form->type->tool &&
           !aw_tape_get(form->object, "environment") && !aw_tape_get(form->object, "execution");
}

static unsigned flags_of(aw_reply *reply, const aw_item_form *form, bool hosts_shell)
{
    const aw_item_type *type = form->type;

    /* xAI gives the searches that it has run as the client's calls; only their ids differ. */
    if (!type->tool)
        return type->flags |
               (aw_str_starts_with(form->call.id, AW_STR("xs_call")) ? AW_CALL_SERVER : 0);
    aw_token *execution = aw_tape_get(form->object, "execution");
    if (aw_tape_equals(execution, "client"))
        return AW_CALL_BUILT_IN | (type->flags & AW_CALL_FREE_TEXT);
    bool is_hosted = aw_item_lacks_runner(form) ? hosts_shell && aw_str_is(type->name, "shell_call")
                                                : aw_tape_equals(execution, "server") ||
                                                      aw_is_hosted_shell(reply, form->object);
    return is_hosted ? AW_CALL_SERVER | (type->flags & AW_CALL_FREE_TEXT) : type->flags;
}

static aw_str name_of(aw_reply *reply, const aw_item_form *form)
{
    if (form->call.flags & AW_CALL_BUILT_IN)
        return form->type->name;
    if (form->type->tool)
        return aw_str_from(form->type->tool);
    aw_str name = aw_reply_field(reply, form->object, "name");
    return name.len || !form->type->flags ? name : aw_reply_field(reply, form->object, "action");
}

const aw_item_type *aw_item_type_named(aw_token *type)
{
    return AW_FIND_TYPE(type, aw_item_types);
}

aw_item_form aw_item_form_of(aw_reply *reply, aw_token *object, bool hosts_shell)
{
    const aw_item_type *type = aw_item_type_named(aw_tape_get(object, "type"));
    aw_str id = aw_reply_field(reply, object, "id");
    aw_str call_id = aw_reply_field(reply, object, "call_id");
    /* `call_id` is what a result must quote; the calls that a server runs may have only `id`. */
    aw_item_form form = {.object = object,
                         .type = type ? type : &other_type,
                         .call.id = call_id.len ? call_id : id,
                         .id = aw_word_hash(reply, id)};

    if (form.type->kind != AW_ITEM_CALL)
        return form;
    form.call.flags = flags_of(reply, &form, hosts_shell);
    form.call.name = name_of(reply, &form);
    form.call.name_space = aw_reply_field(reply, object, "namespace");
    form.call_id = aw_word_hash(reply, call_id);
    form.name = aw_word_hash(reply, form.call.name);
    form.name_space = aw_word_hash(reply, form.call.name_space);
    return form;
}

static bool is_bookkeeping(aw_token *key)
{
    static const char *const keys[] = {"type",      "id",    "call_id", "status",
                                       "execution", "agent", "caller",  "created_by"};

    for (size_t i = 0; i < AW_COUNT(keys); i++)
        if (aw_tape_spells(key, aw_str_from(keys[i])))
            return true;
    return false;
}

static aw_str own_fields(aw_decoder *decoder, aw_token *object)
{
    aw_buf text = {0};

    aw_buf_push(decoder->heap, &text, '{');
    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        if (is_bookkeeping(key))
            continue;
        if (text.len > 1)
            aw_buf_push(decoder->heap, &text, ',');
        aw_buf_append(decoder->heap, &text, aw_tape_json(key));
        aw_buf_push(decoder->heap, &text, ':');
        aw_buf_append(decoder->heap, &text, aw_tape_json(key + 1));
    }
    aw_buf_push(decoder->heap, &text, '}');
    aw_str kept = aw_arena_copy(decoder->heap, &decoder->queue->arena, aw_buf_view(&text));
    aw_buf_free(decoder->heap, &text);
    return kept;
}

aw_str aw_item_input_text(aw_reply *reply, const aw_item_type *type, aw_token *input)
{
    if (!aw_tape_is(input, AW_TOKEN_STRING))
        return aw_tape_json(input);
    if (type->flags & AW_CALL_FREE_TEXT && input->len)
        return (aw_str){input->text - 1, (size_t)input->len + 1};
    return aw_reply_word(reply, input);
}

aw_str aw_item_input(aw_reply *reply, const aw_item_form *form)
{
    const char *const *keys = form->type->inputs;

    if (!keys[0])
        return own_fields(&reply->decoder, form->object);
    aw_token *input = aw_tape_get(form->object, keys[0]);
    if (keys[1] && !aw_has_text(input) && !aw_tape_first_key(input) && !aw_tape_first_item(input))
        input = aw_tape_get(form->object, keys[1]);
    return aw_item_input_text(reply, form->type, input);
}
