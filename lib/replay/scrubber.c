/* Cuts a stream into records, and leads each of their strings to the text that it is part of. */
#include "base/hash.h"
#include "dialect/dialect.h"
#include "frame/framing.h"
#include "replay/layers.h"
#include "json/tape.h"

#include <agentwire/scrubber.h>

enum {
    LONGEST_RECORD = 64 * 1024 * 1024,
    MOST_HELD = 16 * 1024 * 1024,
    MOST_CHANNELS = 1024,
    MOST_ADDITIONS = 16,
    LONGEST_PAUSE = 256, /* In records, where no reader can tell that a text has ended. */
};

/* The deltas of one text. */
typedef struct {
    uint64_t path;  /* The hash of its keys and its record's type. */
    uint64_t owner; /* The hash of the indexes and ids on the way; 0 if there are none. */
    uint64_t item;  /* See `addition`; 0 while it is not known. */
    uint64_t last_record;
    /* The length and the hash of its last piece, if that starts an object. */
    size_t opening_len;
    uint64_t opening;
    aw_layer layer;
} channel;

/* So many held bytes. */
typedef struct {
    size_t len;
    uint64_t us;
    /* If they are the record of a binary frame: the frame as it came, and then its name and id. */
    aw_buf frame;
    size_t event_len, id_len;
} held_piece;

/* Text that a reader has seen a record add to a message or a call. */
typedef struct {
    uint64_t item; /* Odd for a message, and even for a call; never 0. */
    uint64_t text; /* Its hash. */
} addition;

/* What a record has done, as far as a reader knows. */
typedef struct {
    addition additions[MOST_ADDITIONS];
    size_t addition_count;
    uint64_t ended[MOST_ADDITIONS]; /* Messages. A call's text shows by itself where it ends. */
    size_t ended_count;
    bool ends_run;
} effects;

struct aw_scrubber {
    aw_heap heap;
    aw_censor censor;
    aw_layer scratch; /* For a text that is no delta. */

    aw_framer framer;
    bool has_sniffed;
    aw_buf input; /* It ends with the framer's window. */
    uint64_t input_offset;
    uint64_t searched; /* The input before this offset needs no more of the framer. */
    uint64_t us;

    aw_reader *reader;
    uint64_t read;
    const aw_dialect *dialect;

    const aw_frame *frame;
    uint64_t text_offset; /* Of a binary frame's record, among the held bytes. */
    effects effects;
    aw_buf decoded;
    channel *channels; /* The latest last. */
    size_t channel_count;
    size_t channel_capacity;

    held_piece *pieces;
    size_t first_piece;
    size_t piece_count;
    size_t piece_capacity;
    uint64_t settled; /* No held byte before this offset will change. */
    aw_buf shown;
    aw_buf wrapped;
};

static bool is_binary(const aw_scrubber *scrubber)
{
    return scrubber->framer.state == AW_IN_BINARY;
}

static aw_str input_between(const aw_scrubber *scrubber, uint64_t start, uint64_t end)
{
    return (aw_str){aw_buf_view(&scrubber->input).data + (start - scrubber->input_offset),
                    (size_t)(end - start)};
}

static uint64_t input_end(const aw_scrubber *scrubber)
{
    return scrubber->input_offset + scrubber->input.len;
}

static uint64_t hold_piece(aw_scrubber *scrubber, aw_str bytes, held_piece piece)
{
    piece.len = bytes.len;
    piece.us = scrubber->us;
    if (scrubber->first_piece > scrubber->piece_count / 2) {
        scrubber->piece_count -= scrubber->first_piece;
        memmove(scrubber->pieces, scrubber->pieces + scrubber->first_piece,
                scrubber->piece_count * sizeof piece);
        scrubber->first_piece = 0;
    }
    if (AW_RESERVE(&scrubber->heap, scrubber->pieces, scrubber->piece_capacity,
                   scrubber->piece_count + 1))
        scrubber->pieces[scrubber->piece_count++] = piece;
    else
        aw_buf_free(&scrubber->heap, &piece.frame);
    return aw_censor_hold(&scrubber->censor, bytes);
}

/* Channels */

static bool has_ended(const aw_scrubber *scrubber, const channel *one)
{
    for (size_t i = 0; i < scrubber->effects.ended_count; i++)
        if (scrubber->effects.ended[i] == one->item)
            return true;
    return !scrubber->dialect && scrubber->censor.record - one->last_record > LONGEST_PAUSE;
}

