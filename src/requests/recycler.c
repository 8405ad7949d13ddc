#include "requests/recycler.h"

#include "base/geometry.h"
#include "platform/compiler.h"
#include "platform/sanitizer.h"

enum {
    CLASS_BITS = 2, /* four classes to each doubling, so a fifth of a block is wasted at most */
    LEAST_SHIFT = 7,
    LARGEST = 4 << 20,
    ALWAYS_KEPT = 16 << 10,
    MOST_KEPT = 32 << 20,
    FRAMES_KEPT = 4,
    PERIOD = 64, /* ticks */
    FREED_A_TICK = 128,
};

/* Rounds the size up to the largest of its class. */
static uint32_t class_of(size_t *size)
{
    size_t last = AG_MAX(*size - 1, (size_t)1 << LEAST_SHIFT);
    uint32_t shift = ag_highest_bit(last) - CLASS_BITS, top = (uint32_t)(last >> shift);
    *size = (size_t)(top + 1) << shift;
    return ((shift + CLASS_BITS - LEAST_SHIFT) << CLASS_BITS) + top % (1U << CLASS_BITS);
}

static size_t limit_of(const ag_recycler *recycler)
{
    return AG_MIN(ALWAYS_KEPT + FRAMES_KEPT * recycler->bytes_a_frame, MOST_KEPT);
}

static void push(ag_spare_block **list, ag_spare_block *block)
{
    block->next = *list;
    *list = block;
}

static ag_spare_block *pop(ag_recycler *recycler, uint32_t size_class)
{
    ag_spare_block *block = recycler->spares[size_class];
    recycler->spares[size_class] = block->next;
    recycler->stocked ^= (uint64_t)!block->next << size_class;
    recycler->bytes -= block->size;
    return block;
}

void *ag_recycler_take(ag_recycler *recycler, size_t *size)
{
    /* A sanitizer cannot see a use after free through a private list. */
    if (*size > LARGEST || AG_SANITIZED)
        return NULL;
    uint32_t size_class = class_of(size);
    recycler->asked |= UINT64_C(1) << size_class;
    recycler->bytes_asked = AG_MIN(recycler->bytes_asked + *size, MOST_KEPT);
    return recycler->spares[size_class] ? pop(recycler, size_class) : NULL;
}

void ag_recycler_give(ag_recycler *recycler, void *memory, size_t size, ag_spare_block **surplus)
{
    ag_spare_block *block = memory;
    block->size = size;
    if (size > LARGEST || AG_SANITIZED || recycler->bytes + size > limit_of(recycler)) {
        push(surplus, block);
        return;
    }
    uint32_t size_class = class_of(&size);
    push(&recycler->spares[size_class], block);
    recycler->stocked |= UINT64_C(1) << size_class;
    recycler->bytes += size;
}

void ag_recycler_tick(ag_recycler *recycler, ag_spare_block **surplus)
{
    size_t faded = recycler->bytes_a_frame - (recycler->bytes_a_frame + 31) / 32;
    recycler->bytes_a_frame = AG_MAX(faded, recycler->bytes_asked);
    recycler->bytes_asked = 0;
    if (++recycler->ticks % PERIOD == 0) {
        recycler->unwanted = ~recycler->asked;
        recycler->asked = 0;
    }
    for (int freed = 0; freed < FREED_A_TICK; freed++) {
        uint64_t classes = recycler->stocked & recycler->unwanted & ~recycler->asked;
        if (!classes && recycler->bytes > limit_of(recycler))
            classes = recycler->stocked;
        if (!classes)
            return;
        push(surplus, pop(recycler, ag_highest_bit(classes)));
    }
}

bool ag_recycler_empty(ag_recycler *recycler, ag_spare_block **surplus)
{
    recycler->bytes_a_frame = recycler->bytes_asked = 0;
    for (int freed = 0; freed < FREED_A_TICK && recycler->stocked; freed++)
        push(surplus, pop(recycler, ag_highest_bit(recycler->stocked)));
    return recycler->bytes > ALWAYS_KEPT;
}

void ag_recycler_release(ag_recycler *recycler, ag_heap *heap)
{
    for (size_t size_class = 0; size_class < AG_SIZE_CLASSES; size_class++)
        ag_free_spare_blocks(heap, recycler->spares[size_class]);
}

void ag_free_spare_blocks(ag_heap *heap, ag_spare_block *list)
{
    for (ag_spare_block *next; list; list = next) {
        next = list->next;
        ag_free(heap, list, list->size);
    }
}
