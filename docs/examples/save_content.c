/* Saves the "content" of the first write_file call on stdin as it arrives, however large it is.
 * FILE appears only once the call has turned out whole. */
#include <agentwire.h>
#include <stdio.h>
#include <unistd.h>

static bool save(aw_reader *reader, FILE *out)
{
    uint64_t wanted = UINT64_MAX; /* The call's index, once it has begun. */
    const aw_event *event;
    bool has_content = false;

    while (aw_reader_read(reader, STDIN_FILENO, &event) == AW_OK) {
        if (wanted == UINT64_MAX && aw_str_is(aw_call_name(event->call), "write_file")) {
            wanted = aw_call_index(event->call);
            aw_reader_discard_arguments(reader, event->call);
        }
        if (aw_call_index(event->call) != wanted)
            continue;
        if (event->kind == AW_EVENT_CALL) {
            aw_call_status status = aw_call_get_status(event->call);
            return has_content && (status == AW_CALL_VALID || status == AW_CALL_UNCHECKED);
        }
        if (event->kind == AW_EVENT_FIELD_START && aw_str_is(event->name, "")) {
            /* The producer may replace the arguments, and then they start again. */
            has_content = false;
            if (fseek(out, 0, SEEK_SET) != 0 || ftruncate(fileno(out), 0) != 0)
                return false;
        }
        if (!aw_str_is(event->name, "/content"))
            continue;
        if (event->kind == AW_EVENT_FIELD_START)
            has_content = event->type == AW_TYPE_STRING;
        else if (fwrite(event->text.data, 1, event->text.len, out) != event->text.len)
            return false;
    }
    return false;
}

int main(int argc, char **argv)
{
    char draft[4096];
    if (argc != 2 || snprintf(draft, sizeof draft, "%s.part", argv[1]) >= (int)sizeof draft)
        return fputs("usage: save_content FILE < STREAM\n", stderr), 2;
    FILE *out = fopen(draft, "wbx");
    if (!out)
        return perror(draft), 2;

    aw_options *options = aw_options_new(NULL);
    if (options)
        aw_options_set_events(options, AW_WANT(AW_EVENT_CALL_START) | AW_WANT(AW_EVENT_CALL) |
                                           AW_WANT(AW_EVENT_FIELD_START) |
                                           AW_WANT(AW_EVENT_FIELD_TEXT));
    aw_reader *reader = options ? aw_reader_new(options) : NULL;
    bool saved = reader && save(reader, out);
    aw_reader_free(reader);
    aw_options_free(options);

    if (fclose(out) == 0 && saved && rename(draft, argv[1]) == 0)
        return 0;
    remove(draft);
    return fputs("nothing was saved\n", stderr), 1;
}
