/* Reads the stream that is to be varied, and learns from the reader what each record does. */
#include "mutate/mutate.h"

#include "base/hash.h"
#include "read/reader.h"

/* The same stream must give the same variants in every run. */
#define FIXED_SEED 0x2545F4914F6CDD1DU

typedef void event_handler(void *context, const aw_event *event);

static bool raises(const aw_event *event, aw_rule rule)
{
    return event->kind == AW_EVENT_DIAGNOSTIC &&
           !strcmp(event->diagnostic->rule, aw_rules[rule].id);
}

/* The reader and the mutator share the mutator's limit. `wanted` must have the diagnostics. */
static aw_status read_events(aw_mutator *mutator, aw_str stream, aw_event_set wanted,
                             event_handler *handle, void *context)
{
    aw_heap *heap = &mutator->heap;
    const aw_event *event;
    aw_status status = AW_ERR_NOMEM;

    mutator->options.events = wanted;
    aw_reader *reader = aw_reader_new(&mutator->options);
    mutator->reader = reader;
    if (reader) {
        reader->heap.limit = heap->limit;
        reader->heap.charged = heap->charged;
        aw_heap_set_payer(heap, &reader->heap);
        aw_reader_lend(reader, stream.data, stream.len);
        aw_reader_finish(reader);
        while (!heap->failure && (status = aw_reader_next(reader, &event)) == AW_OK) {
            handle(context, event);
            if (raises(event, AW_RULE_LIMIT_MEMORY))
                heap->failure = AW_ERR_LIMIT;
        }
        if (!mutator->rules && reader->dialect)
            mutator->rules = &reader->dialect->mutation;
        aw_heap_set_payer(heap, NULL);
    }
    aw_reader_free(reader);
    if (status == AW_ERR_NOMEM && !heap->failure)
        heap->failure = status;
    return status;
}

/* The meaning */

typedef struct {
    aw_hasher hasher;
    uint64_t complaints;
} summary;

static void sum_up(void *context, const aw_event *event)
{
    summary *sum = context;
    const aw_call *call = event->call;
    char verdict = 0;

    if (event->kind == AW_EVENT_DIAGNOSTIC) {
        sum->complaints++;
    } else if (event->kind == AW_EVENT_CALL) {
        uint64_t index = aw_call_index(call);
        verdict = (char)(2 * (int)aw_call_get_status(call) + aw_call_has(call, AW_CALL_REPEAT));
        aw_hasher_add(&sum->hasher, (aw_str){(const char *)&index, sizeof index});
        aw_hasher_add(&sum->hasher, aw_call_id(call));
        aw_hasher_add(&sum->hasher, aw_call_name(call));
        aw_hasher_add(&sum->hasher, aw_call_text(call));
    } else if (event->kind == AW_EVENT_RUN_END) {
        verdict = (char)event->run->finish;
    } else if (event->kind == AW_EVENT_MESSAGE_START) {
        aw_hasher_add(&sum->hasher, event->message->role);
    } else if (event->kind == AW_EVENT_USAGE) {
        uint64_t counts[] = {event->usage->input_tokens, event->usage->output_tokens,
                             event->usage->reasoning_tokens, event->usage->cache_read_tokens,
                             event->usage->cache_write_tokens};
        aw_hasher_add(&sum->hasher, (aw_str){(const char *)counts, sizeof counts});
    }
    aw_hasher_add(&sum->hasher, (aw_str){&verdict, verdict != 0});
    aw_hasher_add(&sum->hasher, event->text);
}

aw_meaning aw_meaning_of(aw_mutator *mutator, aw_str stream)
{
    summary sum = {aw_hasher_start(FIXED_SEED), 0};

    read_events(mutator, stream,
                AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_CALL) | AW_WANT(AW_EVENT_RUN_END) |
                    AW_WANT(AW_EVENT_MESSAGE_START) | AW_WANT(AW_EVENT_RESULT) |
                    AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) | AW_WANT(AW_EVENT_USAGE),
                sum_up, &sum);
    return (aw_meaning){aw_hasher_result(&sum.hasher), sum.complaints};
}

/* The records */

/* Where an SSE event's data ends in the stream. Sets `*broken` if other lines part its data lines,
 * or one is a bare "data". */
