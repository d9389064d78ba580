/* What a reader makes of a stream that is being played. */
#ifndef TOOLS_COMMON_WATCH_H
#define TOOLS_COMMON_WATCH_H

#include <agentwire.h>

typedef struct {
    aw_reader *reader;
    bool has_record;
    aw_framing framing;
    bool run_failed;
} stream_watch;

stream_watch start_watch(void);

/* Reads the next bytes; absent ones finish the stream. Free the reader afterwards. */
void watch_bytes(stream_watch *watch, aw_str bytes);

#endif
