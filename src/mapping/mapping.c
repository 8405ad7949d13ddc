/* A mapping's own life, and its table of pages. */
#include "mapping/mapping.h"

static size_t page_table_capacity(size_t rows)
{
    return 2 * rows + 8;
}

ag_status ag_mapping_init(ag_mapping *mapping, ag_heap *heap, const ag_logger *logger)
{
    ag_rcu_prepare();
    *mapping = (ag_mapping){.heap = heap,
                            .logger = logger,
                            .nodes[AG_LEAVES].block_size = sizeof(ag_leaf),
                            .nodes[AG_BRANCHES].block_size = sizeof(ag_branch),
                            .snapshots.block_size = ag_snapshot_bytes(1)};
    ag_list_init(&mapping->kept);
    ag_list_init(&mapping->waiting);
    ag_mapping_restart_collection(mapping);
    ag_snapshot *first = ag_alloc_lines(heap, ag_snapshot_bytes(1));
    mapping->pages = first ? ag_page_table_copy(heap, NULL, page_table_capacity(1)) : NULL;
    if (!mapping->pages) {
        ag_free(heap, first, ag_snapshot_bytes(1));
        return AG_OUT_OF_MEMORY;
    }
    ag_handles_init(&mapping->handles, heap);
    ag_mapping_start_snapshot(mapping, first, 0, 0);
    atomic_init(&mapping->current, first);
    return AG_OK;
}

static void free_nodes(ag_heap *heap, ag_node *node, size_t size)
{
    while (node) {
        ag_node *next = node->next_dead;
        ag_free(heap, node, size);
        node = next;
    }
}

static void free_branch(ag_heap *heap, const ag_branch *branch)
{
    for (size_t at = 0; at < AG_BRANCH_LEAVES; at++)
        if (branch->leaves[at]->node.born)
            ag_free(heap, (void *)branch->leaves[at], sizeof(ag_leaf));
    if (branch->node.born)
        ag_free(heap, (void *)branch, sizeof(ag_branch));
}

static void free_snapshot(ag_heap *heap, ag_snapshot *snapshot)
{
    free_nodes(heap, snapshot->dead_nodes[AG_LEAVES], sizeof(ag_leaf));
    free_nodes(heap, snapshot->dead_nodes[AG_BRANCHES], sizeof(ag_branch));
    ag_page_table_drop(heap, snapshot->page_table);
    ag_free(heap, snapshot, snapshot->size);
}

void ag_mapping_release(ag_mapping *mapping)
{
    ag_heap *heap = mapping->heap;
    ag_list_append_all(&mapping->kept, &mapping->waiting);
    AG_EACH_LINK(link, &mapping->kept)
        free_snapshot(heap, AG_CONTAINER(link, ag_snapshot, by_age));
    ag_snapshot *newest = ag_mapping_newest(mapping);
    for (uint32_t root = 0; root < ag_root_count(newest); root++)
        free_branch(heap, newest->roots[root]);
    free_snapshot(heap, newest);
    for (size_t at = 0; at < AG_QUARANTINED_SNAPSHOTS; at++)
        if (mapping->quarantine[at])
            ag_free(heap, mapping->quarantine[at], mapping->quarantine[at]->size);
    ag_page_table_drop(heap, mapping->pages);
    ag_pool_release(&mapping->nodes[AG_LEAVES], heap);
    ag_pool_release(&mapping->nodes[AG_BRANCHES], heap);
    ag_pool_release(&mapping->snapshots, heap);
    ag_handles_release(&mapping->handles);
}

static void use_page_table(ag_mapping *mapping, ag_page_table *table)
{
    ag_page_table_drop(mapping->heap, mapping->pages);
    mapping->pages = table;
}

ag_status ag_mapping_describe_page(ag_mapping *mapping, uint32_t row, ag_page page)
{
    if (row >= mapping->pages->capacity) {
        ag_page_table *larger =
            ag_page_table_copy(mapping->heap, mapping->pages, page_table_capacity(row + 1));
        if (!larger)
            return AG_OUT_OF_MEMORY;
        use_page_table(mapping, larger);
    }
    ag_page_table_write(mapping->pages, row, page, 0);
    return AG_OK;
}

ag_status ag_mapping_replace_page(ag_mapping *mapping, uint32_t row, ag_page page)
{
    const ag_commit_need need = {0};
    ag_page_table *table =
        ag_page_table_copy(mapping->heap, mapping->pages, mapping->pages->capacity);
    if (!table)
        return AG_OUT_OF_MEMORY;
    if (ag_mapping_reserve(mapping, &need) != AG_OK) {
        ag_page_table_drop(mapping->heap, table);
        return AG_OUT_OF_MEMORY;
    }
    use_page_table(mapping, table);
    ag_snapshot_draft next = ag_mapping_draft(mapping, &need);
    ag_page_table_write(table, row, page, next.epoch);
    ag_mapping_publish(mapping, &next);
    ag_mapping_unreserve(mapping, &need);
    return AG_OK;
}
