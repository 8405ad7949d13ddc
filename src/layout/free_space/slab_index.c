#include "layout/free_space/slab_index.h"

bool ag_slab_index_reserve(ag_slab_index *index, ag_heap *heap)
{
    while (index->first_with_room < index->entry_count &&
           index->entries[index->first_with_room].used == UINT64_MAX)
        index->first_with_room++;
    if (!AG_GROW(heap, index->entries, index->entry_capacity, index->first_with_room + 1))
        return false;
    ag_node_entry *entry = &index->entries[index->first_with_room];
    if (entry->node)
        return true;
    entry->node = ag_alloc(heap, sizeof *entry->node);
    if (!entry->node)
        return false;
    entry->bounds = AG_NOWHERE;
    for (size_t slot = 0; slot < AG_NODE_SLABS; slot++)
        entry->node->bounds[slot] = AG_NOWHERE;
    index->entry_count = AG_MAX(index->entry_count, index->first_with_room + 1);
    return true;
}

void ag_slab_index_insert(ag_slab_index *index, ag_slab *slab, ag_inset bounds)
{
    ag_node_entry *entry = &index->entries[index->first_with_room];
    uint32_t slot = ag_lowest_bit(~entry->used);
    entry->used |= UINT64_C(1) << slot;
    entry->node->slabs[slot] = slab;
    slab->position = (uint32_t)index->first_with_room * AG_NODE_SLABS + slot;
    ag_slab_set_bounds(index, slab, bounds);
    index->count++;
}

void ag_slab_index_remove(ag_slab_index *index, ag_heap *heap, const ag_slab *slab)
{
    size_t at = slab->position / AG_NODE_SLABS, slot = slab->position % AG_NODE_SLABS;
    ag_node_entry *entry = &index->entries[at];
    entry->used ^= UINT64_C(1) << slot;
    entry->node->bounds[slot] = AG_NOWHERE;
    entry->bounds = ag_scan_bounds(entry->node->bounds, AG_NODE_SLABS);
    index->first_with_room = AG_MIN(index->first_with_room, at);
    index->count--;
    if (entry->used || !at)
        return;
    ag_free(heap, entry->node, sizeof *entry->node);
    entry->node = NULL;
}

void ag_slab_index_release(ag_slab_index *index, ag_heap *heap)
{
    for (size_t at = 0; at < index->entry_count; at++)
        ag_free(heap, index->entries[at].node, sizeof *index->entries[at].node);
    ag_free(heap, index->entries, index->entry_capacity * sizeof *index->entries);
}