static const char *end_of_data(const char *at, aw_str rest, bool *broken)
{
    *broken = at[-1] != ':' && at[-1] != ' ';
    for (const char *line_end; (line_end = memchr(rest.data, '\n', rest.len));) {
        at += line_end - rest.data;
        rest = aw_str_between(line_end + 1, aw_str_end(rest));
        at += 1 + (at[0] == '\r' && at[1] == '\n');
        if (strncmp(at, "data:", 5) != 0) {
            *broken = true;
            return at;
        }
        at += 5 + (at[5] == ' ');
    }
    return at + rest.len;
}

static aw_str body_of(const aw_mutator *mutator, const aw_event *event, bool *broken)
{
    const aw_record *record = event->record;
    const char *stream = mutator->stream.data;
    const char *start = stream + event->position.offset;

    if (aw_framing_is_binary(record->framing))
        return aw_str_between(stream + record->frame_offset,
                              stream + aw_framer_position(&mutator->reader->framer).offset);
    return record->framing == AW_FRAMING_SSE
               ? aw_str_between(start, end_of_data(start, record->text, broken))
               : (aw_str){start, record->text.len};
}

static const aw_record *keep_record(aw_heap *heap, aw_arena *arena, const aw_record *record)
{
    aw_record *kept = aw_arena_take(heap, arena, sizeof *kept);

    if (kept)
        *kept = (aw_record){aw_arena_copy(heap, arena, record->text),
                            .id = aw_arena_copy(heap, arena, record->id)};
    return kept;
}

/* Records in a row share their name. */
static const aw_str *keep_name(aw_mutator *mutator, aw_str name)
{
    size_t count = mutator->record_count;
    const aw_str *last = count ? mutator->records[count - 1].event : NULL;

    if (!name.data || (last && aw_str_equal(*last, name)))
        return name.data ? last : NULL;
    aw_str *kept = aw_arena_take(&mutator->heap, &mutator->source_arena, sizeof *kept);
    if (kept)
        *kept = aw_arena_copy(&mutator->heap, &mutator->source_arena, name);
    return kept;
}

static void add_record(aw_mutator *mutator, const aw_event *event)
{
    aw_heap *heap = &mutator->heap;
    const aw_record *record = event->record;
    bool broken = false;
    aw_str body = body_of(mutator, event, &broken);

    /* A bare [DONE] among the lines of an SSE event is told before the event, which takes it in. */
    while (mutator->record_count && aw_str_end(mutator->records[mutator->record_count - 1].body) >
                                        mutator->stream.data + record->frame_offset) {
        mutator->record_count--;
        broken = true;
    }
    if (!AW_RESERVE(heap, mutator->records, mutator->record_capacity, mutator->record_count + 2))
        return;
    mutator->records[mutator->record_count] = (aw_source_record){
        .lead = mutator->stream.data + record->frame_offset,
        .body = body,
        .unwrapped = broken || aw_str_equal(record->text, body)
                         ? NULL
                         : keep_record(heap, &mutator->source_arena, record),
        .event = keep_name(mutator, record->event),
        .framing = (uint8_t)record->framing,
        .line = event->position.line,
        .is_first = !mutator->record_count,
        .has_id = record->id.data != NULL,
        .is_object = !broken, /* Until it has been parsed. */
    };
    mutator->records[++mutator->record_count].lead = aw_str_end(mutator->stream);
}

static void note_call(aw_source_record *record, const aw_event *event)
{
    aw_event_kind kind = event->kind;

    if (kind != AW_EVENT_CALL_START && kind != AW_EVENT_CALL_DELTA && kind != AW_EVENT_CALL) {
        record->is_mixed = true;
        return;
    }
    uint32_t call = 1 + (uint32_t)aw_call_index(event->call);
    record->is_mixed |= record->call && record->call != call;
    record->call = call;
    record->starts_call |= kind == AW_EVENT_CALL_START;
    record->ends_call |= kind == AW_EVENT_CALL;
    record->is_free_text |= aw_call_has(event->call, AW_CALL_FREE_TEXT);
}

static void take_event(void *context, const aw_event *event)
{
    aw_mutator *mutator = context;

    if (event->kind == AW_EVENT_RECORD) {
        add_record(mutator, event);
        return;
    }
    if (!mutator->record_count || mutator->heap.failure)
        return;
    aw_source_record *record = &mutator->records[mutator->record_count - 1];
    /* The rest comes from the end of the input, or from what is no record. */
    if (mutator->stream.data + event->position.offset >= aw_str_end(record->body))
        return;
    bool appends = event->kind == AW_EVENT_CALL_DELTA || event->kind == AW_EVENT_TEXT ||
                   event->kind == AW_EVENT_REASONING;

    note_call(record, event);
    record->is_odd |= event->kind == AW_EVENT_DIAGNOSTIC || event->rewrites ||
                      (appends && record->has_appended && !record->is_free_text);
    record->opens |= !appends;
    record->has_appended |= appends;
    record->target = !appends      ? 0
                     : event->call ? 2 * (uint32_t)aw_call_index(event->call) + 1
                                   : 2 * (uint32_t)event->message->index + 2;
}

