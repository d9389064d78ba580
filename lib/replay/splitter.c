#include "replay/splitter.h"

#include "base/utf8.h"

static size_t scan_array(aw_splitter *splitter, aw_str bytes)
{
    size_t at = 0;

    while (at < bytes.len && !splitter->event_ended) {
        char byte = bytes.data[at++];
        if (splitter->quoted) {
            splitter->quoted = splitter->escaped || byte != '"';
            splitter->escaped = !splitter->escaped && byte == '\\';
        } else if (byte == '"') {
            splitter->quoted = true;
        } else if (byte == '{') {
            splitter->depth++;
        } else if (byte == '}' && splitter->depth) {
            splitter->event_ended = --splitter->depth == 0;
        }
    }
    return at;
}

static void note_id(aw_splitter *splitter, aw_str value)
{
    value = aw_str_skip(value, aw_str_starts_with(value, AW_STR(" ")));
    memcpy(splitter->id_text, value.data, value.len);
    splitter->id = (aw_str){splitter->id_text, value.len};
}

/* Indented JSON ends with a brace in the first column. If it was cut, the next record's ends it. */
static void end_indented_line(aw_splitter *splitter, aw_str line)
{
    splitter->event_ended = aw_str_starts_with(line, AW_STR("}")) ||
                            (aw_str_starts_with(line, AW_STR("{")) && aw_str_trim(line).len > 1);
}

static void end_json_line(aw_splitter *splitter, aw_str line)
{
    splitter->is_indented = aw_str_trim(line).len == 1;
    splitter->event_ended = splitter->is_json_line = !splitter->is_indented;
}

static void end_line(aw_splitter *splitter)
{
    aw_str line = {splitter->head, splitter->head_len};

    splitter->head_len = 0;
    if (aw_str_starts_with(line, AW_STR("data:"))) {
        splitter->has_data = true;
        splitter->is_indented = false;
    } else if (splitter->is_indented) {
        end_indented_line(splitter, line);
    } else if (!line.len) {
        splitter->event_ended = splitter->has_data || (splitter->stops_at_ids && splitter->id.data);
    } else if (aw_str_starts_with(line, AW_STR("id:"))) {
        note_id(splitter, aw_str_skip(line, strlen("id:")));
    } else if (!splitter->has_data && aw_str_starts_with(aw_str_trim(line), AW_STR("{"))) {
        end_json_line(splitter, line);
    }
}

/* Takes up to the end of one line. */
static size_t scan_line(aw_splitter *splitter, aw_str bytes)
{
    bool completes_crlf = splitter->after_cr && bytes.data[0] == '\n';

    splitter->after_cr = false;
    if (completes_crlf)
        return 1;
    /* Bounded, so that lines ended by CR alone do not each search the whole input for an LF. */
    size_t reach = bytes.len < AW_SPLITTER_HEAD ? bytes.len : AW_SPLITTER_HEAD;
    const char *lf = memchr(bytes.data, '\n', reach);
    size_t len = lf ? (size_t)(lf - bytes.data) : reach;
    const char *cr = memchr(bytes.data, '\r', len);
    size_t room = AW_SPLITTER_HEAD - splitter->head_len;

    len = cr ? (size_t)(cr - bytes.data) : len;
    memcpy(splitter->head + splitter->head_len, bytes.data, len < room ? len : room);
    splitter->head_len += len < room ? len : room;
    if (!lf && !cr)
        return len;
    end_line(splitter);
    if (aw_str_starts_with(aw_str_skip(bytes, len), AW_STR("\r\n")))
        return len + 2;
    splitter->after_cr = cr != NULL;
    return len + 1;
}

/* Passes a BOM and white space, and tells "[{" from a line of noise such as "[info]". */
static size_t scan_opening(aw_splitter *splitter, char byte)
{
    if (aw_is_space(byte) || (byte && strchr(AW_BOM, byte)))
        return 1;
    if (byte == '[' && splitter->mode == AW_IN_LINES) {
        splitter->mode = AW_AFTER_BRACKET;
        return 1;
    }
    splitter->mode = splitter->mode == AW_AFTER_BRACKET && byte == '{' ? AW_IN_ARRAY : AW_IN_LINES;
    splitter->has_begun = true;
    return 0;
}

size_t aw_splitter_scan(aw_splitter *splitter, aw_str bytes)
{
    size_t at = 0;

    if (splitter->event_ended) {
        splitter->event_ended = splitter->is_json_line = splitter->is_indented = false;
        splitter->has_data = false;
        splitter->id = AW_NO_STR;
    }
    while (at < bytes.len && !splitter->event_ended) {
        if (!splitter->has_begun)
            at += scan_opening(splitter, bytes.data[at]);
        else if (splitter->mode == AW_IN_ARRAY)
            at += scan_array(splitter, aw_str_skip(bytes, at));
        else
            at += scan_line(splitter, aw_str_skip(bytes, at));
    }
    return at;
}
