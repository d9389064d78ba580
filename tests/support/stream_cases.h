/* Tables of streams beside their traces. Both are written with ' for ". */
#ifndef TESTS_SUPPORT_STREAM_CASES_H
#define TESTS_SUPPORT_STREAM_CASES_H

#include "support/stream_trace.h"

#define WANT_WORDS                                                                            \
    (AW_WANT(AW_EVENT_MESSAGE_START) | AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) | \
     AW_WANT(AW_EVENT_SIGNATURE))
#define WANT_USAGE AW_WANT(AW_EVENT_USAGE)
#define WANT_OTHER AW_WANT(AW_EVENT_OTHER)

typedef struct stream_case {
    const char *stream;
    const char *trace;
    aw_event_set events; /* Besides WANT_VERDICTS. */
} stream_case;

/* `options` may be NULL. */
static inline void assert_stream_case(const stream_case *test, aw_options *options)
{
    assert_trace(quoted(test->stream), options, WANT_VERDICTS | test->events, quoted(test->trace));
}

/* Defines a test of every row of the table `name`, for ADD_STREAM_TEST. */
#define STREAM_TEST(name)                      \
    START_TEST(name##_test)                    \
    {                                          \
        assert_stream_case(&(name)[_i], NULL); \
    }                                          \
    END_TEST

#define ADD_STREAM_TEST(tests, name) ADD_TABLE_TEST(tests, name##_test, name)

#endif
