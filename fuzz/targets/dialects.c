/* The whole reader, in every dialect: the events are the same however the bytes are cut, with the
 * caches on or off and with either kind of kernel, and they keep the promises of event.h.
 * A reader that was reset is as good as new. A legal variant has the same calls. */
#include "fuzz.h"
#include "promises.h"
#include "twin.h"

#include "support/stream_trace.h"

static const char tools[] =
    "[{\"name\":\"f\",\"parameters\":{\"type\":\"object\",\"required\":[\"a\"],"
    "\"properties\":{\"a\":{\"type\":\"string\",\"maxLength\":400},\"e\":{\"enum\":[\"x\",\"yz\"]},"
    "\"n\":{\"type\":\"array\",\"items\":{\"type\":\"integer\",\"maximum\":10}}},"
    "\"additionalProperties\":false}}]";

static const char *draw_dialect(uint64_t *dice)
{
    size_t count = 0;

    while (aw_dialect_name(count))
        count++;
    return draw(dice, 12) ? NULL : aw_dialect_name(draw(dice, count));
}

static reader_setup draw_setup(uint64_t *dice)
{
    /* What is wanted decides which short cuts are open. */
    static const aw_event_set sets[] = {
        AW_WANT_DEFAULT,
        AW_WANT_DEFAULT,
        AW_WANT_DEFAULT | AW_WANT(AW_EVENT_CALL_DELTA),
        AW_WANT_ALL,
        AW_WANT_ALL & ~AW_WANT(AW_EVENT_RECORD),
        AW_WANT(AW_EVENT_CALL_DONE) | AW_WANT(AW_EVENT_DIAGNOSTIC),
    };
    static const size_t bounds[] = {[AW_LIMIT_RECORD] = 700,
                                    [AW_LIMIT_ARGUMENTS] = 60,
                                    [AW_LIMIT_DEPTH] = 8,
                                    [AW_LIMIT_OPEN] = 4};
    reader_setup setup = {.dialect = draw_dialect(dice)};

    setup.tools = draw(dice, 4) ? tools : NULL;
    setup.events = draw(dice, 8) ? sets[draw(dice, AW_COUNT(sets))] : draw(dice, UINT32_MAX);
    setup.choice = draw(dice, 16) == 0;
    for (size_t i = 0; i < AW_COUNT(bounds); i++)
        setup.limits[i] = draw(dice, 12) ? 0 : 1 + draw(dice, bounds[i]);
    return setup;
}

static size_t draw_cut(uint64_t *dice)
{
    return draw(dice, 2) ? draw_step(dice) : draw(dice, 2) ? BY_RECORD : SIZE_MAX;
}

static aw_str trace_of(const twin *library, const reader_setup *setup, aw_str stream, size_t step)
{
    aw_buf *trace = scratch();

    library->trace_stream(test_heap(), setup, stream, step, trace);
    return aw_buf_view(trace);
}

static void check_legal_variant(aw_str stream, uint64_t *dice)
{
    aw_mutation_plan plan = {.seed = draw(dice, UINT32_MAX), .legal = true};
    aw_buf *before = scratch();
    aw_buf *after = scratch();
    aw_mutator *mutator;
    aw_variant variant;

    if (aw_mutator_new(NULL, stream, NULL, &mutator, NULL) != AW_OK)
        return;
    require(aw_mutator_vary(mutator, &plan, &variant) == AW_OK && variant.legal);
    trace_meaning(test_heap(), stream, before);
    trace_meaning(test_heap(), variant.bytes, after);
    if (!aw_str_equal(aw_buf_view(before), aw_buf_view(after)))
        show_text("the variant", variant.bytes);
    require_same("a legal variant keeps the calls", aw_buf_view(before), aw_buf_view(after));
    aw_mutator_free(mutator);
}

/* Reads part of the stream, part of a sample of any dialect, or both, before the stream itself. */
static aw_str trace_after_reset(const reader_setup *setup, aw_str stream, uint64_t *dice)
{
    static glob_t samples;
    aw_reader *reader = vector_twin.new_reader(setup);
    aw_buf *trace = scratch();
    const aw_event *event;

    if (!samples.gl_pathc)
        samples = own_streams();
    for (size_t turns = 1 + draw(dice, 2); turns--;) {
        aw_buf sample =
            draw(dice, 2) ? read_file(samples.gl_pathv[draw(dice, samples.gl_pathc)]) : (aw_buf){0};
        aw_str earlier = sample.len ? aw_buf_view(&sample) : stream;
        aw_reader_feed(reader, earlier.data,
                       draw(dice, 2) ? earlier.len : draw(dice, earlier.len + 1));
        if (draw(dice, 2))
            aw_reader_finish(reader);
        while (draw(dice, 64) && aw_reader_next(reader, &event) == AW_OK)
            continue;
        aw_reader_reset(reader);
        aw_buf_free(test_heap(), &sample);
    }
    trace_whole_state(test_heap(), reader, stream, draw_cut(dice), trace);
    aw_reader_free(reader);
    return aw_buf_view(trace);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_str stream = expand(input);
    reader_setup setup = draw_setup(dice);
    aw_str plain = trace_of(&vector_twin, &setup, stream, SIZE_MAX);

    setup.caching = true;
    require_same("cuts and caches do not matter", plain,
                 trace_of(&vector_twin, &setup, stream, draw_cut(dice)));
    require_same("vector equals portable", plain,
                 trace_of(&portable_twin, &setup, stream, draw_cut(dice)));
    require_same("a reset leaves nothing", plain, trace_after_reset(&setup, stream, dice));

    if (draw(dice, 4) == 0 || stream.len < 200)
        check_legal_variant(stream, dice);

    /* Where memory runs out depends on the cuts, so that limit is left out of the comparisons. */
    if (draw(dice, 8) == 0) {
        setup.limits[AW_LIMIT_MEMORY] = 1 + draw(dice, 40000);
        trace_of(&vector_twin, &setup, stream, draw_step(dice));
        return;
    }
    setup.events = AW_WANT_ALL & ~AW_WANT(AW_EVENT_RECORD);
    aw_reader *reader = vector_twin.new_reader(&setup);
    check_promises(reader, stream);
    aw_reader_free(reader);
}
