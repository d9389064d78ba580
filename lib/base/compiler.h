/* Hints for GCC and Clang, and what C itself lacks. */
#ifndef AW_BASE_COMPILER_H
#define AW_BASE_COMPILER_H

#include <stdint.h>

#define AW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define AW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define AW_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define AW_HIDE_FROM_OPTIMIZER(variable) __asm__ volatile("" : "+r"(variable))
#define AW_INLINE static inline __attribute__((always_inline))
#define AW_NOINLINE __attribute__((noinline))
#define AW_PRINTF(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

#define AW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t aw_least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#endif
