/* Says how far a request is from a tape's, and where they first differ. */
#include "replay/match.h"

#include "base/map.h"
#include "json/decimal.h"
#include "json/pointer.h"
#include "json/value.h"

enum { QUOTED_BEFORE = 16, MOST_QUOTED = 48, MOST_POINTER = 160 };

typedef struct {
    aw_heap *heap;
    bool is_scrubbed;
    aw_buf pointer; /* Kept only while `first` is wanted. */
    aw_buf *first;
    aw_distance distance;
} comparison;

static bool has_hidden(const comparison *job, aw_str taped)
{
    return job->is_scrubbed && aw_str_contains(taped, AW_STR(AW_REDACTED));
}

/* Only the latest hidden word is ever made longer, which keeps the time from being exponential. */
static bool fits(aw_str taped, aw_str asked)
{
    aw_str after_word = AW_NO_STR;
    aw_str word_end = AW_NO_STR;

    while (taped.len || asked.len) {
        if (aw_str_take(&taped, AW_REDACTED)) {
            after_word = taped;
            word_end = asked;
        } else if (taped.len && asked.len && *taped.data == *asked.data) {
            taped = aw_str_skip(taped, 1);
            asked = aw_str_skip(asked, 1);
        } else if (word_end.len && !aw_is_space(*word_end.data)) {
            taped = after_word;
            asked = word_end = aw_str_skip(word_end, 1);
        } else {
            return false;
        }
    }
    return true;
}

static void quote(comparison *job, aw_str text, size_t differs_at)
{
    size_t start =
        text.len > MOST_QUOTED && differs_at > QUOTED_BEFORE ? differs_at - QUOTED_BEFORE : 0;
    size_t end = aw_least(text.len, start + MOST_QUOTED);

    while (start < end && aw_utf8_continues(text.data[start]))
        start++;
    while (end > start && end < text.len && aw_utf8_continues(text.data[end]))
        end--;
    if (text.data)
        aw_buf_printf(job->heap, job->first, "%s%.*s%s", start ? "..." : "", (int)(end - start),
                      text.data + start, end < text.len ? "..." : "");
    else
        aw_buf_append(job->heap, job->first, AW_STR("nothing"));
}

/* `place` is NULL for the pointer. Absent text is a part that is not there. */
static void differ(comparison *job, const char *place, aw_str taped, aw_str asked)
{
    size_t shorter = aw_least(taped.len, asked.len);
    size_t prefix = shorter ? aw_common_prefix(taped.data, asked.data, shorter) : 0;
    size_t suffix = 0;

    while (prefix + suffix < shorter &&
           taped.data[taped.len - suffix - 1] == asked.data[asked.len - suffix - 1])
        suffix++;
    job->distance.places++;
    job->distance.bytes += taped.len + asked.len - 2 * (prefix + suffix);
    if (!job->first)
        return;
    if (place)
        aw_buf_printf(job->heap, job->first, "in %s", place);
    else
        aw_buf_printf(job->heap, job->first, "at %.*s",
                      (int)aw_least(job->pointer.len, MOST_POINTER),
                      aw_buf_view(&job->pointer).data);
    /* The request may hold the very secret, and this run not know it for one. */
    if (!has_hidden(job, taped)) {
        aw_buf_append(job->heap, job->first, AW_STR(": the tape has "));
        quote(job, taped, prefix);
        aw_buf_append(job->heap, job->first, AW_STR(", the request "));
        quote(job, asked, prefix);
    }
    job->first = NULL;
}

static bool is_same_text(const comparison *job, aw_str taped, aw_str asked)
{
    return aw_str_equal(taped, asked) || (has_hidden(job, taped) && fits(taped, asked));
}

