/* What changed since an epoch, as a list or as rows of the table for shaders. */
#include "mapping/locate.h"
#include "mapping/mapping.h"

/* Replacing a page changes the sprites on it without touching the tree. */
static bool has_changed(const ag_snapshot *snapshot, const ag_leaf *leaf, uint32_t slot,
                        uint64_t since)
{
    const ag_record *record = &leaf->records[slot % AG_LEAF_SLOTS];
    /* A consumer at epoch 0 knows of no sprite, so it is not told of those that have gone. */
    if (!since)
        return ag_record_is_visible(record);
    return (ag_slot_changed(leaf, slot) > since && record->stamp) ||
           snapshot->page_table->replaced_in[record->page_row] > since;
}

/* The first slot from `slot` on that changed after `since`, or the snapshot's count. */
static uint32_t next_change(const ag_snapshot *snapshot, uint64_t since, uint32_t slot)
{
    uint64_t unchanged_up_to = snapshot->page_table->last_replacement > since ? 0 : since;
    while (slot < snapshot->slot_count) {
        const ag_branch *branch = snapshot->roots[slot >> AG_BRANCH_SHIFT];
        if (branch->node.born <= unchanged_up_to) {
            slot = (slot | (AG_BRANCH_SLOTS - 1)) + 1;
            continue;
        }
        const ag_leaf *leaf = ag_leaf_of(snapshot, slot);
        /* Any slot of it may have lost a sprite that a consumer from so long ago knows. */
        if (leaf == &ag_pruned_leaf && since && since < branch->pruned_changed)
            return slot;
        if (leaf->node.born <= unchanged_up_to)
            slot = (slot | (AG_LEAF_SLOTS - 1)) + 1;
        else if (has_changed(snapshot, leaf, slot, since))
            return slot;
        else
            slot++;
    }
    return snapshot->slot_count;
}

static ag_sprite_info describe(const ag_snapshot *snapshot, uint32_t slot)
{
    const ag_record *record = ag_record_of(snapshot, slot);
    ag_sprite_info info = {.sprite = ag_sprite_in(snapshot, slot),
                           .region = ag_rect_of(record->region)};
    if (ag_record_is_visible(record))
        ag_locate_visible(snapshot->pages, record, &info.location);
    else
        ag_locate_absent(snapshot, info.sprite, &info.location);
    return info;
}

size_t ag_snapshot_changes(const ag_snapshot *snapshot, uint64_t since, uint32_t *cursor,
                           ag_sprite_info *changes, size_t capacity)
{
    size_t count = 0;
    while (count < capacity) {
        *cursor = next_change(snapshot, since, *cursor);
        if (*cursor == snapshot->slot_count)
            break;
        changes[count++] = describe(snapshot, (*cursor)++);
    }
    return count;
}

size_t ag_snapshot_pages(const ag_snapshot *snapshot, ag_page *pages, size_t capacity)
{
    uint16_t row_by_index[AG_MAX_PAGES] = {0};
    for (uint32_t slot = 0; slot < snapshot->slot_count; slot++) {
        uint16_t row = ag_record_of(snapshot, slot)->page_row;
        if (row)
            row_by_index[snapshot->pages[row].index] = row;
    }
    size_t count = 0;
    for (uint32_t index = 0; index < AG_MAX_PAGES; index++)
        if (row_by_index[index] && count++ < capacity)
            pages[count - 1] = ag_page_table_read(snapshot->page_table, row_by_index[index]);
    return count;
}

uint32_t ag_snapshot_table_rows(const ag_snapshot *snapshot)
{
    return snapshot->slot_count;
}

static ag_table_row table_row(const ag_snapshot *snapshot, uint32_t slot)
{
    ag_sprite_info info = describe(snapshot, slot);
    const ag_location *at = &info.location;
    if (!(at->flags & AG_LOCATION_VISIBLE))
        return (ag_table_row){0};
    return (ag_table_row){.sprite_low = (uint32_t)info.sprite.bits,
                          .sprite_high = (uint32_t)(info.sprite.bits >> 32),
                          .page_index = at->page_index,
                          .flags = at->flags,
                          .u0 = at->u0,
                          .v0 = at->v0,
                          .u1 = at->u1,
                          .v1 = at->v1};
}

/* Returns the new count. Once there is no room for another range, the last one stretches. */
static size_t mark_dirty(ag_row_range *ranges, size_t count, size_t capacity, uint32_t row)
{
    if (count) {
        ag_row_range *last = &ranges[count - 1];
        if (count == capacity || last->first + last->count == row) {
            last->count = row + 1 - last->first;
            return count;
        }
    }
    ranges[count] = (ag_row_range){row, 1};
    return count + 1;
}

ag_status ag_snapshot_update_table(const ag_snapshot *snapshot, ag_table_row *rows,
                                   uint32_t row_count, uint64_t *epoch, ag_row_range *dirty,
                                   size_t *dirty_count)
{
    if (!snapshot || !epoch || *epoch > snapshot->epoch || row_count < snapshot->slot_count ||
        (!rows && snapshot->slot_count) || (dirty && (!dirty_count || !*dirty_count)))
        return AG_BAD_ARGUMENT;
    size_t ranges = 0;
    for (uint32_t slot = next_change(snapshot, *epoch, 0); slot < snapshot->slot_count;
         slot = next_change(snapshot, *epoch, slot + 1)) {
        rows[slot] = table_row(snapshot, slot);
        if (dirty)
            ranges = mark_dirty(dirty, ranges, *dirty_count, slot);
    }
    if (dirty_count)
        *dirty_count = ranges;
    *epoch = snapshot->epoch;
    return AG_OK;
}