static void close_channels(aw_scrubber *scrubber, bool all)
{
    size_t oldest_kept = scrubber->channel_count >= MOST_CHANNELS ? MOST_CHANNELS / 2 : 0;
    size_t kept = 0;

    for (size_t i = 0; i < scrubber->channel_count; i++) {
        channel *one = &scrubber->channels[i];
        if (all || i < oldest_kept || has_ended(scrubber, one)) {
            aw_layer_search(&scrubber->censor, &one->layer, true);
            aw_layer_free(&scrubber->heap, &one->layer);
        } else if (kept++ < i) {
            scrubber->channels[kept - 1] = *one;
        }
    }
    scrubber->channel_count = kept;
    aw_censor_forget(&scrubber->censor, all);
}

/* Where a string stands in its record. */
typedef struct {
    uint64_t path, owner, key;
    aw_text_role role;
    bool is_delta;
    bool is_data;
    bool is_listed; /* An array is on the way. */
} place;

/* The message or call that a reader has added this string to; 0 if there is none. */
static uint64_t item_of(aw_scrubber *scrubber, const aw_token *string)
{
    aw_buf *text = &scrubber->decoded;
    effects *done = &scrubber->effects;

    if (!done->addition_count || !aw_buf_reserve(&scrubber->heap, text, string->len))
        return 0;
    size_t len = aw_string_decode(aw_token_raw(string), text->data);
    uint64_t hash = aw_hash(0, (aw_str){text->data, len});
    for (addition *each = done->additions; each < done->additions + done->addition_count; each++) {
        if (each->text == hash) {
            each->text = ~hash; /* Another string may be just the same. */
            return each->item;
        }
    }
    return 0;
}

/* The reader's word outranks the record's, since some servers give each delta another index or id.
 * A delta that names no owner goes on with the latest text of its kind. */
static bool belongs_to(const channel *one, place at, uint64_t item)
{
    return one->path == at.path &&
           (item && one->item ? one->item == item : !at.owner || one->owner == at.owner);
}

/* Some servers send all of a call's arguments so far in each fragment. */
static void follow_restating(aw_scrubber *scrubber, channel *one, aw_str piece)
{
    if (one->opening_len && piece.len >= one->opening_len &&
        aw_hash(0, (aw_str){piece.data, one->opening_len}) == one->opening)
        aw_layer_restate(&scrubber->censor, &one->layer);
    one->opening_len = piece.len && *piece.data == '{' ? piece.len : 0;
    one->opening = one->opening_len ? aw_hash(0, piece) : 0;
}

/* NULL on failure. */
static aw_layer *channel_at(aw_scrubber *scrubber, place at, const aw_token *string)
{
    uint64_t item = item_of(scrubber, string);
    channel found = {.path = at.path};
    size_t i = scrubber->channel_count;

    if (!AW_RESERVE(&scrubber->heap, scrubber->channels, scrubber->channel_capacity, i + 1))
        return NULL;
    channel *all = scrubber->channels;
    while (i && !belongs_to(&all[i - 1], at, item))
        i--;
    if (i) {
        found = all[i - 1];
        memmove(all + i - 1, all + i, (scrubber->channel_count-- - i) * sizeof found);
    } else {
        aw_layer_start(&found.layer, at.role, at.key);
    }
    follow_restating(scrubber, &found, at.is_data ? aw_token_raw(string) : AW_NO_STR);
    found.owner = at.owner ? at.owner : found.owner;
    found.item = item ? item : found.item;
    found.last_record = scrubber->censor.record;
    all[scrubber->channel_count] = found;
    return &all[scrubber->channel_count++].layer;
}

/* Records */

static uint64_t mix(uint64_t hash, aw_str text)
{
    return aw_hash(hash, text) | 1;
}

static bool names_owner(aw_str key)
{
    static const char *const keys[] = {
        "call_id",   "index",      "itemId",       "item_id", "jsonPath",
        "messageId", "toolCallId", "tool_call_id", "tool_id", "parent_tool_use_id",
        NULL};

    return aw_is_among(key, keys) || aw_str_ends_with(key, AW_STR("_index")) ||
           aw_str_ends_with(key, AW_STR("Index"));
}

