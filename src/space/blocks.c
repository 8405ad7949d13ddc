/* The life of a block: placed, settled, retired by the gate, perhaps poisoned, and freed. */
#include "space/space.h"

#include "base/assert.h"

enum { FREED_AT_A_TIME = 64 };

static uint64_t area_of(const ag_space *space, const ag_layout_spot *spot)
{
    return ag_rect_area(ag_in_texels(space->settings, spot->rect));
}

void ag_space_claim(ag_space *space, const ag_layout_spot *spot)
{
    ag_space_page_of(space, spot)->blocks++;
    space->occupied += area_of(space, spot);
}

/* The page is exactly its size, and is sealed behind it. */
static ag_status place_on_own_page(ag_space *space, ag_rect size, ag_layout_spot *spot)
{
    const ag_atlas_desc *desc = &space->settings->desc;
    bool turns = size.width > desc->own_page_width || size.height > desc->own_page_height;
    size = turns ? (ag_rect){0, 0, size.height, size.width} : size;
    ag_space_page *page;
    ag_space_close_pages(space, false);
    ag_status status = ag_space_open_fixed_page(space, size, true, &page);
    if (status != AG_OK)
        return status;
    ag_rect cells = ag_in_cells(space->settings, size);
    status = ag_layout_place_at_cap(space->layout, cells.width, cells.height, false, spot);
    ag_layout_seal_page(space->layout, ag_space_layout_page(space, page));
    AG_ASSERT(status != AG_OK || ag_space_page_of(space, spot) == page);
    space->has_useless_pages = true;
    spot->rotated = turns;
    return status;
}

static bool may_open_fixed_page(const ag_space *space)
{
    return ag_space_pages_counted(space) < space->settings->desc.max_pages &&
           !(ag_page_grows(space->settings) && ag_page_could_be_larger(space));
}

ag_status ag_space_open_usual_page(ag_space *space, ag_space_page **page)
{
    const ag_atlas_desc *desc = &space->settings->desc;
    ag_rect size = {0, 0, desc->page_width, desc->page_height};
    return may_open_fixed_page(space) ? ag_space_open_fixed_page(space, size, false, page)
                                      : AG_FULL;
}

static ag_status place_on_new_page(ag_space *space, ag_rect size, bool may_rotate,
                                   ag_layout_spot *spot)
{
    if (ag_needs_own_page(space->settings, size.width, size.height, may_rotate))
        return place_on_own_page(space, size, spot);
    ag_space_page *page;
    ag_status status = ag_space_open_usual_page(space, &page);
    ag_rect cells = ag_in_cells(space->settings, size);
    return status == AG_OK
               ? ag_layout_place(space->layout, cells.width, cells.height, may_rotate, spot)
               : status;
}

ag_status ag_space_place(ag_space *space, uint32_t width, uint32_t height, bool may_rotate,
                         ag_layout_spot *spot)
{
    ag_rect size = {0, 0, width, height}, cells = ag_in_cells(space->settings, size);
    ag_status status = (may_open_fixed_page(space) ? ag_layout_place : ag_layout_place_at_cap)(
        space->layout, cells.width, cells.height, may_rotate, spot);
    if (status == AG_FULL)
        status = place_on_new_page(space, size, may_rotate, spot);
    if (status == AG_OK)
        ag_space_claim(space, spot);
    return status;
}

ag_status ag_space_place_off_page(ag_space *space, uint32_t width, uint32_t height, ag_page page,
                                  ag_layout_spot *spot)
{
    ag_rect whole = ag_in_cells(space->settings, (ag_rect){0, 0, page.width, page.height});
    ag_layout_bar(space->layout, ag_space_layout_page(space, &space->pages[page.index]), &whole, 1);
    ag_status status = ag_space_place(space, width, height, false, spot);
    ag_layout_bar(space->layout, 0, NULL, 0);
    return status;
}

static void free_block(ag_space *space, ag_space_page *page, ag_layout_block block, uint64_t area)
{
    AG_ASSERT(page->use == AG_PAGE_HOLDS_SPRITES && page->blocks);
    ag_layout_free(space->layout, block);
    space->occupied -= area;
    if (--page->blocks == 0) {
        space->has_empty_pages = true;
        space->has_useless_pages |= page->broken || page->is_own;
    }
}

void ag_space_unplace(ag_space *space, const ag_layout_spot *spot)
{
    free_block(space, ag_space_page_of(space, spot), spot->block, area_of(space, spot));
}

void ag_space_settle(ag_space *space, uint32_t slot, bool pinned)
{
    ag_placement at;
    /* The gate would refuse a move of a sprite that a pending ticket changes. */
    if (!ag_gate_inspect(space->gate, slot, &at) || !at.written || at.pending == AG_ENTRY_MOVE)
        return;
    ag_layout_settle(space->layout, at.tag, slot,
                     pinned || at.pending ||
                         (space->own_share && space->pages[at.page.index].is_own));
    if (space->tags)
        ag_tags_note_settled(space->tags, slot, at.tag);
}

