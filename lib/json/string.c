/* Scanning. */
#include "json/string.h"

#include "json/escape.h"
#include "json/string_skim.h"

enum { STRIDE = 4 * AW_VEC_SIZE };

/* The UTF-16 unit of the \uXXXX at `at`, AW_CUT_UNIT or AW_BAD_UNIT. */
static int32_t read_unit(const char *at, const char *end)
{
    char escape[] = "\\u0000";
    size_t len = aw_least((size_t)(end - at), AW_UNIT_ESCAPE);

    memcpy(escape, at, len);
    int32_t unit = memcmp(escape, "\\u", 2) ? AW_BAD_UNIT : aw_read_hex(escape + 2);

    return unit == AW_BAD_UNIT || len == AW_UNIT_ESCAPE ? unit : AW_CUT_UNIT;
}

/* Passes what escaped prose is made of: characters of one escape each, and spaces. */
AW_INLINE const char *pass_escaped_prose(const char *at, const char *end)
{
    for (;;) {
        if (aw_read_whole_unit(at, end) >= 0)
            at += AW_UNIT_ESCAPE;
        else if (at < end && *at == ' ')
            at++;
        else
            return at;
    }
}

/* Passes the \uXXXX at `scan->at`, and its other half. False where the scan must stop. */
AW_INLINE bool pass_unit_escape(aw_string_scan *scan, const char *end)
{
    int32_t unit = read_unit(scan->at, end);
    int32_t next = aw_is_high_half(unit) ? read_unit(scan->at + AW_UNIT_ESCAPE, end) : 0;

    if (unit < 0 || next == AW_CUT_UNIT) {
        scan->stop = unit == AW_BAD_UNIT ? AW_STRING_BAD_ESCAPE : AW_STRING_CUT;
        return false;
    }
    scan->flags |= AW_TOKEN_ESCAPED;
    scan->at += AW_UNIT_ESCAPE;
    if (aw_is_low_half(next))
        scan->at += AW_UNIT_ESCAPE;
    else if (aw_is_half(unit))
        scan->flags |= AW_TOKEN_LONE_SURROGATE;
    return true;
}

/* Passes a character past ASCII, and those after it that a block could not. False if `end` cuts
 * one. */
AW_INLINE bool pass_wide(aw_string_scan *scan, const char *short_end, const char *end)
{
    do {
        int len = aw_utf8_measure(scan->at, end);
        if (len == 0)
            return false;
        scan->flags |= len > 0 ? AW_TOKEN_WIDE : AW_TOKEN_WIDE | AW_TOKEN_BAD_UTF8;
        scan->at += len > 0 ? len : -len;
    } while (scan->at < end && (*scan->at & 0x80) &&
             ((unsigned char)*scan->at >= 0xF0 || scan->at < short_end));
    return true;
}

/* Passes plain text, the common escapes and the common wide characters in one block, whose layout
 * costs no branch. Returns whether it stopped before the block's end. */
AW_INLINE bool pass_block(aw_string_scan *scan, const char *end)
{
    uint64_t quotes = 0, slashes = 0, others = 0, letters = 0, wide = 0;
    size_t left = (size_t)(end - scan->at);

    for (int i = 0; i < STRIDE; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(scan->at + i);
        quotes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '"')) << i;
        slashes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '\\')) << i;
        others |= (uint64_t)aw_vec_mask(aw_vec_less_signed(bytes, aw_vec_splat(' '))) << i;
        letters |= (uint64_t)aw_vec_mask(aw_vec_or(aw_vec_is(bytes, 'n'), aw_vec_is(bytes, 't')))
                   << i;
    }
    uint64_t escapes = aw_escape_starts(slashes);
    uint64_t edge = 1ULL << (left < STRIDE ? left : STRIDE - 1);
    uint64_t common = (quotes | slashes | letters) & ~edge;
    uint64_t stops = (quotes & ~(escapes << 1)) | (escapes & ~(common >> 1)) | edge;
    if (others & (stops - 1) & ~stops)
        wide = aw_utf8_common_bytes(scan->at, STRIDE, edge - 1);
    size_t len = aw_first_bit(stops | (others & ~wide));
    uint64_t passed = (1ULL << len) - 1;

    scan->flags |=
        (escapes & passed ? AW_TOKEN_ESCAPED : 0U) | (wide & passed ? AW_TOKEN_WIDE : 0U);
    scan->at += len;
    return len < STRIDE - 1 || left < STRIDE;
}

