#include "base/heap.h"

#include "base/hash.h"
#include "base/random.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

/* Precedes each block, so that freeing can count it. */
typedef struct {
    alignas(max_align_t) size_t size;
} header;

/* What a block costs beyond its size: the header, and as much again inside malloc(). */
enum { OVERHEAD = 2 * sizeof(header) };

static void *libc_reallocate(void *context, void *block, size_t size)
{
    (void)context;
    return block ? realloc(block, size) : malloc(size);
}

static void libc_release(void *context, void *block)
{
    (void)context;
    free(block);
}

const aw_allocator aw_libc_allocator = {libc_reallocate, libc_release, NULL};

/* The system is asked once a thread, since that takes as long as reading a short stream. The clock
 * tells one heap from another, also after a fork. */
static uint64_t new_seed(void)
{
    static _Thread_local uint64_t secret[2];
    struct timespec now = {0};

    if (!secret[1] && getentropy(secret, sizeof secret) != 0)
        secret[0] = secret[1] = (uintptr_t)secret * 0x9E3779B97F4A7C15U;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return aw_hash_fold(aw_random_next(&secret[0]), secret[1] + (uint64_t)now.tv_nsec);
}

void aw_heap_init(aw_heap *heap, const aw_allocator *allocator)
{
    *heap = (aw_heap){
        .allocator = allocator ? *allocator : aw_libc_allocator,
        .limit = AW_NO_HEAP_LIMIT,
        .seed = new_seed(),
    };
}

void *aw_heap_new_owner(const aw_allocator *allocator, size_t size)
{
    aw_heap heap;

    aw_heap_init(&heap, allocator);
    aw_heap *owner = aw_alloc(&heap, size);
    if (owner)
        *owner = heap;
    return owner;
}

void aw_heap_free_owner(aw_heap *owner)
{
    aw_free(owner, owner);
}

static void *fail(aw_heap *heap, aw_status failure)
{
    if (!heap->failure)
        heap->failure = failure;
    return NULL;
}

void aw_heap_charge(aw_heap *heap, ptrdiff_t bytes)
{
    heap->charged += (size_t)bytes;
    /* The rest is room for a reader's last events: one for each call that it holds. */
    if (bytes > 0 && heap->used + heap->charged > heap->limit - heap->limit / 12)
        fail(heap, AW_ERR_LIMIT);
}

void aw_heap_set_payer(aw_heap *heap, aw_heap *payer)
{
    if (heap->payer)
        aw_heap_charge(heap->payer, -(ptrdiff_t)heap->used);
    heap->payer = payer;
    if (payer)
        aw_heap_charge(payer, (ptrdiff_t)heap->used);
}

static void tally(aw_heap *heap, ptrdiff_t bytes)
{
    heap->used += (size_t)bytes;
    if (heap->payer)
        aw_heap_charge(heap->payer, bytes);
}

void *aw_realloc(aw_heap *heap, void *block, size_t size)
{
    header *old = block ? (header *)block - 1 : NULL;
    size_t old_cost = old ? old->size + OVERHEAD : 0;

    if (heap->failure)
        return NULL;
    if (size > heap->limit ||
        heap->used + heap->charged - old_cost + OVERHEAD > heap->limit - size) {
        if (heap->payer && heap->payer->limit < AW_NO_HEAP_LIMIT)
            fail(heap->payer, AW_ERR_LIMIT);
        return fail(heap, AW_ERR_LIMIT);
    }
    header *moved = heap->allocator.reallocate(heap->allocator.context, old, sizeof *old + size);
    if (!moved)
        return fail(heap, AW_ERR_NOMEM);
    moved->size = size;
    tally(heap, (ptrdiff_t)(size + OVERHEAD) - (ptrdiff_t)old_cost);
    return moved + 1;
}

void *aw_alloc(aw_heap *heap, size_t size)
{
    void *block = aw_realloc(heap, NULL, size);

    return block ? memset(block, 0, size) : NULL;
}

void aw_free(aw_heap *heap, void *block)
{
    if (!block)
        return;
    header *start = (header *)block - 1;
    tally(heap, -(ptrdiff_t)(start->size + OVERHEAD));
    heap->allocator.release(heap->allocator.context, start);
}

bool aw_grow_array(aw_heap *heap, void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t count = *capacity ? *capacity + *capacity / 2 + 4 : 4;
    size_t size;
    void *block;

    if (count < needed)
        count = needed;
    if (__builtin_mul_overflow(count, item_size, &size))
        size = SIZE_MAX;
    memcpy(&block, items, sizeof block);
    block = aw_realloc(heap, block, size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}
