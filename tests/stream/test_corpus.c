/* Every public recording gives the same events however it is read. */
#include "support/stream_trace.h"

#include <glob.h>
#include <stdio.h>

static glob_t streams;

START_TEST(reads_may_fall_anywhere)
{
    aw_buf stream = read_file(streams.gl_pathv[_i]);

    assert_cuts_do_not_matter(aw_buf_view(&stream), NULL);
    aw_buf_free(test_heap(), &stream);
}
END_TEST

void add_tests(TCase *tests)
{
    char pattern[4096];

    snprintf(pattern, sizeof pattern, "%s/{*,*/*}/*.{sse,jsonl,array.txt,pb}",
             shared_path("corpus"));
    glob(pattern, GLOB_BRACE, NULL, &streams);
    tcase_add_loop_test(tests, reads_may_fall_anywhere, 0, (int)streams.gl_pathc);
}
