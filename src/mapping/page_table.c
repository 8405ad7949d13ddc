#include "mapping/page_table.h"

#include "base/assert.h"

#include <string.h>

static size_t table_bytes(size_t capacity)
{
    return sizeof(ag_page_table) + capacity * (sizeof(ag_page_row) + sizeof(uint64_t));
}

ag_page_table *ag_page_table_copy(ag_heap *heap, const ag_page_table *original, size_t capacity)
{
    ag_page_table *table = ag_alloc_lines(heap, table_bytes(capacity));
    if (!table)
        return NULL;
    memset(table, 0, table_bytes(capacity));
    table->replaced_in = (void *)&table->rows[capacity];
    table->capacity = capacity;
    table->users = 1;
    table->rows[0] = (ag_page_row){.size = {1, 1, 1, 1}};
    if (original) {
        AG_ASSERT(original->capacity <= capacity);
        table->last_replacement = original->last_replacement;
        memcpy(table->rows, original->rows, original->capacity * sizeof *table->rows);
        memcpy(table->replaced_in, original->replaced_in, original->capacity * sizeof(uint64_t));
    }
    return table;
}

void ag_page_table_drop(ag_heap *heap, ag_page_table *table)
{
    if (!--table->users)
        ag_free(heap, table, table_bytes(table->capacity));
}

void ag_page_table_write(ag_page_table *table, uint32_t row, ag_page page, uint64_t replaced_in)
{
    AG_ASSERT(row && row < table->capacity);
    float width = (float)page.width, height = (float)page.height;
    table->rows[row] = (ag_page_row){
        .size = {width, height, width, height}, .id = page.id, .index = (uint16_t)page.index};
    table->replaced_in[row] = replaced_in;
    if (replaced_in)
        table->last_replacement = replaced_in;
}
