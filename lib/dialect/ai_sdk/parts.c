/* The table of parts, their signatures, and those that are text. */
#include "dialect/ai_sdk/ai_sdk.h"

#include "base/hash.h"

aw_ui_part *aw_ui_find(aw_ui *ui, aw_ui_kind kind, aw_str id)
{
    return id.data ? aw_slots_named(ui->reply.decoder.heap, &ui->parts[kind], id) : NULL;
}

aw_ui_part *aw_ui_add(aw_ui *ui, aw_ui_kind kind, aw_str id)
{
    aw_heap *heap = ui->reply.decoder.heap;
    aw_ui_part *part = aw_slots_add(heap, &ui->parts[kind], sizeof *part, NULL);

    if (!part)
        return NULL;
    aw_slots_name(heap, &ui->parts[kind], part, id);
    aw_reply_mark_uncacheable(&ui->reply);
    part->step = ui->run.step_number;
    ui->run.has_parts = true;
    ui->run.open_parts++;
    ui->run.open_calls += kind == AW_UI_CALL;
    return part;
}

void aw_ui_close(aw_ui *ui, aw_ui_part *part, aw_ui_kind kind)
{
    part->slot.open = false;
    ui->run.open_parts--;
    ui->run.open_calls -= kind == AW_UI_CALL;
}

/* Each provider's package has its own word, under a name that the application may choose. */
void aw_ui_sign(aw_ui *ui, aw_ui_part *part, aw_token *record, bool is_start)
{
    aw_reply *reply = &ui->reply;

    for (aw_token *provider = aw_tape_first_key(aw_tape_get(record, "providerMetadata")); provider;
         provider = aw_tape_next_key(provider)) {
        aw_token *signature = NULL;
        aw_token *hidden = NULL;
        for (aw_token *key = aw_tape_first_key(provider + 1); key; key = aw_tape_next_key(key)) {
            aw_pick(key, "signature", &signature);
            aw_pick(key, "thoughtSignature", &signature);
            aw_pick(key, "redactedData", &hidden);
            if (!is_start) /* That one is not whole yet. */
                aw_pick(key, "reasoningEncryptedContent", &signature);
        }
        aw_str text = aw_reply_word(reply, hidden ? hidden : signature);
        uint64_t hash = text.len ? aw_hash(reply->decoder.heap->seed, text) : part->signature;
        if (hash != part->signature)
            aw_reply_sign(reply, hidden ? 0 : part->slot.item, hidden ? hidden : signature);
        part->signature = hash;
    }
}

/* The message has no id: "0" comes again in every step. */
static aw_ui_part *open_text(aw_ui *ui, aw_ui_kind kind, aw_str id)
{
    aw_ui_part *part = aw_ui_add(ui, kind, id);

    if (part)
        part->slot.item = aw_sink_message_open(ui->reply.decoder.sink,
                                               &(aw_message){.kind = (aw_message_kind)kind});
    return part;
}

static void close_text(aw_ui *ui, aw_ui_part *part, aw_ui_kind kind)
{
    aw_sink *sink = ui->reply.decoder.sink;

    ui->run.has_ended_text |= kind == AW_UI_TEXT && part->step == ui->run.step_number &&
                              aw_sink_message_length(sink, part->slot.item);
    aw_sink_message_close(sink, part->slot.item);
    aw_ui_close(ui, part, kind);
}

void aw_ui_start_text(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_str id = aw_need_text(&ui->reply.decoder, record, "id");
    aw_ui_part *part = aw_ui_find(ui, kind, id);

    if (!id.data)
        return;
    if (part && part->slot.open) {
        AW_REPLY_REPORT(&ui->reply, AW_RULE_UNPAIRED, record, "the part \"%.*s\" is open already",
                        AW_QUOTED(id));
        close_text(ui, part, kind);
    }
    part = open_text(ui, kind, id);
    if (part)
        aw_ui_sign(ui, part, record, true);
}

void aw_ui_add_text(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_reply *reply = &ui->reply;
    aw_str id = aw_need_text(&reply->decoder, record, "id");
    aw_token *delta = aw_need_string(&reply->decoder, record, "delta");
    aw_ui_part *part = aw_ui_find(ui, kind, id);

    if (!id.data)
        return;
    if (!part || !part->slot.open) {
        AW_REPLY_REPORT(reply, AW_RULE_UNANNOUNCED, record, "the part \"%.*s\" is not open",
                        AW_QUOTED(id));
        part = open_text(ui, kind, id);
    }
    if (!part || !delta)
        return;
    aw_reply_append(reply, part->slot.item, delta);
    aw_ui_sign(ui, part, record, false);
}

void aw_ui_end_text(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_str id = aw_need_text(&ui->reply.decoder, record, "id");
    aw_ui_part *part = aw_ui_find(ui, kind, id);

    if (part && part->slot.open) {
        aw_ui_sign(ui, part, record, false);
        close_text(ui, part, kind);
    } else if (id.data) {
        AW_REPLY_REPORT(&ui->reply, AW_RULE_STRAY_END, record, "the part \"%.*s\" is not open",
                        AW_QUOTED(id));
    }
}

/* What the user said while the run went on. */
void aw_ui_take_steering(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_item message = aw_sink_message_open(
        decoder->sink,
        &(aw_message){.role = AW_STR("user"), .id = aw_text_field(decoder, record, "id")});

    (void)kind;
    aw_sink_append_text(decoder->sink, message,
                        aw_joined_text(decoder, aw_tape_get(record, "parts")));
    aw_sink_message_close(decoder->sink, message);
}
