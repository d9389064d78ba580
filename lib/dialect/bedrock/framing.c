/* Bedrock's framings.
 *
 * In ConverseStream ("eventstream"), a frame's record is what an SDK yields: an object whose one
 * key is the event's name. In InvokeModel ("invoke"), it is the model's own record, of whatever
 * dialect, from inside a chunk. "invoke-log" is those chunks as an SDK yields them, in JSON. */
#include "dialect/bedrock/bedrock.h"

#include "base/base64.h"
#include "frame/eventstream.h"
#include "json/spell.h"

/* Unwrapping */

/* The text's tape, until the tokenizer is next used; NULL if it is no JSON. */
static aw_token *parse(aw_tokenizer *tokenizer, aw_str text)
{
    aw_tokenizer_reset(tokenizer);
    return aw_tokenize_all(tokenizer, text) ? tokenizer->tokens : NULL;
}

static const char *open_chunk(aw_framer *framer, aw_token *chunk)
{
    return aw_bedrock_read_bytes(framer->input.heap, &framer->joined, aw_tape_get(chunk, "bytes"))
               ? NULL
               : "its chunk has no \"bytes\" that can be decoded";
}

/* The error record that every provider's dialect knows. `message` is JSON, or absent for `text`. */
static void make_error(aw_framer *framer, aw_str code, aw_str message, aw_str text)
{
    aw_heap *heap = framer->input.heap;
    aw_buf *out = &framer->joined;
    bool has_type = framer->binary.framing != AW_FRAMING(eventstream);

    aw_buf_append(heap, out, has_type ? AW_STR("{\"type\":\"error\",") : AW_STR("{"));
    aw_buf_append(heap, out, AW_STR("\"error\":{\"type\":"));
    aw_json_append_string(heap, out, code.data ? code : AW_STR(""));
    aw_buf_append(heap, out, AW_STR(",\"message\":"));
    if (message.data)
        aw_buf_append(heap, out, message);
    else
        aw_json_append_string(heap, out, text);
    aw_buf_append(heap, out, AW_STR("}}"));
}

static aw_str message_in(aw_token *exception)
{
    aw_token *message = aw_tape_get(exception, "message");

    return aw_tape_json(message ? message : aw_tape_get(exception, "Message"));
}

static void make_event(aw_framer *framer, const aw_envelope *envelope)
{
    aw_heap *heap = framer->input.heap;
    aw_buf *out = &framer->joined;

    aw_buf_push(heap, out, '{');
    aw_json_append_string(heap, out, envelope->name);
    aw_buf_push(heap, out, ':');
    aw_buf_append(heap, out, envelope->payload.len ? envelope->payload : AW_STR("{}"));
    aw_buf_push(heap, out, '}');
}

static void make_failure(aw_framer *framer, const aw_envelope *envelope)
{
    aw_token *body = envelope->kind == AW_ENVELOPE_EXCEPTION
                         ? parse(&framer->tokenizer, envelope->payload)
                         : NULL;

    if (body && aw_bedrock_is_exception(envelope->name) &&
        framer->binary.framing == AW_FRAMING(eventstream))
        make_event(framer, envelope);
    else
        make_error(framer, envelope->name, message_in(body), envelope->payload);
}

static const char *unwrap_frame(aw_framer *framer, aw_str bytes, aw_record *record)
{
    aw_envelope envelope;
    const char *damage = aw_eventstream_open(bytes, &envelope);

    if (damage)
        return damage;
    if (envelope.kind != AW_ENVELOPE_EVENT) {
        make_failure(framer, &envelope);
    } else if (aw_str_equal(envelope.name, AW_STR("chunk"))) {
        framer->binary.framing = AW_FRAMING(invoke);
        damage = open_chunk(framer, parse(&framer->tokenizer, envelope.payload));
    } else {
        framer->binary.framing = AW_FRAMING(eventstream);
        make_event(framer, &envelope);
    }
    record->text = aw_buf_view(&framer->joined);
    return damage;
}

static aw_framed split_frames(aw_framer *framer, aw_frame *frame)
{
    aw_framed framed = aw_eventstream_split(framer, frame, unwrap_frame);
    aw_token *key = framed == AW_FRAMED ? aw_tape_first_key(frame->root) : NULL;

    /* A payload such as {},"other":{} is JSON only inside the braces that were put around it. */
    if (key && frame->record.framing == AW_FRAMING(eventstream) && aw_tape_next_key(key)) {
        frame->kind = AW_FRAME_BROKEN;
        frame->root = NULL;
        frame->damage = "its payload is not JSON";
    }
    return framed;
}

