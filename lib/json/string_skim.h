/* Passes the bulk of a long string with the widest vectors that the processor has. */
#ifndef AW_JSON_STRING_SKIM_H
#define AW_JSON_STRING_SKIM_H

#include "json/string.h"

enum { AW_SKIM_BLOCK = 64 };

#ifdef AW_DISPATCH_AVX2

aw_string_scan aw_string_skim_avx2(const char *at, const char *end);
aw_string_scan aw_string_skim_avx512(const char *at, const char *end);

AW_INLINE bool aw_string_can_skim(const char *at, const char *end)
{
    return end - at >= AW_SKIM_BLOCK && aw_has_avx2();
}

/* Passes plain text, the common escapes, \u among them, and the common wide characters from `at`,
 * which is between two characters. It stops at anything else, or within a block of `end`. */
AW_INLINE aw_string_scan aw_string_skim(const char *at, const char *end)
{
    /* The processors that have AVX-512 without VBMI2 slow down when it is used. */
    return __builtin_cpu_supports("avx512vbmi2") ? aw_string_skim_avx512(at, end)
                                                 : aw_string_skim_avx2(at, end);
}

#else

#define aw_string_can_skim(at, end) false
#define aw_string_skim(at, end) ((aw_string_scan){at, 0, AW_STRING_CUT})

#endif

#endif
