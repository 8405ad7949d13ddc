/* Making the next snapshot by copying paths. */
#include "base/assert.h"
#include "mapping/mapping.h"

#include <string.h>

void ag_mapping_start_snapshot(ag_mapping *mapping, ag_snapshot *snapshot, uint64_t epoch,
                               uint32_t slot_count)
{
    *snapshot = (ag_snapshot){.epoch = epoch,
                              .tag_bits = mapping->handles.tag_bits,
                              .pages = mapping->pages->rows,
                              .page_table = mapping->pages,
                              .mapping = mapping,
                              .slot_count = slot_count,
                              .size = (uint32_t)mapping->snapshots.block_size};
    mapping->pages->users++;
}

ag_snapshot_draft ag_mapping_draft(ag_mapping *mapping, const ag_commit_need *need)
{
    const ag_snapshot *newest = ag_mapping_newest(mapping);
    ag_snapshot *next = ag_pool_take(&mapping->snapshots);
    ag_mapping_start_snapshot(mapping, next, newest->epoch + 1,
                              AG_MAX(newest->slot_count, need->slot_count));
    next->leaf_count = newest->leaf_count;
    uint32_t shared = ag_root_count(newest);
    memcpy(next->roots, newest->roots, shared * sizeof(ag_branch *));
    for (uint32_t root = shared; root < ag_root_count(next); root++)
        next->roots[root] = &ag_empty_branch;
    return (ag_snapshot_draft){.snapshot = next, .epoch = next->epoch};
}

static void push_node(ag_node **list, ag_node *node)
{
    node->next_dead = *list;
    *list = node;
}

static void *copy_node(ag_mapping *mapping, ag_snapshot_draft *draft, const ag_node *node,
                       ag_level level)
{
    ag_pool *pool = &mapping->nodes[level];
    ag_node *copy = memcpy(ag_pool_take(pool), node, pool->block_size);
    copy->born = draft->epoch;
    push_node(&draft->copied[level].copies, copy);
    if (node->born) {
        push_node(&draft->copied[level].originals, (ag_node *)node);
        draft->replaced_bytes += pool->block_size;
    }
    return copy;
}

/* The draft's own copy of a branch, made if it still shares the published one. */
static ag_branch *own_branch(ag_mapping *mapping, ag_snapshot_draft *draft, uint32_t root)
{
    const ag_branch **branch = &draft->snapshot->roots[root];
    if ((*branch)->node.born != draft->epoch)
        *branch = copy_node(mapping, draft, &(*branch)->node, AG_BRANCHES);
    return (ag_branch *)*branch;
}

static ag_leaf *copy_leaf(ag_mapping *mapping, ag_snapshot_draft *draft, const ag_branch *branch,
                          const ag_leaf *original)
{
    ag_leaf *leaf = copy_node(mapping, draft, &original->node, AG_LEAVES);
    draft->snapshot->leaf_count += !original->node.born;
    for (uint32_t slot = 0; original == &ag_pruned_leaf && slot < AG_LEAF_SLOTS; slot++)
        leaf->changed[slot] = (uint32_t)branch->pruned_changed;
    for (uint32_t slot = 0; draft->epoch > UINT32_MAX && slot < AG_LEAF_SLOTS; slot++)
        leaf->ancient |= (uint32_t)(draft->epoch - ag_slot_changed(original, slot) > UINT32_MAX)
                         << slot;
    return leaf;
}

ag_record *ag_mapping_edit(ag_mapping *mapping, ag_snapshot_draft *draft, uint32_t slot,
                           bool in_use)
{
    AG_ASSERT(slot < draft->snapshot->slot_count);
    ag_branch *branch = own_branch(mapping, draft, slot >> AG_BRANCH_SHIFT);
    const ag_leaf **link = &branch->leaves[(slot >> AG_LEAF_SHIFT) % AG_BRANCH_LEAVES];
    if ((*link)->node.born != draft->epoch)
        *link = copy_leaf(mapping, draft, branch, *link);
    ag_leaf *leaf = (ag_leaf *)*link;
    uint32_t at = slot % AG_LEAF_SLOTS, bit = UINT32_C(1) << at;
    leaf->changed[at] = (uint32_t)draft->epoch;
    leaf->ancient &= ~bit;
    leaf->in_use = in_use ? leaf->in_use | bit : leaf->in_use & ~bit;
    return &leaf->records[at];
}

void ag_mapping_prune_leaf(ag_mapping *mapping, ag_snapshot_draft *draft, uint32_t slot)
{
    ag_branch *branch = own_branch(mapping, draft, slot >> AG_BRANCH_SHIFT);
    const ag_leaf **link = &branch->leaves[(slot >> AG_LEAF_SHIFT) % AG_BRANCH_LEAVES];
    ag_leaf *leaf = (ag_leaf *)*link;
    AG_ASSERT(!leaf->in_use && leaf->node.born && leaf->node.born < draft->epoch);
    branch->pruned_changed = AG_MAX(branch->pruned_changed, leaf->node.born);
    /* It has no copy, so it is not counted as memory that a slow reader piles up. */
    push_node(&draft->copied[AG_LEAVES].originals, &leaf->node);
    draft->snapshot->leaf_count--;
    *link = &ag_pruned_leaf;
}

void ag_mapping_publish(ag_mapping *mapping, const ag_snapshot_draft *draft)
{
    ag_snapshot *replaced = ag_mapping_newest(mapping);
    AG_ASSERT(draft->epoch == replaced->epoch + 1);
    /* [publish] Release; pairs with the acquire in ag_read_begin().
     * Without it a reader could see the draft with half-written leaves, or its pixels unwritten. */
    atomic_store_explicit(&mapping->current, draft->snapshot, memory_order_release);
    ag_grace_stamp(&mapping->grace);
    for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
        replaced->dead_nodes[level] = draft->copied[level].originals;
    replaced->retired_before = mapping->ever_retired_bytes;
    mapping->ever_retired_bytes += draft->replaced_bytes + replaced->size;
    mapping->retired_bytes += draft->replaced_bytes + replaced->size;
    ag_list_insert_before(&mapping->waiting, &replaced->by_age);
}

static void put_back_nodes(ag_pool *pool, ag_node *node)
{
    while (node) {
        ag_node *next = node->next_dead;
        ag_pool_put_back(pool, node);
        node = next;
    }
}

void ag_mapping_scrap(ag_mapping *mapping, const ag_snapshot_draft *draft)
{
    put_back_nodes(&mapping->nodes[AG_LEAVES], draft->copied[AG_LEAVES].copies);
    put_back_nodes(&mapping->nodes[AG_BRANCHES], draft->copied[AG_BRANCHES].copies);
    ag_page_table_drop(mapping->heap, draft->snapshot->page_table);
    /* If snapshots have grown since, its reservation was made good with a larger one. */
    if (draft->snapshot->size == mapping->snapshots.block_size)
        ag_pool_put_back(&mapping->snapshots, draft->snapshot);
    else
        ag_free(mapping->heap, draft->snapshot, draft->snapshot->size);
}
