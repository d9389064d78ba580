/* Prints the latest submit_result call of the stream on stdin, as typed values. */
#include <agentwire.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    aw_schema *schema;
    aw_error error = {"usage: triage SCHEMA < STREAM"};
    if (argc != 2 || aw_schema_load(argv[1], NULL, &schema, &error) != AW_OK)
        return fprintf(stderr, "%s\n", error.message), 2;

    const aw_call *call = NULL;
    aw_answer answer = AW_ANSWER_TRUNCATED;
    aw_reader *reader = aw_reader_new(NULL);
    if (reader && aw_reader_expect(reader, "submit_result", schema) == AW_OK &&
        aw_reader_drain(reader, STDIN_FILENO) == AW_OK)
        answer = aw_reader_answer(reader, &call);

    int64_t priority;
    const aw_value *args = answer == AW_ANSWER_VALID ? aw_call_args(call) : NULL;
    const char *category = aw_value_string(aw_value_get(args, "category"));
    aw_str summary = aw_value_json(aw_value_get(args, "summary")); /* Free text stays escaped. */
    bool found = category && summary.len && aw_value_int(aw_value_get(args, "priority"), &priority);
    if (found)
        printf("category: %s\npriority: %d\nsummary: %.*s\n", category, (int)priority,
               (int)summary.len, summary.data);
    else
        fprintf(stderr, "no triage: %s\n", aw_answer_text(answer));

    aw_reader_free(reader);
    aw_schema_free(schema);
    return found ? 0 : 1;
}
