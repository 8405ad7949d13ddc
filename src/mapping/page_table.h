/* The pages that the records of a snapshot name. Snapshots share a table for as long as they can:
 * a row that none of them shows is written in place, and any other change makes a copy. */
#ifndef AG_MAPPING_PAGE_TABLE_H
#define AG_MAPPING_PAGE_TABLE_H

#include "mapping/tree.h"

struct ag_page_table {
    uint64_t last_replacement; /* the latest of `replaced_in` */
    uint64_t *replaced_in;     /* for each row, the epoch that put another page in it, or 0 */
    size_t capacity;
    /* A line of its own, so that writing here does not disturb readers. */
    alignas(AG_CACHE_LINE) size_t users; /* the owner's count of snapshots, and the mapping */
    alignas(AG_CACHE_LINE) ag_page_row rows[];
};

/* A table with one user, and the rows of `original`, which may be NULL. NULL on failure. */
ag_page_table *ag_page_table_copy(ag_heap *heap, const ag_page_table *original, size_t capacity);
/* Frees it with its last user. */
void ag_page_table_drop(ag_heap *heap, ag_page_table *table);
void ag_page_table_write(ag_page_table *table, uint32_t row, ag_page page, uint64_t replaced_in);

static inline ag_page ag_page_table_read(const ag_page_table *table, uint32_t row)
{
    const ag_page_row *at = &table->rows[row];
    return (ag_page){at->id, at->index, (uint32_t)at->size[0], (uint32_t)at->size[1]};
}

#endif
