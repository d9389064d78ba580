#include "binary.h"

#include "fuzz.h"
#include "promises.h"
#include "twin.h"

#include "support/stream_trace.h"

aw_buf *frame_sections(aw_str input, aw_framing framing, raw_framer *frame_raw)
{
    aw_buf *stream = scratch();

    while (input.len) {
        aw_str section = take_section(&input);
        if (aw_str_starts_with(section, AW_STR("{")))
            aw_framings[framing]->wrap(test_heap(), stream, &(aw_record){.text = section});
        else
            frame_raw(stream, section);
    }
    return stream;
}

size_t damage_byte(aw_buf *stream, uint64_t *dice)
{
    size_t at = draw(dice, stream->len);
    uint32_t kind = draw(dice, 4);

    if (kind == 0) {
        memmove(stream->data + at, stream->data + at + 1, --stream->len - at);
        return at;
    }
    if (kind == 1) {
        aw_buf_push(test_heap(), stream, 0);
        memmove(stream->data + at + 1, stream->data + at, stream->len - at - 1);
    }
    stream->data[at] = (char)(stream->data[at] ^ (int)(1 + draw(dice, UINT8_MAX)));
    return at;
}

bool reads_as_broken(aw_str stream)
{
    aw_reader *reader = reader_of(stream, AW_WANT(AW_EVENT_DIAGNOSTIC));
    bool has_error = false;

    for (const aw_event *event; aw_reader_next(reader, &event) == AW_OK;)
        has_error |= event->diagnostic->severity == AW_ERROR;
    aw_reader_free(reader);
    return has_error;
}

static void require_same_meaning(const char *property, aw_str stream, aw_str other)
{
    aw_buf *before = scratch();
    aw_buf *after = scratch();

    trace_meaning(test_heap(), stream, before);
    trace_meaning(test_heap(), other, after);
    require_same(property, aw_buf_view(before), aw_buf_view(after));
}

static void check_variant(aw_str stream, uint64_t *dice)
{
    aw_mutation_plan plan = {.seed = draw(dice, UINT32_MAX), .legal = draw(dice, 4) != 0};
    aw_mutator *mutator;
    aw_variant variant;

    if (aw_mutator_new(NULL, stream, NULL, &mutator, NULL) != AW_OK)
        return;
    require(aw_mutator_vary(mutator, &plan, &variant) == AW_OK);
    if (variant.legal)
        require_same_meaning("a legal variant keeps the calls", stream, variant.bytes);
    aw_mutator_free(mutator);
}

static void check_copy(aw_str stream)
{
    aw_reader *reader = reader_of(stream, 0);
    aw_writer *writer;
    aw_str copy;

    require(aw_writer_new_converting(NULL, NULL, reader, &writer) == AW_OK);
    for (const aw_event *event; aw_reader_next(reader, &event) == AW_OK;)
        aw_writer_write(writer, event);
    aw_writer_finish(writer, aw_reader_outcome(reader));
    require(aw_writer_take(writer, &copy) == AW_OK);
    if (aw_reader_is_broken(reader))
        require(reads_as_broken(copy));
    else if (aw_reader_record_count(reader))
        require_same_meaning("a copy keeps the calls", stream, copy);
    aw_writer_free(writer);
    aw_reader_free(reader);
}

void check_binary_stream(aw_str stream, uint64_t *dice)
{
    reader_setup setup = {.events = AW_WANT_ALL & ~AW_WANT(AW_EVENT_RECORD)};
    aw_buf *whole = scratch();
    aw_buf *cut = scratch();

    setup.limits[AW_LIMIT_RECORD] = draw(dice, 8) ? 0 : 1 + draw(dice, 400);
    vector_twin.trace_stream(test_heap(), &setup, stream, SIZE_MAX, whole);
    setup.caching = true;
    vector_twin.trace_stream(test_heap(), &setup, stream, draw_step(dice), cut);
    require_same("cuts and caches do not matter", aw_buf_view(whole), aw_buf_view(cut));

    aw_reader *reader = vector_twin.new_reader(&setup);
    check_promises(reader, stream);
    aw_reader_free(reader);
    if (draw(dice, 2))
        check_variant(stream, dice);
    else
        check_copy(stream);
}