static const char *unwrap_line(aw_framer *framer, aw_str bytes, aw_record *record)
{
    aw_token *root = framer->tokenizer.tokens;
    aw_token *key = aw_tape_first_key(root);
    aw_token *chunk = aw_tape_member(root, "chunk");
    const char *damage = chunk ? open_chunk(framer, chunk) : NULL;

    if (!chunk && key && aw_bedrock_is_exception(aw_token_raw(key)))
        make_error(framer, aw_token_raw(key), message_in(key + 1), aw_tape_json(key + 1));
    record->text = chunk || framer->joined.len ? aw_buf_view(&framer->joined) : bytes;
    return damage;
}

static aw_framed split_lines(aw_framer *framer, aw_frame *frame)
{
    return aw_framer_take_text(framer, frame, unwrap_line);
}

static aw_sniffed sniff_lines(aw_str start)
{
    enum { LONGEST_LEAD = 64 };
    static const char *const words[] = {AW_BOM, "[", "{", "\"chunk\"", ":", "{", "\"bytes\""};
    const size_t optional = 2;
    aw_str rest = {start.data, aw_least(start.len, LONGEST_LEAD)};

    for (size_t i = 0; i < AW_COUNT(words); i++) {
        while (rest.len && aw_is_space(rest.data[0]))
            rest = aw_str_skip(rest, 1);
        if (aw_str_take(&rest, words[i]))
            continue;
        if (start.len < LONGEST_LEAD && aw_str_starts_with(aw_str_from(words[i]), rest))
            return AW_SNIFFED_TOO_LITTLE;
        if (i >= optional)
            return AW_SNIFFED_NO;
    }
    return AW_SNIFFED_YES;
}

/* Wrapping */

/* A record's tape, on a padded copy of its text. */
typedef struct {
    aw_heap *heap;
    aw_buf text;
    aw_tokenizer tokenizer;
    aw_arena arena;
    aw_buf payload;
    aw_token *root; /* NULL if it is no JSON. */
} parsed_record;

static void parse_record(parsed_record *parsed, aw_heap *heap, const aw_record *record)
{
    *parsed = (parsed_record){.heap = heap};
    aw_tokenizer_init(&parsed->tokenizer, heap, SIZE_MAX);
    if (aw_buf_append(heap, &parsed->text, record->text))
        parsed->root = parse(&parsed->tokenizer, aw_buf_view(&parsed->text));
}

static void free_record(parsed_record *parsed)
{
    aw_buf_free(parsed->heap, &parsed->text);
    aw_buf_free(parsed->heap, &parsed->payload);
    aw_tokenizer_free(&parsed->tokenizer);
    aw_arena_free(parsed->heap, &parsed->arena);
}

static aw_str text_of(parsed_record *parsed, aw_token *string)
{
    return aw_tape_text(parsed->heap, &parsed->arena, string);
}

/* What an error record was made from. Its name is absent if the record is none. */
static aw_envelope failure_of(parsed_record *parsed)
{
    aw_token *error = aw_tape_get_kind(parsed->root, "error", AW_TOKEN_OBJECT);
    aw_str code = text_of(parsed, aw_tape_get(error, "type"));

    if (!error)
        return (aw_envelope){0};
    if (aw_bedrock_is_exception(code))
        return (aw_envelope){AW_ENVELOPE_EXCEPTION, code, aw_tape_json(error)};
    return (aw_envelope){AW_ENVELOPE_ERROR, code.data ? code : AW_STR("error"),
                         text_of(parsed, aw_tape_get(error, "message"))};
}

static void append_base64(aw_heap *heap, aw_buf *out, aw_str bytes)
{
    aw_buf encoded = {0};

    aw_base64_encode(heap, &encoded, bytes);
    aw_json_append_string(heap, out, aw_buf_view(&encoded));
    aw_buf_free(heap, &encoded);
}

static void append_chunk(aw_heap *heap, aw_buf *out, aw_str text)
{
    aw_buf_append(heap, out, AW_STR("{\"bytes\":"));
    append_base64(heap, out, text);
    aw_buf_push(heap, out, '}');
}

/* `text` may be a line of a log, and so in a chunk already. */
static aw_envelope chunk_of(parsed_record *parsed, aw_str text)
{
    aw_token *logged = aw_tape_get(parsed->root, "chunk");
    aw_buf bytes = {0};

    if (!logged)
        append_chunk(parsed->heap, &parsed->payload, text);
    else if (aw_bedrock_read_bytes(parsed->heap, &bytes, aw_tape_get(logged, "bytes")))
        append_chunk(parsed->heap, &parsed->payload, aw_buf_view(&bytes));
    aw_buf_free(parsed->heap, &bytes);
    return (aw_envelope){AW_ENVELOPE_EVENT, AW_STR("chunk"), aw_buf_view(&parsed->payload)};
}