/* Among the held bytes. */
static uint64_t offset_of(const aw_scrubber *scrubber, const aw_token *token)
{
    const aw_frame *frame = scrubber->frame;

    return is_binary(scrubber)
               ? scrubber->text_offset + (uint64_t)(token->text - frame->record.text.data)
               : aw_frame_locate(frame, token->text).offset;
}

/* Log probabilities give each token a second time, as the numbers of its bytes. */
static void take_bytes(aw_scrubber *scrubber, aw_token *list, place at)
{
    aw_layer *layer = channel_at(scrubber, at, &(aw_token){.text = ""});
    uint64_t value;

    if (!layer)
        return;
    layer->passage.is_in_numbers = true;
    for (aw_token *item = aw_tape_first_item(list); item; item = aw_tape_next_item(item)) {
        if (item->kind != AW_TOKEN_NUMBER || !aw_str_to_count(aw_token_raw(item), &value))
            continue;
        uint64_t offset = offset_of(scrubber, item);
        for (size_t i = 1; i < item->len; i++)
            aw_passage_add(&scrubber->censor, &layer->passage, AW_NO_STR, offset++);
        aw_passage_add(&scrubber->censor, &layer->passage, (aw_str){&(char){(char)value}, 1},
                       offset);
    }
    aw_layer_search(&scrubber->censor, layer, false);
}

static void take_scalar(aw_scrubber *scrubber, const aw_token *token, place at)
{
    aw_layer *layer = at.is_delta ? channel_at(scrubber, at, token) : &scrubber->scratch;

    if (!layer)
        return;
    if (!at.is_delta)
        aw_layer_start(layer, at.role, at.key);
    layer->passage.is_data = at.is_data || (at.is_delta && layer->passage.is_data);
    aw_layer_add_escaped(&scrubber->censor, layer, aw_token_raw(token), offset_of(scrubber, token));
    aw_layer_search(&scrubber->censor, layer, !at.is_delta);
}

/* A list of parts that adds to no text, and has no index, only restates a message. */
static bool may_hold_delta(const aw_scrubber *scrubber, place object)
{
    return !object.is_data && (!scrubber->dialect || !object.is_listed || object.owner ||
                               scrubber->effects.addition_count);
}

static place place_of_member(const aw_scrubber *scrubber, place object, aw_str key)
{
    aw_key_list payloads = scrubber->dialect ? scrubber->dialect->mutation.payloads : NULL;
    place at = object;

    at.path = mix(object.path, key);
    at.key = aw_hash(0, key);
    at.role = aw_role_under(key);
    at.is_data |= aw_is_among(key, AW_KEYS("args", "arguments", "input", "rawInput"));
    at.is_delta = may_hold_delta(scrubber, object) &&
                  (payloads ? aw_is_among(key, payloads) : at.role == AW_GROWING);
    at.role = payloads && at.is_delta ? AW_DELTA : at.role;
    return at;
}

static void take_value(aw_scrubber *scrubber, aw_token *value, place at)
{
    if (value->kind == AW_TOKEN_STRING && value->len)
        take_scalar(scrubber, value, at);
    else if (value->kind == AW_TOKEN_NUMBER)
        take_scalar(scrubber, value, (place){.role = AW_NUMBER, .is_data = at.is_data});
    at.is_delta = false;
    at.is_listed |= value->kind == AW_TOKEN_ARRAY;
    at.role = at.role == AW_DELTA ? AW_GROWING : at.role;
    for (aw_token *item = aw_tape_first_item(value); item; item = aw_tape_next_item(item))
        take_value(scrubber, item, at);
    for (aw_token *key = aw_tape_first_key(value); key; key = aw_tape_next_key(key))
        if (key[1].kind != AW_TOKEN_NULL && !aw_token_opens(key + 1) &&
            names_owner(aw_token_raw(key)))
            at.owner += mix(mix(at.path, aw_token_raw(key)), aw_token_raw(key + 1));
    for (aw_token *key = aw_tape_first_key(value); key; key = aw_tape_next_key(key)) {
        take_scalar(scrubber, key, (place){.role = AW_KEY, .is_data = at.is_data});
        place member = place_of_member(scrubber, at, aw_token_raw(key));
        bool is_token = aw_str_is(aw_token_raw(key), "token");
        bool is_bytes = aw_str_is(aw_token_raw(key), "bytes") && key[1].kind == AW_TOKEN_ARRAY;
        if ((is_token || is_bytes) && aw_tape_get(value, "logprob")) {
            member.is_delta = true;
            member.role = AW_GROWING;
            if (is_bytes)
                take_bytes(scrubber, key + 1, member);
        }
        take_value(scrubber, key + 1, member);
    }
}

