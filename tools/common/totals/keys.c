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

static uint64_t word_at(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t key_with_text(uint64_t key, aw_str text)
{
    const size_t word = sizeof key;
    uint64_t last = 0;

    for (size_t at = 0; at + word < text.len; at += word)
        key = mix(key, word_at(text.data + at));
    if (text.len >= word) /* It may overlap the one before. */
        last = word_at(text.data + text.len - word);
    else
        for (size_t at = 0; at < text.len; at++)
            last = last << 8 | (unsigned char)text.data[at];
    return mix(mix(key, last), text.len);
}

/* Random text keeps changing between digits and the two cases. A UUID may do so seldom, but has
 * more hexadecimal digits than words do. The loops have a fixed length and no branch, so that they
 * compile to a few vector instructions. */
bool looks_unique(aw_str id)
{
    enum { JUDGED = 48, LEAST_VARIED = 8, MANY_CHANGES = 6, FEW_CHANGES = 2, MANY_HEX_DIGITS = 24 };
    uint8_t bytes[JUDGED + 2] = {0}, kinds[JUDGED + 1] = {0};
    uint8_t changes = 0, hex_digits = 0, varied = 0;

    if (!id.len)
        return false;
    memcpy(bytes, id.data, id.len < JUDGED ? id.len : JUDGED);
    for (size_t i = 0; i < JUDGED; i++) {
        uint8_t is_digit = (uint8_t)(bytes[i] - '0') < 10;
        uint8_t is_lower = (uint8_t)(bytes[i] - 'a') < 26,
                is_upper = (uint8_t)(bytes[i] - 'A') < 26;

        kinds[i] = (uint8_t)(is_digit + 2 * is_lower + 4 * is_upper);
        hex_digits += (uint8_t)(is_digit | ((uint8_t)((bytes[i] | 0x20) - 'a') < 6));
    }
    for (size_t i = 0; i < JUDGED; i++) {
        changes += (uint8_t)((kinds[i] != 0) & (kinds[i + 1] != 0) & (kinds[i] != kinds[i + 1]));
        varied +=
            (uint8_t)((kinds[i] != 0) & (bytes[i] != bytes[i + 1]) & (bytes[i] != bytes[i + 2]));
    }
    return varied >= LEAST_VARIED &&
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
    table->slot_count = table->slot_count ? 2 * table->slot_count : 512;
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
