#include "request_log.h"

#include "base/message.h"
#include "base/output.h"
#include "input/input.h"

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

static bool is_sensitive(const char *name)
{
    static const char *const words[] = {"auth",   "bearer",  "cookie",    "credential",
                                        "jwt",    "key",     "pass",      "referer",
                                        "secret", "session", "signature", "token"};

    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

static enum MHD_Result add_header(void *json, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    char *lower = need(strdup(name));

    (void)kind;
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    aw_json_cstring(json, lower, is_sensitive(lower) ? "[redacted]" : value);
    free(lower);
    return MHD_YES;
}

static void add_body(aw_json *json, aw_str body)
{
    aw_value *value;

    if (!body.len)
        return;
    if (aw_value_parse(NULL, body, &value, NULL) != AW_OK) {
        aw_json_string(json, "body_text", body);
        return;
    }
    aw_json_raw(json, "body", aw_value_json(value));
    aw_value_free(value);
}

void log_request(FILE *log, const served_request *request)
{
    aw_json *json = need(aw_json_new(NULL));

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "method", request->method);
    aw_json_cstring(json, "path", request->path);
    aw_json_begin_object(json, "headers");
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_header, json);
    aw_json_end_object(json);
    add_body(json, request->body);
    aw_json_int(json, "status", request->status);
    aw_json_cstring(json, "file", request->file);
    aw_json_end_object(json);
    if (!copy_to_file(log, finish_json_line(json)) || fflush(log) != 0)
        die("cannot write the log: %s", strerror(errno));
    aw_json_free(json);
}
