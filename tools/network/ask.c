#include "base/credentials.h"
#include "base/message.h"
#include "base/path.h"
#include "common/calls.h"
#include "input/network.h"
#include "input/reading.h"
#include "input/schemas.h"
#include "request.h"

#include <agentwire/ask.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *chosen_api(const arguments *args)
{
    const char *api = has_option(args, "api") ? option_value(args, "api") : "ag-ui";
    bool introspection = !strcmp(api, "introspection");

    option_choice(args, "api", 0);
    if (!introspection && (has_option(args, "runtime") || has_option(args, "project")))
        usage_error(args, "--runtime and --project go with --api introspection");
    if (introspection && (has_option(args, "set") || has_option(args, "key-env")))
        usage_error(args, "--set and --key-env do not go with --api introspection");
    if (!introspection && strcmp(api, "ag-ui") != 0)
        required_option(args, "model");
    else if (has_option(args, "model"))
        usage_error(args, "--model goes with a provider's --api");
    return api;
}

/* A provider's key goes to no other server unless the user says so. */
static void set_key(const arguments *args, aw_ask *ask, const aw_provider_info *provider,
                    const char *url)
{
    const char *variable = option_value(args, "key-env");
    const char *origin = provider ? provider->origin : NULL;
    size_t len = origin ? strlen(origin) : 0;

    if (!variable && origin && !strncmp(url, origin, len) && (!url[len] || url[len] == '/'))
        variable = *provider->key_variables;
    const char *key = variable ? getenv(variable) : NULL;
    if (has_option(args, "key-env") && (!key || !*key))
        usage_error(args, "the environment variable that --key-env names is not set");
    if (!key)
        return;
    aw_ask_set_key(ask, key);
    need_ok(aw_secrets_add(guard_credentials(), aw_str_from(key)));
}

static const char *chosen_url(const arguments *args, bool introspection)
{
    const char *url = only_operand(args);

    if (introspection && !args->operand_count) {
        url = getenv("INTROSPECTION_BASE_API_URL");
        url = url && *url ? url : "https://api.introspection.dev";
    }
    if (!is_url(url))
        usage_error(args, "ask needs a URL that starts with http:// or https://");
    return url;
}

/* The agent gets the same text however an editor saved it. */
static void turn_crlf_into_lf(buffer *text)
{
    size_t kept = 0;

    for (size_t i = 0; i < text->len; i++)
        if (text->data[i] != '\r' || i + 1 == text->len || text->data[i + 1] != '\n')
            text->data[kept++] = text->data[i];
    text->len = kept;
}

/* The caller frees its data. */
static buffer read_prompt(const arguments *args)
{
    const char *path = option_value(args, "prompt-file");
    buffer prompt = {0};

    if (has_option(args, "prompt") == (path != NULL))
        usage_error(args, "ask needs either --prompt or --prompt-file");
    if (path)
        add_text_file(&prompt, path);
    else
        buffer_add(&prompt, aw_str_from(option_value(args, "prompt")));
    turn_crlf_into_lf(&prompt);
    return prompt;
}

/* Earlier attempts and other tools do not matter here. */
static bool show_diagnostic(void *url, const aw_event *event)
{
    if (event->kind == AW_EVENT_DIAGNOSTIC &&
        strncmp(event->diagnostic->rule, "call/", strlen("call/")) != 0)
        write_diagnostic(stderr, url, event->position, event->diagnostic);
    return true;
}

static void show_progress(void *context, const char *step)
{
    (void)context;
    complain("%s", step);
}

/* `schema` may be NULL. */
static aw_ask *make_ask(const reading *setup, const char *name, const aw_schema *schema)
{
    const char *description = option_value(setup->args, "description");
    uint64_t retries = option_count(setup->args, "retries", 1);

    for (size_t i = 0; i < aw_tools_count(setup->tools); i++) {
        const aw_tool *tool = aw_tools_at(setup->tools, i);
        if (!aw_str_is(tool->name, name))
            continue;
        schema = schema ? schema : tool->schema;
        description = description ? description : tool->description.data;
    }
    if (!schema)
        usage_error(setup->args, "ask needs --schema, or --tools with a schema for %s", name);
    aw_ask *ask = need(aw_ask_new(setup->options, name, schema));
    if (description)
        aw_ask_set_description(ask, description);
    aw_ask_set_retries(ask, retries < UINT_MAX ? (unsigned)retries : UINT_MAX);
    aw_ask_on_progress(ask, show_progress, NULL);
    return ask;
}

static int print_result(const aw_ask *ask, const char *tool)
{
    const aw_call *latest;
    aw_answer answer = aw_ask_answer(ask, &latest);
    int status = print_answer(answer, latest, tool);

    return status == EXIT_FINE && aw_ask_is_broken(ask) ? EXIT_WRONG : status;
}

int run_ask(const arguments *args)
{
    const char *api = chosen_api(args);
    bool introspection = !strcmp(api, "introspection");
    const char *runtime = introspection ? required_option(args, "runtime") : NULL;
    const char *url = chosen_url(args, introspection);
    const char *tool = required_option(args, "tool");
    aw_request *server = request_from_options(args, url);
    aw_error error;

    if (introspection && !has_option(args, "bearer-env")) {
        const char *token = getenv("INTROSPECTION_TOKEN");
        if (!token || !*token)
            usage_error(args, "--api introspection needs a token in INTROSPECTION_TOKEN");
        add_bearer(args, server, "INTROSPECTION_TOKEN");
        need_ok(aw_request_list_credentials(server, guard_credentials()));
    }
    reading setup = start_reading(args, 0);
    aw_schema *schema = load_schema_option(args);
    aw_ask *ask = make_ask(&setup, tool, schema);
    buffer text = read_prompt(args);
    aw_str prompt = buffer_text(&text);

    if (!introspection)
        set_key(args, ask, aw_api_find(api)->provider, url);
    aw_ask_set_settings(ask, aw_str_from(option_value(args, "set")));
    aw_ask_on_event(ask, show_diagnostic, (void *)url);
    aw_status status =
        introspection ? aw_ask_introspection(ask, server, option_value(args, "project"), runtime,
                                             prompt, &error)
                      : aw_ask_model(ask, server, api, option_value(args, "model"), prompt, &error);
    if (status == AW_ERR_IO && !introspection)
        complain("%s: %s", input_name(url), error.message);
    else if (status != AW_OK)
        complain("%s", error.message);
    int exit_status = status == AW_OK          ? print_result(ask, tool)
                      : status == AW_ERR_LIMIT ? EXIT_WRONG
                                               : EXIT_TROUBLE;
    free(text.data);
    aw_ask_free(ask);
    aw_schema_free(schema);
    end_reading(&setup);
    aw_request_free(server);
    return exit_status;
}
