/* Setting memory aside for commits, and giving back what they no longer need. */
#include "base/assert.h"
#include "mapping/mapping.h"

/* A frame's adds come in order of size, but have slots that lie together. */
static uint32_t nodes_spanned(const ag_commit_need *need, uint32_t slots_a_node)
{
    return ag_divide_up(need->slot_count, slots_a_node) - need->lowest_slot / slots_a_node;
}

static uint32_t leaves_needed(const ag_commit_need *need)
{
    return AG_MIN(need->leaves, nodes_spanned(need, AG_LEAF_SLOTS));
}

static uint32_t branches_needed(const ag_commit_need *need)
{
    return AG_MIN(need->branches, nodes_spanned(need, AG_BRANCH_SLOTS));
}

/* Any pending commit may come after the one that adds roots, so all reserved snapshots grow. */
static bool make_room_for_roots(ag_mapping *mapping, uint32_t roots)
{
    if (ag_snapshot_bytes(roots) <= mapping->snapshots.block_size)
        return true;
    ag_pool larger = {.block_size = ag_snapshot_bytes(roots + roots / 4)};
    if (!ag_pool_reserve(&larger, mapping->heap, mapping->snapshots.reserved)) {
        ag_pool_release(&larger, mapping->heap);
        return false;
    }
    ag_pool_release(&mapping->snapshots, mapping->heap);
    mapping->snapshots = larger;
    return true;
}

ag_status ag_mapping_reserve(ag_mapping *mapping, const ag_commit_need *need)
{
    ag_heap *heap = mapping->heap;
    if (make_room_for_roots(mapping, ag_divide_up(need->slot_count, AG_BRANCH_SLOTS)) &&
        ag_pool_reserve(&mapping->snapshots, heap, 1)) {
        if (ag_pool_reserve(&mapping->nodes[AG_BRANCHES], heap, branches_needed(need))) {
            if (ag_pool_reserve(&mapping->nodes[AG_LEAVES], heap, leaves_needed(need)))
                return AG_OK;
            mapping->nodes[AG_BRANCHES].reserved -= branches_needed(need);
        }
        mapping->snapshots.reserved--;
    }
    ag_mapping_trim_pools(mapping, &(size_t){SIZE_MAX});
    return AG_OUT_OF_MEMORY;
}

void ag_mapping_unreserve(ag_mapping *mapping, const ag_commit_need *need)
{
    AG_ASSERT(mapping->snapshots.reserved &&
              mapping->nodes[AG_LEAVES].reserved >= leaves_needed(need));
    mapping->snapshots.reserved--;
    mapping->nodes[AG_BRANCHES].reserved -= branches_needed(need);
    mapping->nodes[AG_LEAVES].reserved -= leaves_needed(need);
}

bool ag_mapping_cool_pools(ag_mapping *mapping, bool is_idle)
{
    bool are_cold = ag_pool_cool(&mapping->snapshots, is_idle);
    for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
        are_cold &= ag_pool_cool(&mapping->nodes[level], is_idle);
    return are_cold;
}

bool ag_mapping_trim_pools(ag_mapping *mapping, size_t *allowance)
{
    return ag_pool_trim(&mapping->nodes[AG_LEAVES], mapping->heap, allowance) &&
           ag_pool_trim(&mapping->nodes[AG_BRANCHES], mapping->heap, allowance) &&
           ag_pool_trim(&mapping->snapshots, mapping->heap, allowance);
}
