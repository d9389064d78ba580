/* Seeded random numbers (SplitMix64), the same on every machine. The state starts as the seed. */
#ifndef AW_BASE_RANDOM_H
#define AW_BASE_RANDOM_H

#include <stdint.h>

static inline uint64_t aw_random_next(uint64_t *state)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;

    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

#endif
