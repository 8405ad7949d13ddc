/* Dropping the leaves that hold nothing. Their slots read as they did, but for the generations of
 * the sprites that have gone and the epochs in which they went; see changes.c. */
#include "mapping/mapping.h"

/* The first slot of the next leaf that may go, or `end`. */
static uint32_t next_to_prune(const ag_snapshot *snapshot, uint32_t slot, uint32_t end,
                              uint64_t settled)
{
    for (; slot < end; slot += AG_LEAF_SLOTS) {
        const ag_leaf *leaf = ag_leaf_of(snapshot, slot);
        if (!leaf->in_use && leaf->node.born && leaf->node.born <= settled)
            break;
    }
    return slot;
}

ag_status ag_mapping_prune(ag_mapping *mapping, uint32_t first_root, uint32_t roots,
                           uint64_t settled)
{
    const ag_snapshot *newest = ag_mapping_newest(mapping);
    uint32_t end = (first_root + roots) * AG_BRANCH_SLOTS;
    uint32_t slot = next_to_prune(newest, first_root * AG_BRANCH_SLOTS, end, settled);
    if (slot == end)
        return AG_OK;
    const ag_commit_need need = {.branches = roots, .slot_count = newest->slot_count};
    if (ag_mapping_reserve(mapping, &need) != AG_OK)
        return AG_OUT_OF_MEMORY;
    ag_snapshot_draft draft = ag_mapping_draft(mapping, &need);
    for (; slot < end; slot = next_to_prune(newest, slot + AG_LEAF_SLOTS, end, settled))
        ag_mapping_prune_leaf(mapping, &draft, slot);
    ag_mapping_publish(mapping, &draft);
    ag_mapping_unreserve(mapping, &need);
    return AG_OK;
}
