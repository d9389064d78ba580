#include "keys.h"

#include "base/buffer.h"
#include "base/message.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static uint64_t seeds[2] = {UINT64_C(0x9E3779B97F4A7C15), UINT64_C(0xC2B2AE3D27D4EB4F)};

void seed_keys(void)
{
    if (getrandom(seeds, sizeof seeds, GRND_NONBLOCK) != sizeof seeds)
        seeds[0] ^= now_us();
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)(a ^ seeds[0]) * (b ^ seeds[1]);

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t key_with(uint64_t key, uint64_t number)
{
    return mix(key, number);
}

uint64_t key_with_text(uint64_t key, aw_str text)
{
    uint64_t words[2];
    size_t at = 0;

    for (; text.len - at >= sizeof words; at += sizeof words) {
        memcpy(words, text.data + at, sizeof words);
        key = mix(key ^ words[0], words[1]);
    }
    words[0] = words[1] = 0;
    if (at < text.len)
        memcpy(words, text.data + at, text.len - at);
    return mix(mix(key ^ words[0], words[1]), text.len);
}

/* Random text keeps changing between digits and the two cases. A UUID may do so seldom, but has
 * more hexadecimal digits than words do. No branch is taken on a letter, as none could be foreseen.
 */
bool looks_unique(aw_str id)
{
    enum { LEAST_DISTINCT = 8, MANY_CHANGES = 6, FEW_CHANGES = 2, MANY_HEX_DIGITS = 24 };
    uint64_t seen = 0;
    unsigned changes = 0, hex_digits = 0, kind_before = 0;

    for (size_t i = 0; i < id.len; i++) {
        unsigned byte = (unsigned char)id.data[i], place = (byte | 0x20) - 'a';
        unsigned is_digit = byte - '0' < 10;
        unsigned kind = is_digit | (unsigned)(place < 26) << (1 + (byte >> 5 & 1));

        changes += (kind != 0) & (kind_before != 0) & (kind != kind_before);
        hex_digits += is_digit | (place < 6);
        seen |= (uint64_t)(kind != 0) << (byte & 63);
        kind_before = kind;
    }
    return __builtin_popcountll(seen) >= LEAST_DISTINCT &&
           changes >= (hex_digits >= MANY_HEX_DIGITS ? FEW_CHANGES : MANY_CHANGES);
}

static uint32_t *slot_for(const key_table *table, uint64_t key)
{
    size_t mask = table->slot_count - 1, at = key & mask;

    while (table->slots[at] && table->keys[table->slots[at] - 1] != key)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static void grow(key_table *table)
{
    if (table->count >= UINT32_MAX / 4)
        die("there is too much to count");
    free(table->slots);
    table->slot_count = table->slot_count ? 2 * table->slot_count : 64;
    table->slots = need(calloc(table->slot_count, sizeof *table->slots));
    for (size_t i = 0; i < table->count; i++)
        *slot_for(table, table->keys[i]) = (uint32_t)i + 1;
}

size_t number_key(key_table *table, uint64_t key)
{
    if (2 * table->count >= table->slot_count)
        grow(table);
    uint32_t *slot = slot_for(table, key);
    if (!*slot) {
        table->keys = with_room(table->keys, &table->capacity, table->count + 1, sizeof key);
        table->keys[table->count++] = key;
        *slot = (uint32_t)table->count;
    }
    return *slot - 1;
}

void free_key_table(key_table *table)
{
    free(table->keys);
    free(table->slots);
}
