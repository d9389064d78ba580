/* Gives spare memory back when a reader waits between records, since it may wait for long. */
#include "read/reader.h"

/* With the allocator's own overhead, the goal comes to under 16 KB. */
enum { IDLE_GOAL = 14 * 1024, WORKING_ROOM = 3 * 1024, LARGE = 64 * 1024 };

/* Buffers that go must grow again, so a busy stream has to earn each trim past the first few.
 * Some are saved for when something large has passed. */
enum { FREE_TRIMS = 48, SAVED_TRIMS = 16, BYTES_PER_TRIM = 1024 * 1024 };

/* A reader that is reused keeps more, but too little to count against its limit on memory. */
enum { MOST_SPARE = 2 * 1024 * 1024, SPARE_SHARE = 256 };

static uint64_t trims_earned(const aw_reader *reader)
{
    return reader->framer.input.offset / BYTES_PER_TRIM;
}

static bool can_afford_trim(const aw_reader *reader)
{
    return reader->trims_spent <
           trims_earned(reader) + FREE_TRIMS + (reader->heap.used > LARGE ? SAVED_TRIMS : 0);
}

static bool holds_too_much(const aw_reader *reader)
{
    size_t used = reader->heap.used;
    size_t needed = reader->trimmed_size;

    if (AW_LIKELY(used <= IDLE_GOAL || used <= reader->spare_allowance))
        return false;
    if (aw_sink_has_outgrown_trim(reader->sink))
        return true;
    /* Where what is open puts the goal out of reach, trying again would only churn the buffers. */
    return used > needed + (needed > IDLE_GOAL ? needed : WORKING_ROOM);
}

static void free_spares(aw_reader *reader)
{
    aw_framer_trim(&reader->framer);
    aw_queue_free(&reader->queue);
    aw_sink_trim(reader->sink);
}

static AW_NOINLINE void trim(aw_reader *reader)
{
    uint64_t earned = trims_earned(reader);

    if (!aw_framer_is_empty(&reader->framer) || !aw_fastpath_trim(&reader->fast))
        return;
    reader->trims_spent = (reader->trims_spent > earned ? reader->trims_spent : earned) + 1;
    free_spares(reader);
    reader->filled_inbox = false;
    reader->trimmed_size = reader->heap.used;
}

void aw_reader_shrink(aw_reader *reader)
{
    if (can_afford_trim(reader) && holds_too_much(reader))
        trim(reader);
}

void aw_reader_keep_spares(aw_reader *reader, bool are_sound)
{
    reader->spare_allowance =
        aw_least(reader->options.limits[AW_LIMIT_MEMORY] / SPARE_SHARE, MOST_SPARE);
    if (are_sound && reader->heap.used <= reader->spare_allowance)
        return;
    aw_fastpath_free(&reader->fast);
    free_spares(reader);
}
