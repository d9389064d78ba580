/* Writes one turn of an agent, in the dialect that is named: produce anthropic */
#include <agentwire.h>

#include <stdio.h>

static aw_status send_written(aw_writer *writer)
{
    aw_str bytes;
    aw_status status = aw_writer_take(writer, &bytes);

    return fwrite(bytes.data, 1, bytes.len, stdout) == bytes.len ? status : AW_ERR_IO;
}

int main(int argc, char **argv)
{
    aw_writer *writer;

    if (aw_writer_new(NULL, argc > 1 ? argv[1] : "ag-ui", &writer) != AW_OK)
        return 2;
    aw_writer_start_run(writer, &(aw_run){.id = aw_str_from("run-1")});
    aw_writer_say(writer, AW_MESSAGE_TEXT, aw_str_from("Let me look."));

    uint64_t call = aw_writer_start_call(writer, aw_str_from("call-1"), aw_str_from("weather"));
    aw_writer_arguments(writer, call, aw_str_from("{\"city\":"));
    aw_writer_arguments(writer, call, aw_str_from("\"Oslo\"}"));
    aw_writer_end_call(writer, call);

    aw_writer_end_run(writer, NULL);
    aw_writer_finish(writer, AW_OUTCOME_OK);
    aw_status status = send_written(writer);
    aw_writer_free(writer);
    return status != AW_OK;
}
