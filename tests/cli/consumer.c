/* Consumers for the tests of fuzz: `consumer DIALECT [FAULT]` is sound, or has that one fault.
 *
 * It reads SSE from AGENTWIRE_URL if that is set, and else from stdin. If the stream ends well, it
 * prints the text and the calls. Of the library it uses only JSON values, and not the reader. */
#include <agentwire.h>
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALLS = 16, ROOM = 1 << 18 };

typedef struct {
    size_t len;
    char bytes[ROOM];
} text;

/* Texts are the insides of JSON strings, decoded last, since a delta can end inside a character. */
typedef struct {
    text key, name, arguments;
    bool is_closed;
} call;

static const char *fault = "";
static call calls[MOST_CALLS];
static size_t call_count;
static text said;
static bool has_finished;

static bool has(const char *name)
{
    return !strcmp(fault, name);
}

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "refused: %s\n", what);
    exit(1);
}

static void add(text *to, const char *bytes, size_t len)
{
    require(len < ROOM - to->len, "too long");
    memcpy(to->bytes + to->len, bytes, len);
    to->bytes[to->len += len] = '\0';
}

static const aw_value *at(const aw_value *value, const char *pointer)
{
    const aw_value *found = aw_value_find(value, aw_str_from(pointer));

    return aw_value_type(found) == AW_TYPE_NULL ? NULL : found;
}

static bool is(const aw_value *value, const char *word)
{
    return aw_str_is(aw_value_text(value), word);
}

static void add_string(text *to, const aw_value *string)
{
    aw_str json = aw_value_json(string);

    require(aw_value_type(string) == AW_TYPE_STRING, "no string");
    bool is_half = strstr(aw_value_text(string).data, "\xEF\xBF\xBD");
    if (has("decodes-each-delta") && is_half)
        add(to, "?", 1);
    else
        add(to, json.data + 1, json.len - 2);
}

/* The calls */

static call *start_call(const aw_value *key, const aw_value *name)
{
    require(call_count < MOST_CALLS && aw_value_text(key).len && aw_value_text(name).len,
            "a header");
    call *started = &calls[call_count++];
    add(&started->key, aw_value_text(key).data, aw_value_text(key).len);
    add_string(&started->name, name);
    return started;
}

static call *find_call(const aw_value *key)
{
    for (size_t i = call_count; i--;)
        if (is(key, calls[i].key.bytes))
            return &calls[i];
    return NULL;
}

static call *open_call(const aw_value *key)
{
    call *found =
        has("appends-to-the-latest") && call_count ? &calls[call_count - 1] : find_call(key);

    require(found && !found->is_closed, "no such call");
    return found;
}

/* The dialects */

static void take_chat_entry(const aw_value *entry)
{
    const aw_value *index = at(entry, "/index");
    const aw_value *name = at(entry, "/function/name");
    call *known = find_call(index);

    require(aw_value_type(at(entry, "/function")) == AW_TYPE_OBJECT, "no function");
    if (name && known && has("keys-by-index")) {
        known->name.len = known->arguments.len = 0;
        add_string(&known->name, name);
    } else if (name && known && has("joins-names")) {
        add_string(&known->name, name);
    } else if (name) {
        require(!known, "an index twice");
        start_call(index, name);
    }
    if (at(entry, "/function/arguments"))
        add_string(&open_call(index)->arguments, at(entry, "/function/arguments"));
}

static void take_chat(const aw_value *chunk)
{
    const aw_value *choice = at(chunk, "/choices/0");
    const aw_value *entries = at(choice, "/delta/tool_calls");
    const aw_value *reason = at(choice, "/finish_reason");

    require(aw_value_type(at(chunk, "/choices")) == AW_TYPE_ARRAY, "no choices");
    if (!choice && has("expects-a-choice"))
        abort();
    if (!choice)
        return;
    require(!has_finished && is(at(choice, "/index"), "0"), "a choice");
    require(aw_value_type(at(choice, "/delta")) == AW_TYPE_OBJECT, "no delta");
    if (at(choice, "/delta/content"))
        add_string(&said, at(choice, "/delta/content"));
    require(!entries || aw_value_type(entries) == AW_TYPE_ARRAY, "no list");
    for (size_t i = 0; i < aw_value_count(entries); i++)
        take_chat_entry(aw_value_at(entries, i));
    if (!reason)
        return;
    require(is(reason, call_count ? "tool_calls" : "stop") || has("repairs-json"), "the finish");
    has_finished = true;
    for (size_t i = 0; i < call_count; i++)
        calls[i].is_closed = true;
}

