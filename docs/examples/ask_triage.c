/* Asks the AG-UI agent at a URL to triage a ticket, and prints the category. */
#include <agentwire/ask.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    aw_schema *schema;
    aw_error error = {"usage: ask_triage SCHEMA URL PROMPT"};
    if (argc != 4 || aw_schema_load(argv[1], NULL, &schema, &error) != AW_OK)
        return fprintf(stderr, "%s\n", error.message), 2;

    aw_request *agent = aw_request_new(NULL, argv[2]);
    aw_ask *ask = aw_ask_new(NULL, "submit_result", schema);
    const char *category = NULL;
    const aw_call *call;

    if (!agent || !ask)
        fprintf(stderr, "%s\n", aw_status_text(AW_ERR_NOMEM));
    else if (aw_ask_ag_ui(ask, agent, aw_str_from(argv[3]), &error) != AW_OK)
        fprintf(stderr, "%s\n", error.message);
    else if (aw_ask_answer(ask, &call) != AW_ANSWER_VALID)
        fprintf(stderr, "%s\n", aw_answer_text(aw_ask_answer(ask, NULL)));
    else if ((category = aw_value_string(aw_value_get(aw_call_args(call), "category"))))
        printf("category: %s\n", category);

    aw_ask_free(ask);
    aw_request_free(agent);
    aw_schema_free(schema);
    return category ? 0 : 1;
}