AW_INLINE void pass_blocks(aw_string_scan *scan, const char *end)
{
    if (aw_string_can_skim(scan->at, end)) {
        aw_string_scan skimmed = aw_string_skim(scan->at, end);
        scan->at = skimmed.at;
        scan->flags |= skimmed.flags;
        if (end - scan->at > STRIDE)
            return;
    }
    while (!pass_block(scan, end))
        continue;
}

/* Passes plain text, perhaps to beyond `end`. */
AW_INLINE const char *pass_plain(const char *at, const char *end)
{
    for (; at < end; at += 2 * AW_VEC_SIZE) {
        unsigned specials = aw_string_specials(aw_vec_load(at)) |
                            aw_string_specials(aw_vec_load(at + AW_VEC_SIZE)) << AW_VEC_SIZE;
        if (specials)
            return at + aw_first_bit(specials);
    }
    return at;
}

/* Goes on from a byte that is not plain text. */
static AW_NOINLINE aw_string_scan scan_mixed(const char *at, const char *end, unsigned flags)
{
    aw_string_scan scan = {at, flags, AW_STRING_CUT};

    for (;;) {
        if (*scan.at == '\\') {
            if (scan.at + 1 < end && aw_short_escapes[(unsigned char)scan.at[1]]) {
                scan.flags |= AW_TOKEN_ESCAPED;
                scan.at += 2;
            } else if (aw_read_whole_unit(scan.at, end) >= 0) {
                scan.flags |= AW_TOKEN_ESCAPED;
                scan.at = pass_escaped_prose(scan.at + AW_UNIT_ESCAPE, end);
                if (scan.at < end && *scan.at == '"')
                    return (aw_string_scan){scan.at, scan.flags, AW_STRING_CLOSED};
            } else if (!pass_unit_escape(&scan, end)) {
                return scan;
            }
        } else if (*scan.at & 0x80) {
            if (!pass_wide(&scan, at + STRIDE, end))
                return scan;
        } else {
            scan.stop = *scan.at == '"' ? AW_STRING_CLOSED : AW_STRING_CONTROL;
            return scan;
        }

        /* Blocks pay only in a long string. */
        if (*scan.at != '\\' && (flags || scan.at - at >= STRIDE))
            pass_blocks(&scan, end);
        else
            scan.at = pass_plain(scan.at, end);
        if (scan.at >= end)
            return (aw_string_scan){end, scan.flags, AW_STRING_CUT};
    }
}

aw_string_scan aw_string_scan_long(const char *at, const char *end)
{
    aw_string_scan scan = {at, 0, AW_STRING_CUT};

    if (aw_string_can_skim(at, end)) {
        scan = aw_string_skim(at, end);
        if (scan.stop == AW_STRING_CLOSED)
            return scan;
    }
    at = pass_plain(scan.at, end);
    if (at >= end)
        return (aw_string_scan){end, scan.flags, AW_STRING_CUT};
    return *at == '"' ? (aw_string_scan){at, scan.flags, AW_STRING_CLOSED}
                      : scan_mixed(at, end, scan.flags);
}

static bool starts_escape(const char *raw, size_t at)
{
    size_t backslashes = 0;

    while (backslashes <= at && raw[at - backslashes] == '\\')
        backslashes++;
    return backslashes % 2;
}

size_t aw_string_boundary(const char *raw, size_t at)
{
    for (size_t back = 1; back < AW_UNIT_ESCAPE && back <= at; back++) {
        if (starts_escape(raw, at - back)) {
            if (back == 1 || raw[at - back + 1] == 'u')
                at -= back;
            break;
        }
    }
    if (at >= AW_UNIT_ESCAPE && starts_escape(raw, at - AW_UNIT_ESCAPE) &&
        aw_is_high_half(read_unit(raw + at - AW_UNIT_ESCAPE, raw + at)))
        return at - AW_UNIT_ESCAPE;
    return at - aw_utf8_unfinished_tail((aw_str){raw, at});
}
