#include "jobs/staging.h"

enum { KEPT_CAPACITY = 2 * AG_BATCH_SPRITES };

void ag_staging_release(ag_staging *staged)
{
    ag_heap *heap = staged->space->heap;
    ag_free(heap, staged->entries, staged->entry_capacity * sizeof *staged->entries);
    ag_free(heap, staged->ops, staged->op_capacity * sizeof *staged->ops);
    *staged = (ag_staging){.space = staged->space};
}

void ag_staging_clear(ag_staging *staged)
{
    staged->count = staged->op_count = 0;
    staged->is_late = false;
    if (staged->entry_capacity > KEPT_CAPACITY)
        ag_staging_release(staged);
}

bool ag_staging_reserve(ag_staging *staged, size_t more)
{
    ag_heap *heap = staged->space->heap;
    return AG_GROW(heap, staged->entries, staged->entry_capacity, staged->count + more) &&
           AG_GROW(heap, staged->ops, staged->op_capacity, staged->op_count + more);
}

void ag_stage_upload(ag_staging *staged, ag_sprite sprite, uint64_t user_data, ag_upload *upload,
                     const ag_layout_spot *spot)
{
    const ag_settings *settings = staged->space->settings;
    ag_entry *entry = &staged->entries[staged->count++];
    *entry = (ag_entry){.sprite = sprite,
                        .kind = AG_ENTRY_UPLOAD,
                        .levels = settings->rules.levels,
                        .user_data = user_data};
    if (!spot)
        return;
    ag_page page = ag_space_page_of(staged->space, spot)->page;
    ag_rect region = ag_in_texels(settings, spot->rect);
    upload->rotated = spot->rotated;
    entry->to_page = page.id;
    entry->tag = spot->block;
    entry->to = region;
    entry->rect = ag_upload_rect(upload, region);
    entry->flags = spot->rotated ? AG_LOCATION_ROTATED : 0;
    staged->ops[staged->op_count++] =
        (ag_op){.kind = upload->imported ? AG_OP_IMPORT : AG_OP_UPLOAD,
                .page = page,
                .region = region,
                .upload = upload};
}

bool ag_stage_over(ag_staging *staged, size_t first, const ag_op *op)
{
    /* Backwards, so that the parts and what fills a gap have been dealt with. */
    for (size_t at = staged->op_count; at-- > first;) {
        if (!ag_box_overlap(ag_box_of(staged->ops[at].region), ag_box_of(op->region)))
            continue;
        if (!ag_staging_reserve(staged, AG_PARTS_AROUND))
            return false;
        ag_op covered = staged->ops[at];
        staged->ops[at] = staged->ops[--staged->op_count];
        ag_rect parts[AG_PARTS_AROUND];
        size_t count = ag_cut_around(covered.region, op->region, parts);
        for (size_t part = 0; part < count; part++)
            staged->ops[staged->op_count++] = ag_part_of_op(&covered, parts[part]);
    }
    if (!ag_staging_reserve(staged, 1))
        return false;
    staged->ops[staged->op_count++] = *op;
    return true;
}

void ag_stage_remove(ag_staging *staged, ag_sprite sprite)
{
    staged->entries[staged->count++] = (ag_entry){.sprite = sprite, .kind = AG_ENTRY_REMOVE};
}

bool ag_stage_move(ag_staging *staged, uint32_t slot, const ag_layout_spot *to)
{
    ag_placement from;
    if (!ag_gate_inspect(staged->space->gate, slot, &from))
        return false;
    ag_page page = ag_space_page_of(staged->space, to)->page;
    ag_rect region = ag_in_texels(staged->space->settings, to->rect);
    staged->entries[staged->count++] = (ag_entry){.sprite = from.sprite,
                                                  .kind = AG_ENTRY_MOVE,
                                                  .from_page = from.page.id,
                                                  .from = from.region,
                                                  .to_page = page.id,
                                                  .to = region,
                                                  .tag = to->block};
    staged->ops[staged->op_count++] = (ag_op){.kind = AG_OP_COPY,
                                              .page = page,
                                              .region = region,
                                              .source_page = from.page,
                                              .source = from.region};
    return true;
}
