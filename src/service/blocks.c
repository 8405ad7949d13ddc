/* Keeping the layout's blocks in step with the gate's regions. A region's tag is its block. */
#include "service/service.h"

enum { FREED_AT_A_TIME = 64 };

ag_rect ag_region_of(const ag_atlas *atlas, const ag_layout_spot *spot)
{
    uint32_t across = atlas->rules.cell_width, down = atlas->rules.cell_height;
    return (ag_rect){spot->rect.x * across, spot->rect.y * down, spot->rect.width * across,
                     spot->rect.height * down};
}

static void retire_block(void *atlas, uint32_t block)
{
    ag_layout_retire(((ag_atlas *)atlas)->owner.layout, block);
}

void ag_watch_regions(ag_atlas *atlas)
{
    ag_gate_watch_regions(atlas->gate, (ag_region_watcher){atlas, retire_block});
}

void ag_free_block(ag_atlas *atlas, uint32_t page_index, ag_layout_block block)
{
    ag_owner *owner = &atlas->owner;
    ag_layout_free(owner->layout, block);
    owner->room_changed = true;
    if (--owner->pages[page_index].blocks == 0)
        owner->page_emptied = true;
}

void ag_refresh_block(ag_atlas *atlas, uint32_t slot)
{
    ag_placement at;
    if (!ag_gate_inspect(atlas->gate, slot, &at) || !at.written || at.pending == AG_ENTRY_MOVE)
        return;
    bool pinned = ag_uses_read(&atlas->uses, at.sprite) & AG_USE_PINNED;
    ag_layout_settle(atlas->owner.layout, at.tag, slot, pinned || at.pending);
}

/* Returns how many of the regions one batch will paint. Their blocks stay until it is over. */
static size_t poison(ag_atlas *atlas, const ag_freed *freed, size_t count)
{
    ag_work *work = ag_work_make(&atlas->heap, count, count);
    if (!work)
        return 0;
    for (; work->op_count < count; freed++) {
        size_t bytes = ag_region_bytes(&atlas->rules, freed->region);
        if (!ag_batch_has_room(atlas, work->op_count, work->upload_bytes, bytes))
            break;
        work->blocks[work->op_count] = freed->tag;
        work->ops[work->op_count++] = (ag_op){.kind = AG_OP_UPLOAD,
                                              .page = freed->page,
                                              .region = freed->region,
                                              .upload = &atlas->owner.poison};
        work->upload_bytes += bytes;
        atlas->owner.poisoned_area += ag_rect_area(freed->region);
    }
    count = work->op_count;
    ag_outbox_send_one(atlas, work);
    return count;
}

void ag_finish_poison(ag_atlas *atlas, const ag_work *work)
{
    for (uint32_t at = 0; at < work->op_count; at++) {
        atlas->owner.poisoned_area -= ag_rect_area(work->ops[at].region);
        atlas->owner.painted_area += ag_rect_area(work->ops[at].region);
        ag_free_block(atlas, work->ops[at].page.index, work->blocks[at]);
    }
}

ag_patience ag_await_space(const ag_atlas *atlas)
{
    return (ag_patience){.stamp = ag_grace_newest(&atlas->mapping->grace)};
}

bool ag_space_is_back(const ag_atlas *atlas, ag_patience *patience)
{
    const ag_owner *owner = &atlas->owner;
    if (owner->grace_passed < patience->stamp)
        return false;
    if (!patience->paint)
        patience->paint = owner->painted_area + owner->poisoned_area + 1;
    return owner->painted_area + 1 >= patience->paint;
}

void ag_collect_freed(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    uint64_t passed = ag_grace_passed(&atlas->mapping->grace);
    owner->room_changed |= passed != owner->grace_passed;
    owner->grace_passed = passed;
    bool paints = ag_has_flag(atlas, AG_ATLAS_POISON) && !ag_device_is_lost(atlas);
    ag_freed freed[FREED_AT_A_TIME];
    size_t count;
    do {
        count = ag_gate_take_freed(atlas->gate, freed, FREED_AT_A_TIME);
        for (size_t at = 0; at < count;) {
            size_t painted = paints ? poison(atlas, &freed[at], count - at) : 0;
            if (!painted)
                ag_free_block(atlas, freed[at].page.index, freed[at].tag);
            at += AG_MAX(painted, 1);
        }
    } while (count == FREED_AT_A_TIME);
}
