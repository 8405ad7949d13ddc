#include "outbox/taken.h"

/* A cell's word is 0, or its batch's number above these two bits. */
enum { IN_USE = 1, ORDERED = 2, NUMBER_SHIFT = 2, LEAST_CAPACITY = 16 };

#define LAST_NUMBER ((UINT64_C(1) << 48) - 1)

typedef struct cell {
    _Atomic(uint64_t) word;
    _Atomic(ag_op_batch *) batch;
} cell;

typedef struct ag_taken_table {
    struct ag_taken_table *older;
    size_t capacity; /* a power of two */
    cell cells[];
} ag_taken_table;

static size_t table_bytes(size_t capacity)
{
    return sizeof(ag_taken_table) + capacity * sizeof(cell);
}

bool ag_taken_reserve(ag_taken *taken, ag_heap *heap, size_t count)
{
    ag_taken_table *older = atomic_load(&taken->newest);
    size_t capacity = older ? older->capacity : LEAST_CAPACITY;
    while (capacity < 2 * count)
        capacity *= 2;
    if (older && capacity == older->capacity)
        return true;
    ag_taken_table *table = ag_alloc_zeroed(heap, table_bytes(capacity));
    if (!table)
        return false;
    table->older = older;
    table->capacity = capacity;
    atomic_store(&taken->newest, table);
    return true;
}

void ag_taken_release(ag_taken *taken, ag_heap *heap)
{
    for (ag_taken_table *table = atomic_load(&taken->newest), *older; table; table = older) {
        older = table->older;
        ag_free(heap, table, table_bytes(table->capacity));
    }
}

static cell *cell_for(ag_taken_table *table, uint64_t number)
{
    return &table->cells[number & (table->capacity - 1)];
}

uint64_t ag_taken_add(ag_taken *taken, ag_op_batch *batch)
{
    ag_taken_table *table = atomic_load(&taken->newest);
    cell *own;
    do {
        taken->last_number = (taken->last_number + 1) & LAST_NUMBER;
        own = cell_for(table, taken->last_number);
    } while (atomic_load(&own->word));
    atomic_store_explicit(&own->batch, batch, memory_order_relaxed);
    /* [taken] Release; pairs with the load in ag_taken_report(), which then reads the batch. */
    atomic_store_explicit(&own->word,
                          taken->last_number << NUMBER_SHIFT | IN_USE |
                              (batch->was_ordered ? ORDERED : 0),
                          memory_order_release);
    return taken->tag_bits | taken->last_number;
}

ag_op_batch *ag_taken_report(ag_taken *taken, uint64_t id, ag_report report, bool *was_ordered)
{
    uint64_t number = id ^ taken->tag_bits;
    for (ag_taken_table *table = atomic_load(&taken->newest); table; table = table->older) {
        cell *own = cell_for(table, number);
        /* [taken] At least acquire; pairs with ag_taken_add(). */
        for (uint64_t word = atomic_load(&own->word); word && word >> NUMBER_SHIFT == number;) {
            /* Before the swap, after which the cell may be another batch's. */
            ag_op_batch *batch = atomic_load_explicit(&own->batch, memory_order_relaxed);
            *was_ordered = word & ORDERED;
            if (atomic_compare_exchange_weak(&own->word, &word,
                                             report == AG_REPORT_ORDERED ? word | ORDERED : 0))
                return batch;
        }
    }
    return NULL;
}
