/* Prints the state that the AG-UI stream on stdin ends with. */
#include <agentwire.h>
#include <stdio.h>
#include <unistd.h>

static aw_status fold(aw_reader *reader, aw_conversation *conversation)
{
    const aw_event *event;
    aw_status status;
    aw_error error;

    while ((status = aw_reader_read(reader, STDIN_FILENO, &event)) == AW_OK) {
        status = aw_conversation_take(conversation, reader, event, &error);
        if (status == AW_ERR_INVALID)
            fprintf(stderr, "a patch was skipped: %s\n", error.message);
        else if (status != AW_OK)
            break;
    }
    return status;
}

int main(void)
{
    aw_reader *reader = aw_reader_new(NULL);
    aw_conversation *conversation = aw_conversation_new(NULL, AW_FOLD_STATE);
    aw_str state;
    bool whole = reader && conversation && fold(reader, conversation) == AW_END &&
                 aw_reader_outcome(reader) == AW_OUTCOME_OK && !aw_reader_is_broken(reader) &&
                 aw_conversation_state(conversation, &state) == AW_OK;

    if (whole)
        printf("%.*s\n", (int)state.len, state.data);
    aw_conversation_free(conversation);
    aw_reader_free(reader);
    return whole ? 0 : 1;
}
