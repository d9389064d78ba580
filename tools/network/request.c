#include "request.h"

#include "base/credentials.h"
#include "base/message.h"
#include "base/path.h"
#include "base/system.h"
#include "input/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BOM "\xEF\xBB\xBF"

void add_text_file(buffer *to, const char *path)
{
    gathered file = {.most = SIZE_MAX};

    if (read_raw_input(NULL, NULL, path, gather, &file) != EXIT_FINE)
        exit(EXIT_TROUBLE);
    aw_str text = buffer_text(&file.bytes);
    if (text.len >= strlen(BOM) && !memcmp(text.data, BOM, strlen(BOM)))
        text = (aw_str){text.data + strlen(BOM), text.len - strlen(BOM)};
    while (text.len && (text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\r'))
        text.len--;
    buffer_add(to, text);
    free(file.bytes.data);
}

/* Every value of an option, or the file that "@FILE" names, joined. The caller frees its data. */
static buffer join_values(const arguments *args, const char *name, const char *separator)
{
    buffer joined = {0};
    size_t cursor = 0;

    for (const char *value, *gap = ""; (value = next_option_value(args, name, &cursor));
         gap = separator) {
        buffer_add(&joined, aw_str_from(gap));
        if (*value == '@')
            add_text_file(&joined, value + 1);
        else
            buffer_add(&joined, aw_str_from(value));
    }
    return joined;
}

/* No message here quotes a header: it may be a secret. */
static void add_header(const arguments *args, aw_request *request, const char *name,
                       const char *value)
{
    if (aw_request_add_header(request, name, value + strspn(value, " \t")) == AW_ERR_USAGE)
        usage_error(args, "a header's name must be one word, and its value one line");
}

static void add_header_lines(const arguments *args, aw_request *request)
{
    buffer joined = join_values(args, "header", "\n");
    char *rest;

    buffer_add(&joined, (aw_str){"", 1});
    char *lines = joined.data;
    if (strlen(lines) + 1 != joined.len)
        usage_error(args, "a file of headers holds a NUL; save it as UTF-8");
    for (char *line = strtok_r(lines, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        char *colon = strchr(line, ':');
        if (!colon)
            usage_error(args, "-H takes 'Name: value', or @FILE with one of those a line");
        *colon = '\0';
        add_header(args, request, line, colon + 1);
    }
    free(lines);
}

static void add_from_environment(const arguments *args, aw_request *request, aw_str name,
                                 const char *prefix, const char *variable)
{
    const char *secret = getenv(variable);
    char *value;

    /* Not named: by mistake, it may be the token itself. */
    if (!secret || !*secret)
        usage_error(args, "the environment variable for the %.*s header is not set", (int)name.len,
                    name.data);
    size_t len = strlen(secret);
    while (len && strchr("\r\n", secret[len - 1]))
        len--;
    if (asprintf(&value, "%s%.*s", prefix, (int)len, secret) < 0)
        die("out of memory");
    char *header = need(strndup(name.data, name.len));
    add_header(args, request, header, value);
    free(header);
    free(value);
}

void add_bearer(const arguments *args, aw_request *request, const char *variable)
{
    add_from_environment(args, request, aw_str_from("Authorization"), "Bearer ", variable);
}

static void add_headers(const arguments *args, aw_request *request)
{
    size_t cursor = 0;

    for (const char *line; (line = next_option_value(args, "header", &cursor));)
        if (*line != '@' && strpbrk(line, "\r\n"))
            usage_error(args, "a header must be one line");
    add_header_lines(args, request);
    cursor = 0;
    for (const char *pair; (pair = next_option_value(args, "header-env", &cursor));) {
        aw_str name = {pair, strcspn(pair, "=: ")};
        if (pair[name.len] != '=')
            usage_error(args, "--header-env takes NAME=VAR, such as X-Api-Key=API_KEY");
        add_from_environment(args, request, name, "", pair + name.len + 1);
    }
    if (has_option(args, "bearer-env"))
        add_bearer(args, request, option_value(args, "bearer-env"));
}

static void add_signature(const arguments *args, aw_request *request)
{
    const char *key_id = getenv("AWS_ACCESS_KEY_ID");
    const char *secret = getenv("AWS_SECRET_ACCESS_KEY");

    if (!key_id || !*key_id || !secret || !*secret)
        usage_error(args, "--aws-sigv4 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    if (has_option(args, "bearer-env"))
        usage_error(args, "--aws-sigv4 and --bearer-env both set the Authorization header");
    if (aw_request_set_aws_sigv4(request, option_value(args, "aws-sigv4"), key_id, secret) ==
        AW_ERR_USAGE)
        usage_error(args, "--aws-sigv4 takes aws:amz:REGION:SERVICE, and "
                          "AWS_ACCESS_KEY_ID one word");
    if (aw_str_from(getenv("AWS_SESSION_TOKEN")).len)
        add_from_environment(args, request, aw_str_from("X-Amz-Security-Token"), "",
                             "AWS_SESSION_TOKEN");
}

static void set_timeouts(const arguments *args, aw_request *request)
{
    static const char *const names[] = {
        [AW_TIMEOUT_CONNECT] = "connect-timeout",
        [AW_TIMEOUT_IDLE] = "idle-timeout",
        [AW_TIMEOUT_TOTAL] = "max-time",
    };

    for (aw_timeout timeout = AW_TIMEOUT_CONNECT; timeout <= AW_TIMEOUT_TOTAL; timeout++) {
        uint64_t ms = (option_us(args, names[timeout], SECOND, 0) + MILLISECOND - 1) / MILLISECOND;
        if (has_option(args, names[timeout]))
            aw_request_set_timeout(request, timeout, ms);
    }
}

static bool announce_retry(void *url, const char *cause, uint64_t wait_ms)
{
    complain("%s: %s; trying again in %.1f s", input_name(url), cause, (double)wait_ms / 1000);
    return true;
}

static void apply_options(const arguments *args, aw_request *request)
{
    add_headers(args, request);
    if (has_option(args, "aws-sigv4"))
        add_signature(args, request);
    set_timeouts(args, request);
    buffer body = join_values(args, "data", "&");
    if (has_option(args, "data"))
        aw_request_set_body(request, buffer_text(&body));
    free(body.data);
    if (has_option(args, "request"))
        aw_request_set_method(request, option_value(args, "request"));
    if (has_option(args, "cacert"))
        aw_request_set_ca_file(request, option_value(args, "cacert"));
    if (has_option(args, "reconnects")) {
        uint64_t count = option_count(args, "reconnects", 0);
        aw_request_set_reconnects(request, count < UINT32_MAX ? (unsigned)count : UINT32_MAX);
    }
}

aw_request *request_from_options(const arguments *args, const char *url)
{
    aw_request *request = need(aw_request_new(NULL, url));

    aw_request_on_retry(request, announce_retry, (void *)url);
    if (args)
        apply_options(args, request);
    need_ok(aw_request_list_credentials(request, guard_credentials()));
    return request;
}
