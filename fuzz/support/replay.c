/* Runs a target on its seeds, with any compiler and no fuzzing engine. */
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

static glob_t seeds;

START_TEST(seed_keeps_the_properties)
{
    ck_assert_uint_gt(seeds.gl_pathc, 0);
    aw_buf seed = read_file(seeds.gl_pathv[_i]);

    fprintf(stderr, "%s\n", seeds.gl_pathv[_i]);
    LLVMFuzzerTestOneInput((const uint8_t *)seed.data, seed.len);
    aw_buf_free(test_heap(), &seed);
}
END_TEST

void add_tests(TCase *tests)
{
    bool found = glob(source_path(SEEDS "/*"), 0, NULL, &seeds) == 0;

    tcase_add_loop_test(tests, seed_keeps_the_properties, 0, found ? (int)seeds.gl_pathc : 1);
}