/* The envelope */

static void list_members(aw_mutator *mutator, const aw_token *parent, aw_token *value,
                         unsigned depth, bool alone)
{
    aw_token *first = aw_tape_first_item(value);

    for (aw_token *item = first; item; item = aw_tape_next_item(item))
        list_members(mutator, parent, item, depth, alone && !aw_tape_next_item(first));
    for (aw_token *key = aw_tape_first_key(value); key; key = aw_tape_next_key(key)) {
        if (AW_RESERVE(&mutator->heap, mutator->members, mutator->member_capacity,
                       mutator->member_count + 1))
            mutator->members[mutator->member_count++] =
                (aw_member){key, value, parent, depth, alone};
        if (aw_token_opens(key + 1) && aw_key_is_among(key, mutator->rules->envelopes))
            list_members(mutator, key, key + 1, depth + 1, alone);
    }
}

void aw_list_members(aw_mutator *mutator, aw_token *root)
{
    mutator->member_count = 0;
    list_members(mutator, NULL, root, 0, true);
}

static bool is_key(const aw_token *key, const char *name)
{
    return key && name ? aw_tape_spells(key, aw_str_from(name)) : !key && !name;
}

aw_token *aw_next_member_at(const aw_mutator *mutator, aw_member_place place, size_t *cursor)
{
    while (place.key && *cursor < mutator->member_count) {
        const aw_member *member = &mutator->members[(*cursor)++];
        if (is_key(member->key, place.key) && is_key(member->parent, place.parent))
            return member->key + 1;
    }
    return NULL;
}

aw_token *aw_member_at(aw_mutator *mutator, const aw_source_record *record, aw_member_place place)
{
    aw_list_members(mutator, aw_parse_record(mutator, record));
    return aw_next_member_at(mutator, place, &(size_t){0});
}

aw_token *aw_parse_record(aw_mutator *mutator, const aw_source_record *record)
{
    aw_tokenizer *tokenizer = &mutator->tokenizer;

    aw_tokenizer_reset(tokenizer);
    /* With a repeated key, the order of the keys would matter. */
    if (!record->is_object ||
        !aw_tokenize_all(tokenizer, record->unwrapped ? record->unwrapped->text : record->body) ||
        !aw_tape_is(tokenizer->tokens, AW_TOKEN_OBJECT) ||
        tokenizer->seen_flags & AW_TOKEN_REPEATED)
        return NULL;
    return tokenizer->tokens;
}

static bool is_empty(const aw_token *value)
{
    return value->kind == AW_TOKEN_NULL || (value->kind == AW_TOKEN_STRING && !value->len) ||
           (value->kind == AW_TOKEN_ARRAY && value->len == 1);
}

static const aw_member *find_payload(const aw_mutator *mutator)
{
    const aw_mutation_rules *rules = mutator->rules;
    const aw_member *found = NULL;

    for (size_t i = 0; i < mutator->member_count; i++) {
        const aw_member *member = &mutator->members[i];
        if (is_empty(member->key + 1))
            continue;
        if (aw_key_is_among(member->key, rules->one_offs))
            return NULL;
        if (member->key[1].kind != AW_TOKEN_STRING ||
            !aw_key_is_among(member->key, rules->payloads))
            continue;
        if (found || !member->alone)
            return NULL;
        found = member;
    }
    return found;
}

/* Two owners with the same hash only keep their order. */
static uint32_t find_owner(const aw_mutator *mutator, aw_token *root)
{
    const aw_member *deepest = NULL;

    if (mutator->rules->closing_type &&
        aw_tape_equals(aw_tape_get(root, "type"), mutator->rules->closing_type))
        return 0;
    for (size_t i = 0; i < mutator->member_count; i++) {
        const aw_member *member = &mutator->members[i];
        if (aw_key_is_among(member->key, mutator->rules->summaries) && !is_empty(member->key + 1))
            return 0;
        if (aw_key_is_among(member->key, mutator->rules->owner) &&
            (!deepest || member->depth > deepest->depth))
            deepest = member;
    }
    return deepest ? (uint32_t)aw_hash(FIXED_SEED, aw_tape_json(deepest->key + 1)) | 1 : 0;
}