/* The event under `key` as the wire has it: bytes that a log spelt out are base64 again, and any
 * members beside it, for which a frame has no other place, are inside. */
static aw_str payload_of(parsed_record *parsed, aw_token *key)
{
    aw_token *reasoning = aw_tape_get(aw_tape_get(key + 1, "delta"), "reasoningContent");
    aw_token *redacted = aw_tape_get(reasoning, "redactedContent");
    aw_str rest = aw_tape_json(key + 1);
    aw_heap *heap = parsed->heap;
    aw_buf *out = &parsed->payload;
    aw_buf bytes = {0};

    if (!aw_tape_first_key(key + 1))
        return rest;
    aw_buf_push(heap, out, '{');
    rest = aw_str_skip(rest, 1);
    for (aw_token *other = aw_tape_first_key(parsed->root); other; other = aw_tape_next_key(other))
        if (other != key && other[1].kind != AW_TOKEN_NULL) {
            aw_buf_append(heap, out,
                          aw_str_between(other->text - 1, aw_str_end(aw_tape_json(other + 1))));
            aw_buf_push(heap, out, ',');
        }
    if (redacted && aw_token_opens(redacted) && aw_bedrock_read_bytes(heap, &bytes, redacted)) {
        aw_buf_append(heap, out, aw_str_between(rest.data, redacted->text));
        append_base64(heap, out, aw_buf_view(&bytes));
        rest = aw_str_between(aw_str_end(aw_tape_json(redacted)), aw_str_end(rest));
    }
    aw_buf_append(heap, out, rest);
    aw_buf_free(heap, &bytes);
    return aw_buf_view(out);
}

/* What is no event at all is sent as the payload of one. */
static aw_envelope envelope_of(parsed_record *parsed)
{
    aw_token *key = aw_bedrock_event_key(parsed->root);
    aw_envelope failure = failure_of(parsed);

    if (!key && failure.name.data)
        return failure;
    key = key ? key : aw_tape_first_key(parsed->root);
    if (!key)
        return (aw_envelope){AW_ENVELOPE_EVENT, AW_STR("contentBlockDelta"),
                             aw_buf_view(&parsed->text)};
    aw_str name = text_of(parsed, key);
    return (aw_envelope){aw_bedrock_is_exception(name) ? AW_ENVELOPE_EXCEPTION : AW_ENVELOPE_EVENT,
                         name, payload_of(parsed, key)};
}

static aw_span wrap(aw_heap *heap, aw_buf *out, const aw_record *record, bool in_chunk)
{
    parsed_record parsed;

    parse_record(&parsed, heap, record);
    aw_envelope envelope = envelope_of(&parsed);
    if (envelope.kind != AW_ENVELOPE_EXCEPTION &&
        (in_chunk || aw_bedrock_is_completion(parsed.root))) {
        parsed.payload.len = 0;
        envelope = chunk_of(&parsed, record->text);
    }
    aw_span text = aw_eventstream_wrap(heap, out, &envelope);
    free_record(&parsed);
    return text;
}

static aw_span wrap_event(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    return wrap(heap, out, record, false);
}

static aw_span wrap_chunk(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    return wrap(heap, out, record, true);
}

static aw_span wrap_line(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    size_t start = out->len;

    aw_buf_append(heap, out, AW_STR("{\"chunk\":"));
    append_chunk(heap, out, record->text);
    aw_buf_append(heap, out, AW_STR("}\n"));
    return (aw_span){start, out->len - start};
}

const aw_framing_methods aw_eventstream_framing = {
    .info = {"eventstream", AW_EVENTSTREAM_TYPE, .can_write = true, .dialect = "bedrock"},
    .sniff = aw_eventstream_sniff,
    .split = split_frames,
    .wrap = wrap_event,
    .state_length = aw_eventstream_state_length,
    .spoil_checksum = aw_eventstream_spoil_checksum,
};

const aw_framing_methods aw_invoke_framing = {
    .info = {"invoke", AW_EVENTSTREAM_TYPE, .can_write = true},
    .sniff = aw_eventstream_sniff,
    .split = split_frames,
    .wrap = wrap_chunk,
    .state_length = aw_eventstream_state_length,
    .spoil_checksum = aw_eventstream_spoil_checksum,
};

const aw_framing_methods aw_invoke_log_framing = {
    .info = {"invoke-log", "application/x-ndjson", .log_of = AW_FRAMING(invoke)},
    .sniff = sniff_lines,
    .split = split_lines,
    .wrap = wrap_line,
};
