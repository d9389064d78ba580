/* The alternatives that a model gives beside its first, which a whole reply also has. Each gets a
 * reader and a turn of its own, fed with the chunks that speak of it. */
#include "turn/turn.h"

#include "dialect/fields.h"
#include "read/reader.h"

enum { MOST_CHOICES = 128 }; /* No provider gives more. */

static void take_events(aw_turn *turn, aw_turn *other)
{
    const aw_event *event;
    aw_status status;

    while ((status = aw_reader_next(other->reader, &event)) == AW_OK)
        aw_turn_take(other, event);
    if (!turn->heap.failure)
        turn->heap.failure = status < 0 ? status : other->heap.failure;
}

/* NULL on failure. */
static aw_turn *turn_for(aw_turn *turn, size_t choice)
{
    aw_options options = aw_default_options;

    if (!turn->others)
        turn->others = (aw_turn **)aw_alloc(&turn->heap, MOST_CHOICES * sizeof(aw_turn *));
    if (!turn->others || turn->others[choice])
        return turn->others ? turn->others[choice] : NULL;
    options.allocator = turn->heap.allocator;
    options.choice = (unsigned)choice;
    options.events = 0;
    aw_options_set_dialect(&options, turn->dialect);
    aw_reader *reader = aw_reader_new(&options);
    aw_turn *other = turn->others[choice] = aw_turn_new(reader, NULL);
    if (!other) {
        aw_reader_free(reader);
        turn->heap.failure = AW_ERR_NOMEM;
        return NULL;
    }
    aw_heap_set_payer(&reader->heap, &turn->heap);
    aw_heap_set_payer(&other->heap, &turn->heap);
    return other;
}

void aw_turn_feed_others(aw_turn *turn, aw_token *chunk)
{
    aw_str text = aw_tape_json(chunk);
    bool is_fed[MOST_CHOICES] = {true};

    for (aw_token *item = aw_tape_first_item(aw_tape_get(chunk, turn->api->choices_key)); item;
         item = aw_tape_next_item(item)) {
        uint64_t choice = aw_count_field(item, "index");
        if (choice >= MOST_CHOICES)
            turn->heap.failure = AW_ERR_LIMIT;
        aw_turn *other = turn->heap.failure || is_fed[choice] ? NULL : turn_for(turn, choice);
        if (!other)
            continue;
        is_fed[choice] = true;
        aw_reader_feed(other->reader, text.data, text.len);
        aw_reader_feed(other->reader, "\n", 1);
        take_events(turn, other);
    }
}

aw_turn *aw_turn_end_other(aw_turn *turn, size_t *cursor)
{
    while (turn->others && ++*cursor < MOST_CHOICES) {
        aw_turn *other = turn->others[*cursor];
        if (!other)
            continue;
        aw_reader_finish(other->reader);
        take_events(turn, other);
        return other;
    }
    return NULL;
}

void aw_turn_drop_others(aw_turn *turn)
{
    for (size_t i = 0; turn->others && i < MOST_CHOICES; i++) {
        if (turn->others[i])
            aw_reader_free(turn->others[i]->reader);
        aw_turn_free(turn->others[i]);
    }
    aw_free(&turn->heap, (void *)turn->others);
    turn->others = NULL;
}