static void note_event(aw_scrubber *scrubber, const aw_event *event)
{
    aw_event_kind kind = event->kind;
    effects *done = &scrubber->effects;

    if ((event->call || event->message) && event->text.len && done->addition_count < MOST_ADDITIONS)
        done->additions[done->addition_count++] = (addition){
            event->call ? 2 * aw_call_index(event->call) + 2 : 2 * event->message->index + 1,
            aw_hash(0, event->text)};
    if (kind == AW_EVENT_MESSAGE_END && event->message && done->ended_count < MOST_ADDITIONS)
        done->ended[done->ended_count++] = 2 * event->message->index + 1;
    done->ends_run = kind == AW_EVENT_RUN_END || (done->ends_run && kind != AW_EVENT_RUN_START);
}

/* Only a reader knows when a text has ended, and so when its last letters need wait no longer. */
static void read_to(aw_scrubber *scrubber, uint64_t end)
{
    aw_str bytes =
        input_between(scrubber, scrubber->read, end > scrubber->read ? end : scrubber->read);
    const aw_event *event;
    aw_status status;

    scrubber->effects = (effects){0};
    scrubber->read += bytes.len;
    aw_reader_feed(scrubber->reader, bytes.data, bytes.len);
    while ((status = aw_reader_next(scrubber->reader, &event)) == AW_OK)
        note_event(scrubber, event);
    if (status == AW_ERR_NOMEM)
        scrubber->heap.failure = status;
    if (!scrubber->dialect && aw_reader_dialect(scrubber->reader))
        scrubber->dialect = aw_dialect_named(aw_reader_dialect(scrubber->reader));
}

/* What is no record: the framing's own lines, noise, damage, or a body that is not JSON. */

static void take_line(aw_scrubber *scrubber, aw_str line, uint64_t offset)
{
    const char *start = line.data;
    bool is_syntax =
        aw_str_take(&line, "event:") || aw_str_take(&line, "id:") || aw_str_take(&line, "retry:");

    if (!is_syntax && !aw_str_take(&line, "data:") && !aw_str_take(&line, "error:"))
        aw_str_take(&line, ":");
    aw_str_take(&line, " ");
    size_t marks = 0;
    while (marks < line.len && strchr("[], \t", line.data[marks]))
        marks++;
    if (marks == line.len || aw_str_is(line, "[DONE]"))
        return;
    aw_layer_start(&scrubber->scratch, is_syntax ? AW_SYNTAX : AW_GROWING, is_syntax);
    scrubber->scratch.passage.is_data = false;
    aw_layer_add(&scrubber->censor, &scrubber->scratch, line,
                 offset + (uint64_t)(line.data - start));
    aw_layer_search(&scrubber->censor, &scrubber->scratch, true);
    scrubber->censor.record += !is_syntax && *start != ':';
    aw_censor_forget(&scrubber->censor, false);
}

static void take_lines(aw_scrubber *scrubber, uint64_t end)
{
    if (end <= scrubber->searched)
        return;
    aw_str text = input_between(scrubber, scrubber->searched, end);
    uint64_t offset =
        is_binary(scrubber) ? hold_piece(scrubber, text, (held_piece){0}) : scrubber->searched;

    for (size_t at = 0, line_end; at < text.len; at = line_end + 1) {
        line_end = aw_find_line_end(text, at);
        take_line(scrubber, (aw_str){text.data + at, line_end - at}, offset + at);
        /* A run can end here too, and must do so at the same line however the input is cut. */
        read_to(scrubber, scrubber->searched + aw_least(line_end + 1, text.len));
        if (scrubber->effects.ends_run)
            close_channels(scrubber, true);
    }
    scrubber->searched = end;
}

static void hold_binary_frame(aw_scrubber *scrubber, const aw_record *record)
{
    held_piece piece = {.event_len = record->event.len, .id_len = record->id.len};
    uint64_t end = scrubber->framer.input.offset;

    aw_buf_append(&scrubber->heap, &piece.frame, input_between(scrubber, scrubber->searched, end));
    aw_buf_append(&scrubber->heap, &piece.frame, record->event);
    aw_buf_append(&scrubber->heap, &piece.frame, record->id);
    scrubber->text_offset = hold_piece(scrubber, record->text, piece);
    scrubber->searched = end;
}

