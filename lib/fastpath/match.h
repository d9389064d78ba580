/* Matches a record against a stencil. */
#ifndef AW_FASTPATH_MATCH_H
#define AW_FASTPATH_MATCH_H

#include "fastpath/stencil.h"
#include "json/number.h"
#include "json/string.h"

/* How far ahead of the record being matched the input is asked for. */
enum { AW_PREFETCH_DISTANCE = 4096 };

typedef struct aw_stencil_hit {
    size_t slot; /* The selector's choice; 0 without one. */
    aw_str payload;
    unsigned flags; /* The payload's, as a token, unless only a short one was sought. */
    aw_short_string short_payload;
    bool may_fit; /* The match failed only because the payload is not short. */
} aw_stencil_hit;

/* The id of a record that fits. `in_hole` is what the match stored. */
AW_INLINE aw_str aw_stencil_id(const aw_stencil *stencil, const char *record, aw_str in_hole)
{
    return stencil->id_len ? (aw_str){record + stencil->id_start, stencil->id_len} : in_hole;
}

/* How far that id pushes the record's text along. */
AW_INLINE size_t aw_stencil_id_shift(const aw_stencil *stencil, aw_str in_hole)
{
    return stencil->id_leads ? in_hole.len : 0;
}

/* The position of the text of such a record, which starts a line. */
AW_INLINE aw_position aw_stencil_position(const aw_stencil *stencil, uint64_t offset, uint64_t line,
                                          aw_str id)
{
    return (aw_position){offset + stencil->text_start.offset + aw_stencil_id_shift(stencil, id),
                         line + stencil->text_start.line, stencil->text_start.column};
}

/* Where the matching of a record has got to. */
typedef struct aw_stencil_cursor {
    const aw_stencil_segment *segment;
    const aw_stencil_block *block;
    const char *at;
    const char *end;
} aw_stencil_cursor;

AW_INLINE aw_wide aw_stencil_excess(const aw_stencil_block *block, const char *at, size_t half)
{
    return aw_wide_excess(at + half, block->low + half, block->span + half);
}

AW_INLINE aw_wide aw_stencil_block_excess(const aw_stencil_block *block, const char *at)
{
    __builtin_prefetch(at + AW_PREFETCH_DISTANCE);
    return aw_wide_or(aw_stencil_excess(block, at, 0), aw_stencil_excess(block, at, AW_WIDE_SIZE));
}

/* Lanes that are all 0 if the `len` bytes at the cursor fit. Passes their blocks. */
AW_INLINE aw_wide aw_stencil_misfit(aw_stencil_cursor *cursor, size_t len)
{
    const char *at = cursor->at;

    if (len <= AW_WIDE_SIZE)
        return aw_stencil_excess(cursor->block++, at, 0);
    aw_wide excess = aw_stencil_block_excess(cursor->block++, at);
    if (len <= AW_STENCIL_BLOCK)
        return excess;
    /* Two blocks are the rule, and cost less without a loop. */
    excess = aw_wide_or(excess, aw_stencil_block_excess(cursor->block++, at + AW_STENCIL_BLOCK));
    for (size_t done = 2 * AW_STENCIL_BLOCK; done < len; done += AW_STENCIL_BLOCK)
        excess = aw_wide_or(excess, aw_stencil_block_excess(cursor->block++, at + done));
    return excess;
}

/* Returns where the string at `at` ends, or NULL if a stencil must not take it. */
AW_INLINE const char *aw_stencil_pass_string(const char *at, const char *end, unsigned *flags)
{
    aw_string_scan scan = aw_string_scan_from(at, end);

    *flags = scan.flags;
    return scan.stop == AW_STRING_CLOSED && scan.flags < AW_TOKEN_BAD_UTF8 ? scan.at : NULL;
}

/* Returns where the hole at `at` ends, or NULL if it does not hold what it should. */
AW_INLINE const char *aw_stencil_pass_hole(const aw_stencil_segment *segment, const char *at,
                                           const char *end, aw_str *id)
{
    aw_hole hole = segment->hole;
    const char *start = at;
    unsigned flags;
    bool fraction;

    if (hole == AW_HOLE_DIGITS) {
        size_t len = aw_leading_digits(at);
        return AW_LIKELY(len < AW_VEC_SIZE) ? at + len : aw_pass_digits(at, end);
    }
    if (hole == AW_HOLE_STRING)
        return aw_stencil_pass_string(at, end, &flags);
    if (hole == AW_HOLE_NUMBER) {
        size_t len = aw_number_scan_short(at, end, &fraction);
        return len ? at + len : aw_number_pass(at, end);
    }
    for (size_t len = AW_VEC_SIZE; len == AW_VEC_SIZE && at < end; at += len) {
        aw_vec bytes = aw_vec_load(at);
        aw_vec fits = hole == AW_HOLE_ID ? aw_vec_within(bytes, '!', '~') : aw_vec_is(bytes, ' ');

        len = aw_first_bit(~aw_vec_mask(fits));
    }
    if (hole == AW_HOLE_ID)
        *id = aw_str_between(start, at);
    return at;
}

/* Passes segments and their holes, up to the hole `last`. False if the text does not fit. */
AW_INLINE bool aw_stencil_pass_to(aw_hole last, const aw_stencil *stencil,
                                  const aw_stencil_selector *selector, aw_stencil_cursor *cursor,
                                  aw_stencil_hit *hit, aw_str *id)
{
    for (;;) {
        const aw_stencil_segment *segment = cursor->segment++;
        size_t len = segment->len;
        if (AW_UNLIKELY((ptrdiff_t)len > cursor->end - cursor->at))
            return false;
        if (selector && segment == selector->segment) {
            hit->slot = selector->slots[cursor->at[selector->offset] & 0x7F];
            cursor->block = stencil[hit->slot].blocks + selector->first_block;
        }
        if (AW_UNLIKELY(!aw_wide_is_zero(aw_stencil_misfit(cursor, len))))
            return false;
        cursor->at += len;
        if (AW_LIKELY(segment->hole == last))
            return true;
        if (!(cursor->at = aw_stencil_pass_hole(segment, cursor->at, cursor->end, id)))
            return false;
    }
}

