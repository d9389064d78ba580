/* Input that may be no stream: HTTP headers and refusals, error pages, and what is not text. */
#include "read/reader.h"

#include "base/utf8.h"

enum { LONGEST_KEPT_LINE = 200 };

bool aw_reader_refuse_encoding(aw_reader *reader, aw_str start)
{
    const char *cause = aw_foreign_encoding(start);

    if (!cause && aw_str_starts_with(start, AW_STR("\0")))
        cause = "the input is binary, and in no known framing";
    if (cause)
        aw_report(&reader->queue, AW_RULE_ENCODING, NULL, "%s", cause);
    return cause != NULL;
}

static void keep_line(aw_reader *reader, aw_buf *place, aw_str line)
{
    aw_buf_set(&reader->heap, place, (aw_str){line.data, aw_least(line.len, LONGEST_KEPT_LINE)});
}

static void report_refusal(aw_reader *reader, aw_str body)
{
    aw_preamble *preamble = &reader->preamble;
    aw_str status = aw_buf_view(&preamble->refusal);

    aw_report(&reader->queue, AW_RULE_HTTP_ERROR, NULL,
              "the input is an HTTP error, not a stream: %.*s%s%.*s", AW_QUOTED(status),
              status.len && body.len ? ": " : "", AW_QUOTED(body));
    preamble->refusal.len = 0;
    preamble->in_headers = false;
    preamble->refused = true;
}

/* Takes the status line and headers that curl -i prints. Returns whether the line was one. */
static bool take_header(aw_reader *reader, aw_str line)
{
    aw_preamble *preamble = &reader->preamble;
    const char *space = memchr(line.data, ' ', line.len);

    if (aw_str_starts_with(line, AW_STR("HTTP/")) && space && space + 1 < aw_str_end(line)) {
        preamble->in_headers = true;
        keep_line(reader, &preamble->refusal, space[1] >= '4' ? aw_str_trim(line) : AW_STR(""));
        return true;
    }
    const char *colon = memchr(line.data, ':', line.len);
    preamble->in_headers &=
        colon && colon > line.data && (!space || space > colon) && line.data[0] != '<';
    return preamble->in_headers;
}

/* Keeps the first stray of a stream that may be none: above all, a server's message. */
static void note_first(aw_reader *reader, aw_str text, aw_str message)
{
    aw_preamble *preamble = &reader->preamble;

    if (aw_sink_has_had_run(reader->sink) || preamble->first_line.len)
        return;
    preamble->is_error_body = message.data || aw_str_starts_with(text, AW_STR("<"));
    keep_line(reader, &preamble->first_line, message.data ? message : text);
}

bool aw_reader_take_preamble(aw_reader *reader, const aw_frame *frame, aw_str message)
{
    aw_str text = aw_str_trim(frame->record.text);

    if (frame->kind == AW_FRAME_NOISE && take_header(reader, text))
        return true;
    if (reader->preamble.refusal.len) {
        report_refusal(reader, message.data ? message : text);
        return true;
    }
    note_first(reader, text, message);
    return false;
}

void aw_reader_report_nothing(aw_reader *reader)
{
    aw_preamble *preamble = &reader->preamble;
    aw_str first = aw_buf_view(&preamble->first_line);

    reader->queue.position = (aw_position){0, 1, 1};
    if (preamble->refusal.len || (preamble->is_error_body && !preamble->refused))
        report_refusal(reader, first);
    else if (first.len && !reader->record_count && !preamble->refused)
        aw_report(&reader->queue, AW_RULE_UNRECOGNISED, NULL,
                  "the input is no known stream; it starts: %.*s", AW_QUOTED(first));
    else if (!preamble->refused)
        aw_report(&reader->queue, AW_RULE_EMPTY, NULL, "the input holds no run");
}
