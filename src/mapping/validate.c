/* The invariants of the tree, the replaced snapshots and the pools. */
#include "base/assert.h"
#include "mapping/mapping.h"

static const char *validate_leaf(const ag_snapshot *snapshot, const ag_leaf *leaf, uint32_t first)
{
    for (uint32_t slot = first; slot < first + AG_LEAF_SLOTS; slot++) {
        const ag_record *record = &leaf->records[slot % AG_LEAF_SLOTS];
        AG_VERIFY(slot < snapshot->slot_count || !ag_record_is_visible(record));
        AG_VERIFY(leaf->in_use >> slot % AG_LEAF_SLOTS & 1 || !ag_record_is_visible(record));
        AG_VERIFY(ag_record_is_visible(record) || !record->page_row);
        AG_VERIFY(record->page_row < snapshot->page_table->capacity);
        if (!record->page_row)
            continue;
        ag_page page = ag_page_table_read(snapshot->page_table, record->page_row);
        ag_rect region = ag_rect_of(record->region);
        AG_VERIFY(ag_rect_inside(region, (ag_rect){0, 0, page.width, page.height}));
        AG_VERIFY(ag_rect_inside(ag_rect_of(record->rect), region));
    }
    return NULL;
}

static const char *validate_tree(const ag_snapshot *snapshot)
{
    uint32_t leaves = 0;
    for (uint32_t root = 0; root < ag_root_count(snapshot); root++) {
        const ag_branch *branch = snapshot->roots[root];
        AG_VERIFY(branch->node.born <= snapshot->epoch);
        for (uint32_t at = 0; at < AG_BRANCH_LEAVES; at++) {
            const ag_leaf *leaf = branch->leaves[at];
            AG_VERIFY(leaf->node.born <= branch->node.born);
            AG_VERIFY(leaf != &ag_pruned_leaf || branch->pruned_changed);
            leaves += leaf->node.born != 0;
            if (leaf->node.born)
                AG_VERIFY_PART(
                    validate_leaf(snapshot, leaf, root * AG_BRANCH_SLOTS + at * AG_LEAF_SLOTS));
        }
    }
    AG_VERIFY(leaves == snapshot->leaf_count);
    return NULL;
}

/* `*next_epoch` is the least that the first may have. */
static const char *validate_replaced(const ag_link *list, bool is_dense, uint64_t *next_epoch)
{
    AG_EACH_LINK(link, list) {
        const ag_snapshot *snapshot = AG_CONTAINER(link, ag_snapshot, by_age);
        AG_VERIFY(link->next->previous == link);
        AG_VERIFY(snapshot->epoch >= *next_epoch);
        AG_VERIFY(!is_dense || link == list->next || snapshot->epoch == *next_epoch);
        AG_VERIFY(snapshot->page_table->users && snapshot->pages == snapshot->page_table->rows);
        for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
            for (const ag_node *node = snapshot->dead_nodes[level]; node; node = node->next_dead)
                AG_VERIFY(node->born && node->born <= snapshot->epoch);
        *next_epoch = snapshot->epoch + 1;
    }
    return NULL;
}

static const char *validate_pool(const ag_pool *pool, size_t drafted)
{
    size_t count = 0;
    for (const ag_spare *spare = pool->first; spare && count <= pool->count; spare = spare->next)
        count++;
    AG_VERIFY(count == pool->count);
    AG_VERIFY(pool->reserved <= count + drafted);
    return NULL;
}

static size_t count_nodes(const ag_node *node)
{
    size_t count = 0;
    for (; node; node = node->next_dead)
        count++;
    return count;
}

const char *ag_mapping_validate(const ag_mapping *mapping, const ag_snapshot_draft *draft)
{
    const ag_snapshot *newest = ag_mapping_newest(mapping);
    AG_VERIFY(newest->epoch == ag_grace_newest(&mapping->grace));
    AG_VERIFY(!draft || draft->epoch == newest->epoch + 1);
    AG_VERIFY_PART(validate_tree(newest));

    uint64_t next_epoch = 0;
    AG_VERIFY_PART(validate_replaced(&mapping->kept, false, &next_epoch));
    AG_VERIFY(next_epoch <= ag_grace_passed(&mapping->grace));
    AG_VERIFY_PART(validate_replaced(&mapping->waiting, true, &next_epoch));
    AG_VERIFY(ag_list_is_empty(&mapping->waiting) ? !mapping->retired_bytes
                                                  : next_epoch == newest->epoch);

    for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
        AG_VERIFY_PART(validate_pool(&mapping->nodes[level],
                                     draft ? count_nodes(draft->copied[level].copies) : 0));
    return validate_pool(&mapping->snapshots, draft != NULL);
}
