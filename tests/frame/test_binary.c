/* The binary framings at every read size, and when memory runs out. tests/cli/test_binary.py has
 * what they read and write. */
#include "frame/framing.h"
#include "support/stream_trace.h"

static const struct {
    aw_framing framing;
    const char *path;
} samples[] = {
    {AW_FRAMING(eventstream), "fuzz/seeds/eventstream/converse.txt"},
    {AW_FRAMING(invoke), "fuzz/seeds/eventstream/converse.txt"},
    {AW_FRAMING(invoke_log), "fuzz/seeds/eventstream/converse.txt"},
    {AW_FRAMING(protobuf), "fuzz/seeds/protobuf/events.txt"},
};

static aw_buf framed_sample(int index)
{
    aw_buf file = read_file(source_path(samples[index].path));
    aw_buf stream = {0};
    char *rest;

    for (char *line = strtok_r(file.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (*line == '{')
            aw_framings[samples[index].framing]->wrap(test_heap(), &stream,
                                                      &(aw_record){.text = aw_str_from(line)});
    aw_buf_free(test_heap(), &file);
    return stream;
}

START_TEST(cuts_do_not_matter_even_to_a_damaged_stream)
{
    aw_buf stream = framed_sample(_i);

    assert_cuts_do_not_matter(aw_buf_view(&stream), NULL);
    stream.data[stream.len / 2] ^= 0x40;
    memset(stream.data + stream.len / 4 * 3, 0, 9);
    assert_cuts_do_not_matter(aw_buf_view(&stream), NULL);
    aw_buf_free(test_heap(), &stream);
}
END_TEST

/* Returns whether it got through. */
static bool copy(aw_str stream, const aw_allocator *allocator)
{
    aw_options *options = aw_options_new(allocator);
    aw_reader *reader = options ? aw_reader_new(options) : NULL;
    aw_writer *writer = NULL;
    const aw_event *event;
    aw_str output;
    aw_status status =
        reader ? aw_writer_new_converting(allocator, NULL, reader, &writer) : AW_ERR_NOMEM;

    if (status == AW_OK) {
        aw_reader_lend(reader, stream.data, stream.len);
        aw_reader_finish(reader);
        while ((status = aw_reader_next(reader, &event)) == AW_OK)
            aw_writer_write(writer, event);
        aw_writer_finish(writer, aw_reader_outcome(reader));
        status = status == AW_END ? aw_writer_take(writer, &output) : status;
    }
    ck_assert(status == AW_ERR_NOMEM || (status == AW_OK && !aw_reader_is_broken(reader)));
    if (status == AW_OK && stream.data[0] != '{') /* A log's chunks are written unwrapped. */
        ck_assert(aw_str_equal(output, stream));
    aw_writer_free(writer);
    aw_reader_free(reader);
    aw_options_free(options);
    return status == AW_OK;
}

START_TEST(a_copy_is_whole_or_fails_whichever_allocation_does)
{
    aw_buf stream = framed_sample(_i);
    faulty_memory memory = {0};
    aw_allocator allocator = faulty_allocator(&memory);

    while (fail_next_request(&memory))
        ck_assert(copy(aw_buf_view(&stream), &allocator) || has_refused(&memory));
    aw_buf_free(test_heap(), &stream);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, cuts_do_not_matter_even_to_a_damaged_stream, samples);
    ADD_TABLE_TEST(tests, a_copy_is_whole_or_fails_whichever_allocation_does, samples);
}
