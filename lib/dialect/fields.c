#include "dialect/fields.h"

#include "base/spelling.h"

void aw_report_unreadable(aw_decoder *decoder, aw_token *object, const char *key,
                          const char *expected)
{
    aw_token *value = aw_tape_member(object, key);

    if (value) {
        aw_report(decoder->queue, AW_RULE_UNREADABLE_FIELD, value, "\"%s\" must be %s", key,
                  expected);
        return;
    }
    for (aw_token *other = aw_tape_first_key(object); other; other = aw_tape_next_key(other)) {
        aw_str name = aw_text_of(decoder, other);
        if (aw_names_resemble(name, aw_str_from(key))) {
            aw_report(decoder->queue, AW_RULE_UNREADABLE_FIELD, other,
                      "\"%.*s\" is no field of this record; did you mean \"%s\"?", AW_QUOTED(name),
                      key);
            return;
        }
    }
    aw_report(decoder->queue, AW_RULE_UNREADABLE_FIELD, object, "\"%s\" is missing", key);
}

void aw_report_contradiction(aw_decoder *decoder, aw_item call, const aw_token *where,
                             const char *what)
{
    AW_REPORT_LOSS(decoder, AW_RULE_CALL_CONTRADICTED, where,
                   "this disagrees with earlier records on a call's %s", what);
    aw_sink_call_revoke(decoder->sink, call, "its records contradict one another");
}

static const aw_str *name_at(const void *rows, size_t index, size_t row_size)
{
    return (const aw_str *)((const char *)rows + index * row_size);
}

const aw_str *aw_find_resembling_type(aw_token *type, const void *rows, size_t count,
                                      size_t row_size)
{
    if (!aw_tape_is(type, AW_TOKEN_STRING))
        return NULL;
    aw_word room;
    aw_str word = aw_tape_word(type, &room);
    int initial = aw_name_initial(word);
    for (size_t i = 0; i < count; i++) {
        const aw_str *name = name_at(rows, i, row_size);
        if (name->len && (name->data[0] | 0x20) == initial && aw_names_resemble(word, *name))
            return name;
    }
    return NULL;
}

/* Empty if none is near. */
static const char *nearest_type(aw_str name, const void *rows, size_t count, size_t row_size)
{
    const char *nearest = "";
    unsigned least = AW_NOT_NEAR;

    for (size_t i = 0; i < count; i++) {
        unsigned edits = aw_misspelling(name, *name_at(rows, i, row_size));
        if (edits < least) {
            least = edits;
            nearest = name_at(rows, i, row_size)->data;
        }
    }
    return nearest;
}

void aw_report_type(aw_decoder *decoder, aw_token *record, const void *rows, size_t count,
                    size_t row_size)
{
    aw_token *type = aw_tape_member(record, "type");
    aw_str name = aw_text_of(decoder, type);
    const aw_str *meant = aw_find_resembling_type(type, rows, count, row_size);

    if (meant) {
        aw_report(decoder->queue, AW_RULE_MISSPELT_TYPE, type,
                  "there is no type \"%.*s\"; did you mean \"%s\"?", AW_QUOTED(name), meant->data);
        aw_sink_lose_record(decoder->sink);
    } else if (name.len) {
        const char *near = aw_queue_minds(decoder->queue, AW_RULE_UNKNOWN_TYPE)
                               ? nearest_type(name, rows, count, row_size)
                               : "";
        if (aw_tape_member(record, "delta"))
            aw_sink_note_stray(decoder->sink);
        aw_report(decoder->queue, AW_RULE_UNKNOWN_TYPE, type,
                  "records of the unknown type \"%.*s\" are skipped%s%s%s", AW_QUOTED(name),
                  *near ? "; did you mean \"" : "", near, *near ? "\"?" : "");
    } else if (aw_tape_member(record, "delta")) {
        aw_report_unreadable(decoder, record, "type", "a record's type");
        aw_sink_lose_record(decoder->sink);
    } else {
        aw_report(decoder->queue, AW_RULE_NO_TYPE, record,
                  "an object with no \"type\" is skipped: %.*s", AW_QUOTED(aw_tape_json(record)));
    }
}
