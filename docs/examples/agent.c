/* A whole agent: it streams the model's text, runs its calls, and asks again until it is done.
 *
 *     API_KEY=... agent anthropic claude-haiku-4-5 "What is 17 + 25, and what time is it?" */
#include <agentwire.h>
#include <agentwire/http.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char tool_list[] =
    "[{\"name\": \"now\", \"description\": \"Tells the date and time in UTC.\"},"
    " {\"name\": \"add\", \"description\": \"Adds two numbers.\", \"parameters\": {"
    "   \"properties\": {\"a\": {\"type\": \"number\"}, \"b\": {\"type\": \"number\"}},"
    "   \"required\": [\"a\", \"b\"]}}]";

/* Only a call of a listed tool that passes its schema comes here. */
static void run_tool(aw_turn *turn, const aw_block *call)
{
    char result[64];
    double a = 0;
    double b = 0;

    if (aw_str_is(call->name, "add")) {
        aw_value_double(aw_value_get(call->args, "a"), &a);
        aw_value_double(aw_value_get(call->args, "b"), &b);
        snprintf(result, sizeof result, "%.15g", a + b);
    } else {
        strftime(result, sizeof result, "%F %T", gmtime(&(time_t){time(NULL)}));
    }
    printf("\n[%s: %s]\n", call->name.data, result);
    aw_turn_answer(turn, call, aw_str_from(result), false);
}

static bool print_text(void *out, const aw_event *event)
{
    if (event->kind == AW_EVENT_TEXT)
        fwrite(event->text.data, 1, event->text.len, out);
    return fflush(out) == 0;
}

static aw_status converse(aw_chat *chat, const char *url, aw_error *error)
{
    aw_request *server = aw_request_new(NULL, aw_chat_url(chat, url));
    aw_status status = AW_OK;

    aw_chat_set_key(chat, getenv("API_KEY"));
    for (bool goes_on = true; goes_on && status == AW_OK;) {
        aw_turn *turn;
        status = aw_http_turn(server, chat, print_text, stdout, &turn, error);
        if (status != AW_OK)
            break;
        for (const aw_block *call; (call = aw_turn_pending_call(turn));)
            run_tool(turn, call);
        goes_on = aw_turn_goes_on(turn);
        if (goes_on)
            status = aw_chat_continue(chat, turn, aw_str_from(NULL), error);
        aw_turn_free(turn);
    }
    aw_request_free(server);
    return status;
}

int main(int argc, char **argv)
{
    aw_tools *tools = aw_tools_new(NULL);
    aw_chat *chat = aw_chat_new(NULL);
    aw_error error = {"usage: agent API MODEL PROMPT [URL]"};
    bool is_done =
        argc >= 4 && tools && chat &&
        aw_tools_add(tools, aw_str_from(tool_list), NULL, &error) == AW_OK &&
        aw_chat_begin(chat, argv[1], argv[2], tools, aw_str_from(argv[3]), &error) == AW_OK &&
        converse(chat, argv[4], &error) == AW_OK;

    fprintf(is_done ? stdout : stderr, "%s\n", is_done ? "" : error.message);
    aw_chat_free(chat);
    aw_tools_free(tools);
    return !is_done;
}