static void take_record(aw_scrubber *scrubber, const aw_frame *frame)
{
    aw_token *type = aw_tape_get_kind(frame->root, "type", AW_TOKEN_STRING);

    take_lines(scrubber, is_binary(scrubber) ? frame->record.frame_offset : frame->position.offset);
    if (is_binary(scrubber))
        hold_binary_frame(scrubber, &frame->record);
    else
        scrubber->searched = aw_frame_locate(frame, aw_str_end(frame->record.text)).offset;
    read_to(scrubber, scrubber->framer.input.offset);
    scrubber->frame = frame;
    scrubber->censor.record++;
    take_value(scrubber, frame->root, (place){.path = type ? mix(0, aw_token_raw(type)) : 0});
    close_channels(scrubber, scrubber->effects.ends_run);
}

/* The stream */

/* Takes what the framer has passed since the last record, as far as it makes whole lines.
 * A damaged binary frame has none, and waits for the next record. */
static void take_rest(aw_scrubber *scrubber)
{
    const aw_input *input = &scrubber->framer.input;
    uint64_t end = input->finished ? input_end(scrubber) : input->offset;

    if (!input->finished && end - scrubber->searched < MOST_HELD)
        end = is_binary(scrubber) ? scrubber->searched : scrubber->framer.line_offset;
    take_lines(scrubber, end);
    if (input->finished)
        close_channels(scrubber, true);
}

static uint64_t first_open(const aw_scrubber *scrubber)
{
    uint64_t first = aw_censor_first_open(&scrubber->censor);

    for (size_t i = 0; i < scrubber->channel_count; i++)
        first = aw_least(first, aw_layer_first_open(&scrubber->channels[i].layer));
    return first;
}

static void settle(aw_scrubber *scrubber)
{
    const aw_censor *censor = &scrubber->censor;
    uint64_t end =
        is_binary(scrubber) ? censor->held_offset + censor->held.len : scrubber->searched;

    if (end - aw_least(end, first_open(scrubber)) > MOST_HELD)
        close_channels(scrubber, true);
    scrubber->settled = aw_least(end, first_open(scrubber));
}

static bool sniff(aw_scrubber *scrubber)
{
    if (scrubber->has_sniffed)
        return true;
    if (!scrubber->input.len || !aw_framer_sniff(&scrubber->framer))
        return false;
    /* What is held of a binary framing is the JSON in its frames. */
    if (is_binary(scrubber))
        scrubber->piece_count = scrubber->censor.held.len = 0;
    return scrubber->has_sniffed = true;
}

static void advance(aw_scrubber *scrubber)
{
    aw_input *input = &scrubber->framer.input;
    aw_frame frame;
    aw_framed framed;

    input->window = input_between(scrubber, input->offset, input_end(scrubber));
    if (scrubber->heap.failure || !sniff(scrubber))
        return;
    while (!scrubber->heap.failure &&
           (framed = aw_framer_next(&scrubber->framer, &frame)) != AW_FRAMER_STARVED)
        if (framed == AW_FRAMED && frame.kind == AW_FRAME_RECORD)
            take_record(scrubber, &frame);
    take_rest(scrubber);
    settle(scrubber);
}

void aw_scrubber_add(aw_scrubber *scrubber, aw_timed_bytes piece)
{
    size_t spent = (size_t)(aw_least(scrubber->searched, scrubber->read) - scrubber->input_offset);

    if (!piece.bytes.len || scrubber->framer.input.finished)
        return;
    if (spent)
        aw_buf_drop_front(&scrubber->input, spent);
    scrubber->input_offset += spent;
    scrubber->us = piece.us;
    aw_buf_append(&scrubber->heap, &scrubber->input, piece.bytes);
    if (!is_binary(scrubber))
        hold_piece(scrubber, piece.bytes, (held_piece){0});
    advance(scrubber);
}

void aw_scrubber_finish(aw_scrubber *scrubber)
{
    scrubber->framer.input.finished = true;
    advance(scrubber);
}

