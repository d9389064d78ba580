/* Outlines the arguments of the first call on stdin while they stream, with yajl callbacks. */
#include <agentwire.h>
#include <agentwire/yajl_bridge.h>
#include <stdio.h>
#include <unistd.h>

static int on_start(void *depth)
{
    ++*(int *)depth;
    return 1;
}

static int on_end(void *depth)
{
    --*(int *)depth;
    return 1;
}

static int on_key(void *depth, const unsigned char *key, size_t len)
{
    printf("%*s", 2 * (*(int *)depth - 1), "");
    for (size_t i = 0; i < len; i++)
        putchar(key[i] >= ' ' && key[i] <= '~' ? key[i] : '?'); /* It may go to a terminal. */
    return putchar('\n') != EOF;                                /* 0 cancels. */
}

int main(void)
{
    const yajl_callbacks callbacks = {
        .yajl_start_map = on_start, .yajl_map_key = on_key, .yajl_end_map = on_end};
    aw_options *options = aw_options_new(NULL);
    if (!options)
        return 2;
    aw_options_set_events(options, AW_WANT_YAJL);
    aw_reader *reader = aw_reader_new(options);
    aw_options_free(options);

    const char *error = "no call came";
    uint64_t first = 0;
    aw_yajl_bridge *bridge = NULL;
    const aw_event *event;
    int depth = 0;
    while (reader && aw_reader_read(reader, STDIN_FILENO, &event) == AW_OK) {
        if (!bridge) {
            first = aw_call_index(event->call);
            bridge = aw_yajl_bridge_new(NULL, event->call, &callbacks, &depth);
        }
        if (!bridge)
            break;
        if (aw_yajl_bridge_take(bridge, event) != yajl_status_ok ||
            (event->kind == AW_EVENT_CALL && aw_call_index(event->call) == first)) {
            error = aw_yajl_bridge_error(bridge);
            break;
        }
    }
    if (error)
        fprintf(stderr, "%s\n", error);
    aw_yajl_bridge_free(bridge);
    aw_reader_free(reader);
    return error ? 1 : 0;
}