static bool is_same_scalar(const comparison *job, const aw_value *taped, const aw_value *asked)
{
    if (taped->type == AW_TYPE_STRING && asked->type == AW_TYPE_STRING)
        return is_same_text(job, aw_value_text(taped), aw_value_text(asked));
    if (taped->type != AW_TYPE_NUMBER || asked->type != AW_TYPE_NUMBER)
        return aw_str_equal(aw_value_json(taped), aw_value_json(asked));
    aw_decimal a = aw_decimal_from(aw_value_text(taped));
    aw_decimal b = aw_decimal_from(aw_value_text(asked));
    return a.saturated || b.saturated ? aw_str_equal(aw_value_text(taped), aw_value_text(asked))
                                      : !aw_decimal_compare(&a, &b);
}

static void compare(comparison *job, const aw_value *taped, const aw_value *asked);

/* Either may be NULL, but not both. */
static void compare_inner(comparison *job, const aw_value *taped, const aw_value *asked,
                          size_t index)
{
    aw_str key = aw_value_key(taped ? taped : asked);
    size_t outer = job->pointer.len;

    if (job->first && key.data)
        aw_pointer_append_key(job->heap, &job->pointer, key);
    else if (job->first)
        aw_pointer_append_index(job->heap, &job->pointer, index);
    compare(job, taped, asked);
    job->pointer.len = outer;
}

static void compare_members(comparison *job, const aw_value *taped, const aw_value *asked)
{
    aw_map unpaired = {0};

    for (size_t i = 0; i < taped->len; i++) {
        aw_map_value *place = aw_map_put(job->heap, &unpaired, aw_value_key(&taped->children[i]));
        if (place)
            place->number = i;
    }
    for (const aw_value *member = asked->children; member < asked->children + asked->len;
         member++) {
        const aw_map_value *place = aw_map_find(job->heap, &unpaired, aw_value_key(member));
        compare_inner(job, place ? &taped->children[place->number] : NULL, member, 0);
        aw_map_remove(job->heap, &unpaired, aw_value_key(member));
    }
    for (size_t i = 0; i < taped->len; i++)
        if (aw_map_find(job->heap, &unpaired, aw_value_key(&taped->children[i])))
            compare_inner(job, &taped->children[i], NULL, 0);
    aw_map_free(job->heap, &unpaired);
}

static void compare(comparison *job, const aw_value *taped, const aw_value *asked)
{
    aw_type type = aw_value_type(taped);
    bool is_alike = taped && asked && type == asked->type;

    if (type == AW_TYPE_ABSENT && aw_value_type(asked) == AW_TYPE_ABSENT)
        return;
    if (is_alike && type == AW_TYPE_OBJECT)
        compare_members(job, taped, asked);
    else if (is_alike && type == AW_TYPE_ARRAY)
        for (size_t i = 0; i < taped->len || i < asked->len; i++)
            compare_inner(job, aw_value_at(taped, i), aw_value_at(asked, i), i);
    else if (!is_alike || !is_same_scalar(job, taped, asked))
        differ(job, job->pointer.len ? NULL : "the body", aw_value_json(taped),
               aw_value_json(asked));
}

static aw_str body_of(const aw_match_key *key)
{
    return key->json        ? aw_value_json(key->json)
           : key->bytes.len ? aw_buf_view(&key->bytes)
                            : AW_NO_STR;
}

aw_distance aw_match_compare(aw_heap *heap, const aw_match_key *taped, bool is_scrubbed,
                             const aw_match_key *asked, aw_buf *first)
{
    comparison job = {heap, is_scrubbed, .first = first};

    if (!is_same_text(&job, aw_buf_view(&taped->line), aw_buf_view(&asked->line)))
        differ(&job, "the method or the path", aw_buf_view(&taped->line),
               aw_buf_view(&asked->line));
    if (taped->json && asked->json)
        compare(&job, taped->json, asked->json);
    else if (!is_same_text(&job, body_of(taped), body_of(asked)))
        differ(&job, "the body", body_of(taped), body_of(asked));
    aw_buf_free(heap, &job.pointer);
    return job.distance;
}
