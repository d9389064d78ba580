#include "base/compress.h"

/* A byte that is kept moves down by one for each that is dropped before it. */
#define PLACE(mask, byte) \
    ((mask) >> (byte)&1 ? 0 : byte##ULL << 8 * ((byte)-__builtin_popcount((mask) % (1 << (byte)))))
#define ROW(mask)                                                                         \
    (PLACE(mask, 1) | PLACE(mask, 2) | PLACE(mask, 3) | PLACE(mask, 4) | PLACE(mask, 5) | \
     PLACE(mask, 6) | PLACE(mask, 7))
#define ROWS_4(first) ROW(first), ROW((first) + 1), ROW((first) + 2), ROW((first) + 3)
#define ROWS_16(first) ROWS_4(first), ROWS_4((first) + 4), ROWS_4((first) + 8), ROWS_4((first) + 12)
#define ROWS_64(first) \
    ROWS_16(first), ROWS_16((first) + 16), ROWS_16((first) + 32), ROWS_16((first) + 48)

const uint64_t aw_kept_places[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