static bool starts_with_blank_line(aw_str tail)
{
    return aw_str_starts_with(tail, AW_STR("\n\n")) || aw_str_starts_with(tail, AW_STR("\r\r")) ||
           aw_str_starts_with(tail, AW_STR("\r\n\r\n"));
}

/* The path of the string that the payload in `object` leaves unfinished. */
static aw_str unfinished_path(const aw_mutation_rules *rules, aw_token *object)
{
    bool continues = aw_tape_get_kind(object, rules->continues[0], AW_TOKEN_TRUE);

    return aw_tape_json(continues ? aw_tape_get(object, rules->path) : NULL);
}

/* Takes the unfinished path of the record before, and returns this one's. */
static aw_str study_payload(const aw_mutator *mutator, aw_source_record *record, aw_str last_path)
{
    const aw_member *payload = record->target && !record->is_odd ? find_payload(mutator) : NULL;

    if (!payload)
        return AW_NO_STR;
    record->payload = aw_token_raw(payload->key + 1);
    record->is_plain = true;
    for (const char *mark = "\"[]{}"; *mark; mark++)
        record->is_plain &= !memchr(record->payload.data, *mark, record->payload.len);
    record->is_verbatim = aw_key_is_among(payload->key, mutator->rules->verbatim);
    record->is_continued = aw_key_is_among(payload->key, mutator->rules->continued);
    aw_str path =
        record->is_continued ? unfinished_path(mutator->rules, payload->object) : AW_NO_STR;
    record->stays_in_string = last_path.data && aw_str_equal(path, last_path);
    return path;
}

/* Takes the count so far, and returns the next. */
static int64_t study_counter(aw_source_record *record, aw_token *counter, int64_t last_count)
{
    int64_t count;

    if (!aw_tape_int(counter, &count) || count < 0 || count >= INT32_MAX)
        return last_count;
    record->has_counter = true;
    record->restarts_count = count <= last_count;
    return count;
}

/* Whether other events may be put before and after it with no change to the framing. */
static bool stands_alone(const aw_source_record *record)
{
    return !record->has_id && (record->is_closed || record->framing != AW_FRAMING_SSE) &&
           !aw_str_trim(aw_tail_of(record)).len;
}

static void study_records(aw_mutator *mutator)
{
    int64_t count = INT64_MAX;
    aw_str path = AW_NO_STR;

    for (size_t i = 0; i < mutator->record_count; i++) {
        aw_source_record *record = &mutator->records[i];
        aw_token *root = aw_parse_record(mutator, record);
        bool is_last = i + 1 == mutator->record_count;

        record->is_object = root != NULL;
        record->is_closed =
            record->framing == AW_FRAMING_SSE && starts_with_blank_line(aw_tail_of(record));
        aw_list_members(mutator, root);
        const aw_token *finish = aw_next_member_at(mutator, mutator->rules->finish, &(size_t){0});
        record->has_finish =
            finish && !is_empty(finish) && !record->has_appended && !record->starts_call;
        path = study_payload(mutator, record, path);
        count = study_counter(record, aw_counter_in(mutator->rules, root), count);
        if (!record->is_mixed && !record->is_odd && !is_last && stands_alone(record))
            record->owner = find_owner(mutator, root);
    }
}

aw_status aw_read_source(aw_mutator *mutator)
{
    aw_event_set wanted = AW_WANT_ALL & ~(AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_VIOLATION));
    aw_status status = read_events(mutator, mutator->stream, wanted, take_event, mutator);

    if (status != AW_END || mutator->heap.failure)
        return mutator->heap.failure ? mutator->heap.failure : status;
    if (!mutator->record_count || !mutator->rules)
        return AW_ERR_INVALID;
    study_records(mutator);
    mutator->head = aw_str_between(mutator->stream.data, mutator->records[0].lead);
    aw_str tail = aw_tail_of(mutator->records);
    mutator->line_end = aw_str_starts_with(tail, AW_STR("\r\n")) ? AW_STR("\r\n")
                        : aw_str_starts_with(tail, AW_STR("\r")) ? AW_STR("\r")
                                                                 : AW_STR("\n");
    mutator->meaning = aw_meaning_of(mutator, mutator->stream);
    return mutator->heap.failure;
}