AW_INLINE bool aw_stencil_pass_payload(aw_stencil_cursor *cursor, bool short_only,
                                       aw_stencil_hit *hit)
{
    const char *start = cursor->at;

    if (short_only) {
        hit->may_fit = !aw_short_string_scan(start, 0, &hit->short_payload);
        if (AW_UNLIKELY(hit->may_fit))
            return false;
        cursor->at += hit->short_payload.len;
    } else if (!(cursor->at = aw_stencil_pass_string(start, cursor->end, &hit->flags))) {
        return false;
    }
    hit->payload = aw_str_between(start, cursor->at);
    return true;
}

/* Returns `end`. It is found again by the record's line break, which takes far fewer steps than
 * passing every hole. The processor bets that the two agree, and starts on the next record. */
AW_INLINE const char *aw_stencil_foresee_end(const aw_stencil *stencil, const char *start,
                                             const char *end)
{
    uint64_t breaks = aw_wide_find(start + stencil->earliest_break, '\n');
    const char *foreseen =
        start + stencil->likely_shortest + aw_first_bit(breaks | 1ULL << AW_WIDE_SIZE);
    const char *compared = foreseen;

    AW_HIDE_FROM_OPTIMIZER(compared);
    if (AW_UNLIKELY(compared != end)) {
        AW_HIDE_FROM_OPTIMIZER(end);
        return end;
    }
    return foreseen;
}

/* Returns where the frame that starts the padded `text` ends, or NULL if it does not fit. Stores
 * its id, if that is in a hole. With a selector, `stencil` is the first, and any may fit. */
AW_INLINE const char *aw_stencil_match(const aw_stencil *stencil,
                                       const aw_stencil_selector *selector, aw_str text,
                                       bool short_only, aw_stencil_hit *hit, aw_str *id)
{
    aw_stencil_cursor cursor = {stencil->segments, stencil->blocks, text.data, aw_str_end(text)};

    hit->slot = 0;
    hit->may_fit = false;
    if (!aw_stencil_pass_to(AW_HOLE_PAYLOAD, stencil, selector, &cursor, hit, id) ||
        !aw_stencil_pass_payload(&cursor, short_only, hit) ||
        !aw_stencil_pass_to(AW_HOLE_NONE, stencil, selector, &cursor, hit, id))
        return NULL;
    AW_ASSUME(cursor.at != NULL);
    return cursor.at;
}

/* Adds to `excess` that of the `len` bytes at `at`, but for up to the last 32. */
AW_INLINE aw_wide aw_stencil_misfit_within(aw_wide excess, const aw_stencil_block *block,
                                           const char *at, size_t len)
{
    size_t done = 0;

    for (; done + AW_STENCIL_BLOCK <= len; done += AW_STENCIL_BLOCK)
        excess = aw_wide_or(excess, aw_stencil_block_excess(block++, at + done));
    return done + AW_WIDE_SIZE < len ? aw_wide_or(excess, aw_stencil_excess(block, at + done, 0))
                                     : excess;
}

/* Whether all of `frame` fits a stencil that has `ends`, with a short payload. It reads nothing
 * outside the frame, which therefore needs no padding. */
AW_INLINE bool aw_stencil_match_whole(const aw_stencil *stencil, aw_str frame, aw_stencil_hit *hit)
{
    aw_stencil_cursor cursor = {stencil->segments, stencil->blocks, frame.data, aw_str_end(frame)};
    size_t len = frame.len - stencil->shortest;

    if (AW_UNLIKELY(frame.len < stencil->shortest))
        return false;
    if (AW_UNLIKELY(cursor.segment->hole == AW_HOLE_DIGITS)) {
        size_t digits = aw_leading_digits(frame.data + cursor.segment->len);
        if (digits > len || digits == AW_VEC_SIZE ||
            !aw_wide_is_zero(aw_stencil_misfit(&cursor, cursor.segment->len)))
            return false;
        cursor.at += cursor.segment++->len + digits;
        len -= digits;
    }
    if (AW_UNLIKELY(len >= AW_VEC_SIZE))
        return false;

    const aw_stencil_block *ends = stencil->ends;
    size_t head = cursor.segment[0].len;
    size_t tail = cursor.segment[1].len;
    aw_wide excess = aw_wide_or(
        aw_stencil_excess(ends, cursor.at + (head > AW_WIDE_SIZE ? head - AW_WIDE_SIZE : 0), 0),
        aw_wide_excess(cursor.end - AW_WIDE_SIZE, ends->low + AW_WIDE_SIZE,
                       ends->span + AW_WIDE_SIZE));
    excess = aw_stencil_misfit_within(excess, cursor.block, cursor.at, head);
    if (AW_UNLIKELY(tail > AW_WIDE_SIZE))
        excess = aw_stencil_misfit_within(excess, ends - aw_stencil_block_count(tail),
                                          cursor.end - tail, tail);
    hit->payload = (aw_str){cursor.at + head, len};
    return aw_wide_is_zero(excess) &&
           aw_short_string_scan(hit->payload.data, AW_VEC_SIZE - 1 - len, &hit->short_payload) &&
           hit->short_payload.len == len;
}

#endif