static void free_region(ag_space *space, ag_page page, ag_rect region, ag_layout_block block)
{
    free_block(space, &space->pages[page.index], block, ag_rect_area(region));
    space->freed_area += ag_rect_area(region);
}

/* Returns how many of the regions one batch will paint. Their blocks stay until it is over. */
static size_t poison(ag_space *space, const ag_freed *freed, size_t count)
{
    ag_op_batch *batch = ag_outbox_make(space->outbox, AG_BATCH_POISON, count);
    if (!batch)
        return 0;
    for (; batch->op_count < count && freed->region.width; freed++) {
        size_t bytes = ag_region_bytes(&space->settings->rules, freed->region);
        if (!ag_batch_has_room(space->outbox, batch->op_count, batch->upload_bytes, bytes))
            break;
        batch->tags[batch->op_count] = freed->tag;
        batch->ops[batch->op_count++] = (ag_op){.kind = AG_OP_UPLOAD,
                                                .page = freed->page,
                                                .region = freed->region,
                                                .upload = &space->poison};
        batch->upload_bytes += bytes;
        space->poisoned_area += ag_rect_area(freed->region);
    }
    count = batch->op_count;
    ag_outbox_send(space->outbox, batch);
    return count;
}

static bool paints(const ag_space *space)
{
    return ag_has_flag(space->settings, AG_ATLAS_POISON) && !ag_device_is_lost(space->outbox);
}

static void take_back(ag_space *space, const ag_freed *freed, size_t count)
{
    for (size_t at = 0, done; at < count; at += done) {
        done = paints(space) && freed[at].region.width ? poison(space, &freed[at], count - at) : 0;
        if (done)
            continue;
        done = 1;
        if (freed[at].region.width) {
            free_region(space, freed[at].page, freed[at].region, freed[at].tag);
        } else {
            space->pages[freed[at].page.index].use = AG_PAGE_RETURNED;
            space->has_useless_pages = true;
        }
    }
}

/* Poison would race with the copy of a page to its successor. */
static bool may_collect(const ag_space *space)
{
    return !space->successor || !paints(space);
}

/* Follows `collected_epoch` by one round of paint at a time, so that it gets on however much is
 * painted all the while. */
static void follow_poison(ag_space *space)
{
    if (!space->poisoned_area) {
        space->painted_epoch = space->epoch_being_painted = space->collected_epoch;
    } else if (ag_outbox_has_finished(space->outbox, space->last_poison_batch)) {
        space->painted_epoch = space->epoch_being_painted;
        space->epoch_being_painted = space->collected_epoch;
        space->last_poison_batch = space->outbox->last_sequence;
    }
}

void ag_space_collect(ag_space *space, size_t *allowance)
{
    if (!may_collect(space))
        return;
    uint64_t passed = ag_grace_passed(&space->mapping->grace), freed_before = space->freed_area;
    ag_freed freed[FREED_AT_A_TIME];
    size_t count;
    do {
        count = ag_gate_take_some_freed(space->gate, freed, FREED_AT_A_TIME, allowance);
        take_back(space, freed, count);
    } while (count == FREED_AT_A_TIME);
    if (space->freed_area != freed_before)
        ag_layout_tend(space->layout);
    if (!ag_gate_has_more_to_free(space->gate))
        space->collected_epoch = passed;
    follow_poison(space);
}

bool ag_space_has_more_to_collect(const ag_space *space)
{
    return may_collect(space) && ag_gate_has_more_to_free(space->gate);
}

bool ag_space_is_back(const ag_space *space, uint64_t epoch)
{
    return space->painted_epoch >= epoch;
}

/* What was sent to the page fails too, and then it closes like any empty one. */
static void note_broken_page(ag_space *space, ag_page name)
{
    ag_space_page *page = name.id == AG_SCRATCH_PAGE ? &space->scratch : &space->pages[name.index];
    if (page->page.id != name.id)
        return;
    page->broken = space->has_useless_pages = true;
    if (page->use == AG_PAGE_HOLDS_SPRITES)
        ag_layout_seal_page(space->layout, ag_space_layout_page(space, page));
}

void ag_space_hear(ag_space *space, const ag_op_batch *batch, ag_report report)
{
    if (batch->kind != AG_BATCH_POISON) {
        if (report != AG_REPORT_FINISHED && batch->ops->kind != AG_OP_DESTROY_PAGE)
            note_broken_page(space, batch->ops->page);
        return;
    }
    for (uint32_t at = 0; at < batch->op_count; at++) {
        space->poisoned_area -= ag_rect_area(batch->ops[at].region);
        free_region(space, batch->ops[at].page, batch->ops[at].region, batch->tags[at]);
    }
    ag_layout_tend(space->layout);
}
