#include "support/test.h"

#include "base/map.h"

#include <stdio.h>

START_TEST(behaves_as_an_array_does)
{
    enum { KEYS = 300 };
    uint64_t model[KEYS] = {0};
    uint64_t seed = 1;
    aw_map map = {0};
    aw_heap heap;

    aw_heap_init(&heap, NULL);
    for (uint64_t round = 1; round < 50000; round++) {
        uint32_t n = draw(&seed, KEYS);
        char text[96];
        aw_str key = {text, (size_t)snprintf(text, sizeof text, "%*u", (int)(n % 80), n)};
        aw_map_value *found = aw_map_find(&heap, &map, key);

        if ((found ? found->number : 0) != model[n])
            ck_abort_msg("key %u is wrong in round %d", n, (int)round);
        model[n] = draw(&seed, 2) ? round : 0;
        if (model[n])
            aw_map_put(&heap, &map, key)->number = round;
        else
            aw_map_remove(&heap, &map, key);
    }
    aw_map_free(&heap, &map);
    ck_assert_uint_eq(heap.used, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, behaves_as_an_array_does);
}