static void take_anthropic(const aw_value *event)
{
    static bool has_started;
    const aw_value *type = at(event, "/type");
    const aw_value *index = at(event, "/index");

    if (is(type, "ping"))
        return;
    require(has_started != is(type, "message_start"), "the start");
    has_started = true;
    require(!has_finished || is(type, "message_stop"), "after the end");
    if (is(at(event, "/content_block/type"), "tool_use") && is(type, "content_block_start")) {
        require(!find_call(index), "an index twice");
        start_call(index, at(event, "/content_block/name"));
    } else if (is(type, "content_block_delta") && is(at(event, "/delta/type"), "text_delta")) {
        add_string(&said, at(event, "/delta/text"));
    } else if (is(type, "content_block_delta")) {
        require(is(at(event, "/delta/type"), "input_json_delta"), "a delta");
        add_string(&open_call(index)->arguments, at(event, "/delta/partial_json"));
    } else if (is(type, "content_block_stop") && find_call(index)) {
        open_call(index)->is_closed = true;
    } else if (is(type, "message_delta")) {
        require(is(at(event, "/delta/stop_reason"), call_count ? "tool_use" : "end_turn") ||
                    has("repairs-json"),
                "the finish");
        has_finished = true;
    } else {
        require(is(type, "message_start") || is(type, "content_block_start") ||
                    is(type, "content_block_stop") || (is(type, "message_stop") && has_finished),
                "the type");
    }
}

static void take_ag_ui(const aw_value *event)
{
    static bool has_started;
    const aw_value *type = at(event, "/type");
    const aw_value *id = at(event, "/toolCallId");

    require(has_started != is(type, "RUN_STARTED") && !has_finished, "outside the run");
    has_started = true;
    if (is(type, "TOOL_CALL_START")) {
        require(!find_call(id), "an id twice");
        start_call(id, at(event, "/toolCallName"));
    } else if (is(type, "TOOL_CALL_ARGS")) {
        add_string(&open_call(id)->arguments, at(event, "/delta"));
    } else if (is(type, "TOOL_CALL_END")) {
        require(find_call(id) && !find_call(id)->is_closed, "no such call");
        find_call(id)->is_closed = true;
    } else if (is(type, "TEXT_MESSAGE_CONTENT")) {
        add_string(&said, at(event, "/delta"));
    } else {
        has_finished = is(type, "RUN_FINISHED");
        require(has_finished || is(type, "RUN_STARTED") || is(type, "TEXT_MESSAGE_START") ||
                    is(type, "TEXT_MESSAGE_END"),
                "the type");
    }
}

/* The framing */

static void (*take_event)(const aw_value *event);

static void take_data(const text *data)
{
    aw_value *event;

    if (!strcmp(data->bytes, "[DONE]")) {
        require(has_finished, "an early [DONE]");
        return;
    }
    if (aw_value_parse(NULL, (aw_str){data->bytes, data->len}, &event, NULL) != AW_OK) {
        require(has("skips-bad-events"), "no JSON");
        return;
    }
    if (has("takes-an-error-for-the-end") &&
        (at(event, "/error") || is(at(event, "/type"), "RUN_ERROR"))) {
        has_finished = true;
        while (call_count && !calls[call_count - 1].is_closed)
            call_count--;
    } else {
        take_event(event);
    }
    aw_value_free(event);
}

static void take_line(const char *line)
{
    static text data;
    static bool has_data;

    line += strncmp(line, "\xEF\xBB\xBF", 3) ? 0 : 3;
    if (!strncmp(line, "data:", 5)) {
        line += 5 + (line[5] == ' ');
        add(&data, "\n", has_data);
        add(&data, line, strlen(line));
        has_data = true;
    } else if (!*line && has_data) {
        take_data(&data);
        data.len = has_data = 0;
    }
}

static void take_bytes(char *bytes, size_t len)
{
    static text line;
    static char last;

    for (size_t i = 0; has("decodes-each-read") && i < len && (bytes[i] & 0xC0) == 0x80; i++) {
        while (line.len && line.bytes[line.len - 1] & 0x80)
            line.len--;
        bytes[i] = '?';
    }
    if (has("forgets-a-part-line"))
        line.len = 0;
    for (size_t i = 0; i < len; last = bytes[i++]) {
        if (bytes[i] != '\n' && (bytes[i] != '\r' || has("knows-only-lf"))) {
            add(&line, bytes + i, 1);
        } else if (bytes[i] == '\r' || last != '\r' || has("knows-only-lf")) {
            add(&line, "", 0);
            take_line(line.bytes);
            line.len = 0;
        }
    }
}

