/* Decides what is learned and forgotten, and which shortcut is tried. */
#include "fastpath/loops.h"

enum { MOST_KEPT_VALUES = 24 };

void aw_fastpath_init(aw_fastpath *fast, const aw_fastpath_parts *parts)
{
    fast->parts = *parts;
    fast->loops = aw_choose_sweep_loops();
    fast->take_live = fast->loops->live;
}

void aw_fastpath_free(aw_fastpath *fast)
{
    aw_stencils_free(fast->parts.heap, &fast->stencils);
    aw_buf_free(fast->parts.heap, &fast->echo.text);
}

void aw_fastpath_reset(aw_fastpath *fast)
{
    aw_stencils_drop(&fast->stencils);
    fast->stencils.idle = fast->stencils.rest = 0;
    if (fast->stencils.value_count > MOST_KEPT_VALUES) /* They are searched one by one. */
        fast->stencils.value_count = 0;
    fast->echo = (aw_echo){.text = fast->echo.text};
    fast->is_live = false;
    fast->record_count = 0;
}

void aw_fastpath_serve(aw_fastpath *fast, aw_decoder *decoder, size_t longest_record)
{
    fast->last_record = &decoder->last_cached_record;
    fast->longest_record = longest_record;
}

void aw_fastpath_watch(aw_fastpath *fast)
{
    aw_sink_clear_effects(fast->parts.sink);
}

const aw_token *aw_fastpath_payload(const aw_fastpath *fast)
{
    return aw_sink_get_effects(fast->parts.sink).appended;
}

static void drop_stale_stencils(aw_fastpath *fast, bool drops_all)
{
    aw_stencils *stencils = &fast->stencils;

    if (drops_all)
        aw_stencils_drop(stencils);
    for (size_t slot = stencils->count; slot-- > 0;)
        if (!aw_sink_is_open(fast->parts.sink, stencils->slots[slot].target))
            aw_stencils_remove(stencils, slot);
}

void aw_fastpath_learn(aw_fastpath *fast, const aw_frame *frame, aw_decoded decoded, bool sequenced)
{
    aw_sink_effects effects = aw_sink_get_effects(fast->parts.sink);
    aw_id_kind ids = !frame->record.id.data ? AW_NO_IDS
                     : sequenced            ? AW_SEQUENCED_IDS
                                            : AW_PLAIN_IDS;

    if (decoded < AW_DECODED_DELTA || !effects.appended)
        drop_stale_stencils(fast, decoded != AW_DECODED_ASIDE || fast->stencils.ids != ids);
    else if (!aw_queue_wants(fast->parts.queue, AW_EVENT_RECORD))
        aw_stencils_learn(fast->parts.heap, &fast->stencils, frame, effects.appended,
                          effects.appended_to, ids, decoded == AW_DECODED_LAST_MATTERS);
    if (effects.snapshot)
        aw_echo_remember(&fast->echo, &fast->parts.framer->input, effects.snapshot,
                         effects.snapshot_of);
}

void aw_fastpath_forget(aw_fastpath *fast)
{
    fast->is_live = false;
    aw_stencils_drop(&fast->stencils);
    aw_echo_stop(&fast->echo, fast->parts.framer);
}

bool aw_fastpath_take(aw_fastpath *fast)
{
    aw_framer *framer = fast->parts.framer;
    aw_input *input = &framer->input;

    if (AW_UNLIKELY(fast->echo.following))
        return aw_echo_follow(&fast->echo, framer);
    if (!aw_framer_at_rest(framer) || (!input->window.len && !aw_input_extend(input)))
        return !aw_framer_at_rest(framer) || !aw_input_is_drained(input);
    if (fast->stencils.count)
        aw_sweep_window(fast);
    /* Waiting events point into the window, which an echo would move. */
    if (fast->echo.len && !fast->parts.queue->count &&
        aw_echo_start(&fast->echo, framer, fast->longest_record))
        return aw_echo_follow(&fast->echo, framer);
    return !aw_input_is_drained(input);
}

bool aw_fastpath_trim(aw_fastpath *fast)
{
    if (fast->echo.following || aw_sink_has(fast->parts.sink, fast->echo.owner))
        return false;
    aw_stencils_trim(fast->parts.heap, &fast->stencils);
    aw_buf_free(fast->parts.heap, &fast->echo.text);
    fast->echo = (aw_echo){0};
    return true;
}
