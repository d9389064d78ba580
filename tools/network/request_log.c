/* The replay server's log. */
#include "base/message.h"
#include "base/output.h"
#include "input/input.h"
#include "server.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

FILE *open_request_log(const char *path)
{
    if (!strcmp(path, "-"))
        return stdout;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        die("%s: %s", path, strerror(errno));
    return need(fdopen(fd, "a"));
}

typedef struct {
    aw_json *json;
    aw_secrets *secrets; /* Those of the headers, which the body may repeat. */
} log_line;

static enum MHD_Result add_header(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    log_line *line = context;
    char *lower = need(strdup(name));

    (void)kind;
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    bool is_credential = aw_is_credential_header(aw_str_from(name));
    if (is_credential)
        need_ok(aw_secrets_add_header(line->secrets, aw_str_from(name), aw_str_from(value)));
    /* The address of a page may have a token in its query. */
    aw_json_cstring(line->json, lower,
                    is_credential || strstr(lower, "referer") ? "[redacted]" : value);
    free(lower);
    return MHD_YES;
}

static void add_body(const log_line *line, aw_str body)
{
    aw_value *value;
    aw_str shown;

    if (!body.len)
        return;
    need_ok(aw_secrets_redact(line->secrets, body, AW_REDACT_LOGGED, &shown));
    if (aw_value_parse(NULL, shown, &value, NULL) == AW_OK) {
        aw_json_raw(line->json, "body", aw_value_json(value));
        aw_value_free(value);
    } else {
        aw_json_string(line->json, "body_text", shown);
    }
}

void log_request(FILE *log, const served_request *request)
{
    aw_json *json = need(aw_json_new(NULL));
    log_line line = {json, need(aw_secrets_new(NULL))};

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "method", request->method);
    aw_json_cstring(json, "path", request->path);
    aw_json_begin_object(json, "headers");
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_header, &line);
    aw_json_end_object(json);
    add_body(&line, buffer_text(&request->body));
    aw_json_int(json, "status", request->status);
    aw_json_cstring(json, "file", request->file);
    aw_json_end_object(json);
    if (!copy_to_file(log, finish_json_line(json)) || fflush(log) != 0)
        die("cannot write the log: %s", strerror(errno));
    aw_secrets_free(line.secrets);
    aw_json_free(json);
}