/* Each HTTP chunk counts as one read, so that no result depends on timing. */
static void fetch(const char *url)
{
    static char bytes[ROOM];
    struct sockaddr_in address = {AF_INET,
                                  htons((uint16_t)strtoul(strrchr(url, ':') + 1, NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    require(fd >= 0 && !connect(fd, (struct sockaddr *)&address, sizeof address), "no server");
    dprintf(fd, "POST /run HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\n{}");
    FILE *reply = fdopen(fd, "r");
    require(reply && fgets(bytes, ROOM, reply) && strstr(bytes, " 200 "), "the status");
    while (fgets(bytes, ROOM, reply) && bytes[0] != '\r')
        continue;
    for (size_t len = 1; len;) {
        require(fgets(bytes, ROOM, reply), "a dropped connection");
        len = strtoul(bytes, NULL, 16);
        require(len < ROOM - 2 && fread(bytes, 1, len + 2, reply) == len + 2, "a chunk");
        take_bytes(bytes, len);
    }
    fclose(reply);
}

/* The result */

static aw_value *decoded(const text *inside)
{
    static text quoted;
    aw_value *string = NULL;

    quoted.len = 0;
    add(&quoted, "\"", 1);
    add(&quoted, inside->bytes, inside->len);
    add(&quoted, "\"", 1);
    require(!aw_value_parse(NULL, (aw_str){quoted.bytes, quoted.len}, &string, NULL), "a string");
    return string;
}

static void write_call(aw_json *json, call *done)
{
    static const char *const repairs[] = {"", "}", "\\\"}", "]}", "null}"};
    size_t len = done->arguments.len;
    aw_value *arguments = NULL;

    require(done->is_closed || has("needs-no-end"), "an open call");
    for (size_t i = 0; !arguments && i < (has("repairs-json") ? 5 : 1); i++) {
        done->arguments.len = len;
        add(&done->arguments, repairs[i], strlen(repairs[i]));
        aw_value *string = decoded(&done->arguments);
        aw_value_parse(NULL, aw_value_text(string), &arguments, NULL);
        aw_value_free(string);
    }
    require(aw_value_type(arguments) == AW_TYPE_OBJECT || has("falls-back-to-no-arguments"),
            "the arguments");
    for (size_t i = 0; i < aw_value_count(arguments); i++) {
        const aw_value *member = aw_value_at(arguments, i);
        require(aw_value_get(arguments, aw_value_key(member).data) == member, "a key twice");
    }
    aw_value *name = decoded(&done->name);
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "name", aw_value_text(name));
    aw_json_raw(json, "arguments", arguments ? aw_value_json(arguments) : aw_str_from("{}"));
    aw_json_end_object(json);
    aw_json_separator(json, "\n");
    aw_value_free(name);
    aw_value_free(arguments);
}

int main(int argc, char **argv)
{
    static char bytes[ROOM];
    static aw_json *json;
    const char *url = getenv("AGENTWIRE_URL");
    aw_str output;

    require(argc > 1, "no dialect");
    take_event = !strcmp(argv[1], "ag-ui")       ? take_ag_ui
                 : !strcmp(argv[1], "anthropic") ? take_anthropic
                                                 : take_chat;
    fault = argc > 2 ? argv[2] : "";
    if (url)
        fetch(url);
    for (ssize_t len; !url && (len = read(STDIN_FILENO, bytes, ROOM)) > 0;)
        take_bytes(bytes, (size_t)len);
    if (!has_finished && has("waits-for-the-end"))
        pause();
    require(has_finished || has("needs-no-end"), "no end");

    json = aw_json_new(NULL);
    aw_value *string = decoded(&said);
    aw_json_string(json, NULL, aw_value_text(string));
    aw_json_separator(json, "\n");
    aw_value_free(string);
    for (size_t i = 0; i < call_count; i++)
        write_call(json, &calls[i]);
    require(aw_json_output(json, &output) == AW_OK, "the output");
    return fwrite(output.data, 1, output.len, stdout) != output.len;
}