/* A frame's other fields may hold a secret too, and wrapping its record anew leaves them out. */
static aw_str rewrap(aw_scrubber *scrubber, const held_piece *piece, bool changed)
{
    const aw_secrets *secrets = scrubber->censor.secrets;
    aw_str frame = {piece->frame.data, piece->frame.len - piece->event_len - piece->id_len};
    const char *names = aw_str_end(frame);
    aw_record record = {aw_buf_view(&scrubber->shown), scrubber->framer.binary.framing,
                        .event = {piece->event_len ? names : NULL, piece->event_len},
                        .id = {piece->id_len ? names + piece->event_len : NULL, piece->id_len}};

    if (!changed && !aw_secrets_are_in(secrets, frame))
        return frame;
    scrubber->censor.hidden_count += !changed;
    scrubber->wrapped.len = 0;
    aw_framings[record.framing]->wrap(&scrubber->heap, &scrubber->wrapped, &record);
    return aw_buf_view(&scrubber->wrapped);
}

aw_status aw_scrubber_next(aw_scrubber *scrubber, aw_timed_bytes *piece)
{
    aw_censor *censor = &scrubber->censor;

    for (piece->bytes.len = 0; !piece->bytes.len && !scrubber->heap.failure;) {
        if (scrubber->first_piece == scrubber->piece_count)
            return scrubber->framer.input.finished ? AW_END : AW_MORE;
        held_piece *next = &scrubber->pieces[scrubber->first_piece];
        if (censor->held_offset + censor->released + next->len > scrubber->settled)
            return AW_MORE;
        scrubber->shown.len = 0;
        bool changed = aw_censor_release(censor, next->len, &scrubber->shown);
        if (next->frame.len)
            aw_buf_set(&scrubber->heap, &scrubber->shown, rewrap(scrubber, next, changed));
        *piece = (aw_timed_bytes){aw_buf_view(&scrubber->shown), next->us};
        aw_buf_free(&scrubber->heap, &next->frame);
        scrubber->first_piece++;
    }
    return scrubber->heap.failure;
}

uint64_t aw_scrubber_hidden_count(const aw_scrubber *scrubber)
{
    return scrubber->censor.hidden_count;
}

aw_scrubber *aw_scrubber_new(const aw_allocator *allocator, const aw_secrets *secrets)
{
    aw_scrubber *scrubber = aw_heap_new_owner(allocator, sizeof *scrubber);
    aw_options *options = scrubber ? aw_options_new(allocator) : NULL;

    if (options) {
        aw_heap *heap = &scrubber->heap;
        heap->failure = secrets->heap.failure; /* A secret may be missing. */
        scrubber->censor = (aw_censor){.heap = heap, .secrets = secrets, .search.heap = heap};
        aw_framer_init(&scrubber->framer, heap, LONGEST_RECORD, AW_DEFAULT_MAX_DEPTH);
        aw_options_set_events(options, AW_WANT(AW_EVENT_RUN_START) | AW_WANT(AW_EVENT_RUN_END) |
                                           AW_WANT(AW_EVENT_MESSAGE_END) | AW_WANT(AW_EVENT_TEXT) |
                                           AW_WANT(AW_EVENT_REASONING) |
                                           AW_WANT(AW_EVENT_CALL_DELTA));
        scrubber->reader = aw_reader_new(options);
        aw_options_free(options);
    }
    if (scrubber && !scrubber->reader) {
        aw_heap_free_owner(&scrubber->heap);
        return NULL;
    }
    return scrubber;
}

void aw_scrubber_free(aw_scrubber *scrubber)
{
    if (!scrubber)
        return;
    aw_heap *heap = &scrubber->heap;
    for (size_t i = 0; i < scrubber->channel_count; i++)
        aw_layer_free(heap, &scrubber->channels[i].layer);
    for (size_t i = scrubber->first_piece; i < scrubber->piece_count; i++)
        aw_buf_free(heap, &scrubber->pieces[i].frame);
    aw_free(heap, scrubber->channels);
    aw_free(heap, scrubber->pieces);
    aw_layer_free(heap, &scrubber->scratch);
    aw_censor_free(&scrubber->censor);
    aw_framer_free(&scrubber->framer);
    aw_reader_free(scrubber->reader);
    aw_buf_free(heap, &scrubber->input);
    aw_buf_free(heap, &scrubber->decoded);
    aw_buf_free(heap, &scrubber->shown);
    aw_buf_free(heap, &scrubber->wrapped);
    aw_heap_free_owner(heap);
}
