#include "cache/retired.h"

#include "base/assert.h"

void ag_retired_add(ag_retired *retired, ag_grace *grace, ag_block_header *block)
{
    block->next = NULL;
    block->stamp = ag_grace_stamp(grace);
    *(retired->oldest ? &retired->newest->next : &retired->oldest) = block;
    retired->newest = block;
    retired->bytes += block->bytes;
}

void ag_retired_free(ag_retired *retired, ag_heap *heap, uint64_t passed, size_t most)
{
    for (; most && retired->oldest && retired->oldest->stamp <= passed; most--) {
        ag_block_header *block = retired->oldest;
        retired->oldest = block->next;
        retired->bytes -= block->bytes;
        ag_free(heap, block, block->bytes);
    }
}

const char *ag_retired_validate(const ag_retired *retired)
{
    size_t bytes = 0;
    for (const ag_block_header *block = retired->oldest; block; block = block->next) {
        AG_VERIFY(block->next ? block->stamp < block->next->stamp : block == retired->newest);
        bytes += block->bytes;
    }
    AG_VERIFY(bytes == retired->bytes);
    return NULL;
}
