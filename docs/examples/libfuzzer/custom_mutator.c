/* Teaches libFuzzer the shape of agent streams. Link it with a target that consumes one:
 *
 *     clang -fsanitize=fuzzer,address target.c custom_mutator.c \
 *         $(pkg-config --cflags --libs agentwire)
 */
#include <agentwire/mutate.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    aw_mutation_plan plan = {.seed = seed};

    /* libFuzzer's own changes to the bytes still find what no change to whole events can. */
    size_t len = seed % 4 ? 0 : aw_mutate_in_place(data, size, max_size, &plan);
    return len ? len : LLVMFuzzerMutate(data, size, max_size);
}
