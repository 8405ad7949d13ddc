#include "space/resize.h"

#include "base/assert.h"

/* Of one copy. */
enum { SPREAD_BAND_BYTES = 1 << 20, BAND_BYTES = 16 << 20 };

static ag_rect extent_of(const ag_space_page *page)
{
    return page ? (ag_rect){0, 0, page->page.width, page->page.height} : (ag_rect){0};
}

static bool meets(ag_rect size, ag_page_needs needs)
{
    return ag_rect_area(size) >= needs.area && size.width >= needs.width &&
           size.height >= needs.height &&
           ag_size_fits(needs.long_side, needs.short_side, true, size.width, size.height);
}

/* Of two sizes of one area, the squarer. */
static bool is_better(ag_rect size, ag_rect other)
{
    uint64_t area = ag_rect_area(size), other_area = ag_rect_area(other);
    return area != other_area ? area < other_area
                              : size.width + size.height <= other.width + other.height;
}

/* 0 after the last. */
static uint32_t next_side(uint32_t side, uint32_t most)
{
    return side == most ? 0 : AG_MIN(2 * side, most);
}

ag_rect ag_larger_page_size(const ag_space *space, ag_page_needs needs)
{
    const ag_atlas_desc *desc = &space->settings->desc;
    ag_rect present = extent_of(space->growing);
    ag_rect least = space->growing ? present : ag_settings_least_page(space->settings);
    ag_rect best = {0, 0, desc->page_width, desc->page_height};
    needs.area = AG_MAX(needs.area, ag_rect_area(present) + 1);
    for (uint32_t width = least.width; width; width = next_side(width, desc->page_width)) {
        for (ag_rect size = {0, 0, width, least.height}; size.height;
             size.height = next_side(size.height, desc->page_height))
            if (meets(size, needs) && is_better(size, best))
                best = size;
    }
    return best;
}

bool ag_resize_is_spread(const ag_space *space)
{
    return ag_has_flag(space->settings, AG_ATLAS_NO_THREADS) && space->outbox->concurrent;
}

uint64_t ag_resize_frames_to_copy(const ag_space *space)
{
    size_t bytes = ag_region_bytes(&space->settings->rules, extent_of(space->growing));
    return space->outbox->concurrent ? bytes / SPREAD_BAND_BYTES : 0;
}

static void bar(ag_space *space, const ag_rect *parts, size_t count)
{
    ag_rect cells[AG_PARTS_AROUND];
    for (size_t at = 0; at < count; at++)
        cells[at] = ag_in_cells(space->settings, parts[at]);
    ag_layout_bar(space->layout, 0, cells, count);
}

static ag_status resize_layout(ag_space *space, ag_rect size)
{
    ag_rect cells = ag_in_cells(space->settings, size);
    return ag_layout_resize_page(space->layout, 0, cells.width, cells.height);
}

static ag_rect overlap_of(ag_rect a, ag_rect b)
{
    return (ag_rect){0, 0, AG_MIN(a.width, b.width), AG_MIN(a.height, b.height)};
}

ag_status ag_resize_begin(ag_resize *resize, ag_space *space, ag_rect size, bool hurry)
{
    AG_ASSERT(space->growing && !space->successor);
    ag_rect present = extent_of(space->growing), kept = overlap_of(present, size);
    uint64_t last_batch = space->outbox->last_sequence;
    ag_status status = ag_rect_equal(kept, present) ? AG_OK : resize_layout(space, kept);
    if (status != AG_OK)
        return status;
    status = ag_space_open_page(space, AG_PAGE_SUCCESSOR, size, &space->successor);
    if (status != AG_OK) {
        /* If this fails too, a part of the page stays unused until the next change of size. */
        (void)resize_layout(space, present);
        return status;
    }
    bool is_free;
    ag_rect open =
        ag_in_texels(space->settings, ag_layout_find_open_area(space->layout, 0, hurry, &is_free));
    *resize = (ag_resize){.last_round = is_free ? (ag_rect){0} : open, .last_batch = last_batch};
    resize->part_count =
        ag_cut_around(kept, ag_rect_area(open) ? open : (ag_rect){0}, resize->parts);
    bar(space, resize->parts, resize->part_count);
    return AG_OK;
}

/* Sends the top of the last part, and returns its bytes; 0 if memory ran out. */
static size_t send_band(ag_resize *resize, ag_space *space, size_t most_bytes)
{
    const ag_pixel_rules *rules = &space->settings->rules;
    ag_rect *part = &resize->parts[resize->part_count - 1], band = *part;
    size_t row_bytes = ag_region_bytes(rules, (ag_rect){0, 0, band.width, rules->cell_height});
    size_t rows = AG_MAX(most_bytes / row_bytes, 1) * rules->cell_height;
    band.height = (uint32_t)AG_MIN(rows, band.height);
    ag_op_batch *batch = ag_outbox_make(space->outbox, AG_BATCH_RESIZE, 1);
    if (!batch)
        return 0;
    batch->ops[batch->op_count++] = (ag_op){.kind = AG_OP_COPY,
                                            .page = space->successor->page,
                                            .region = band,
                                            .source_page = space->growing->page,
                                            .source = band};
    ag_outbox_send(space->outbox, batch);
    resize->last_batch = space->outbox->last_sequence;
    part->y += band.height;
    part->height -= band.height;
    resize->part_count -= !part->height;
    return ag_region_bytes(rules, band);
}

static bool send_bands(ag_resize *resize, ag_space *space, bool hurry)
{
    bool spread = !hurry && ag_resize_is_spread(space);
    if (spread && resize->frame_sent == space->outbox->frame + 1)
        return true;
    for (size_t sent = 0, bytes; resize->part_count; sent += bytes) {
        if (spread && sent >= SPREAD_BAND_BYTES / 2) {
            resize->frame_sent = space->outbox->frame + 1;
            break;
        }
        bytes = send_band(resize, space, spread ? SPREAD_BAND_BYTES - sent : BAND_BYTES);
        if (!bytes)
            return false;
    }
    return true;
}

static ag_resize_step undo(ag_resize *resize, ag_space *space)
{
    ag_layout_bar(space->layout, 0, NULL, 0);
    (void)resize_layout(space, extent_of(space->growing));
    ag_space_abandon_page(space, &space->successor);
    space->has_empty_pages = true;
    *resize = (ag_resize){0};
    return AG_RESIZE_FAILED;
}

static ag_resize_step commit(ag_resize *resize, ag_space *space)
{
    ag_space_page *old = space->growing, *successor = space->successor;
    ag_rect size = extent_of(successor), gained[AG_PARTS_AROUND];
    if (resize_layout(space, size) != AG_OK)
        return AG_RESIZE_LACKS_MEMORY;
    ag_status status = ag_gate_replace_page(space->gate, old->page.id, successor->page.id);
    if (status != AG_OK) {
        AG_ASSERT(status == AG_OUT_OF_MEMORY);
        bar(space, gained, ag_cut_around(size, overlap_of(size, extent_of(old)), gained));
        return AG_RESIZE_LACKS_MEMORY;
    }
    ag_layout_bar(space->layout, 0, NULL, 0);
    successor->use = AG_PAGE_HOLDS_SPRITES;
    successor->blocks = old->blocks;
    old->use = AG_PAGE_REPLACED;
    old->blocks = 0;
    old->last_batch = space->outbox->last_sequence;
    space->growing = successor;
    space->successor = NULL;
    space->has_empty_pages = true;
    *resize = (ag_resize){0};
    return AG_RESIZE_DONE;
}

static ag_status obstacle(const ag_space *space)
{
    if (ag_device_is_lost(space->outbox))
        return AG_DEVICE_LOST;
    return space->successor->broken || space->growing->broken ? AG_COPY_FAILED : AG_OK;
}

ag_resize_step ag_resize_advance(ag_resize *resize, ag_space *space, bool hurry, ag_status *why)
{
    resize->failure = AG_OR(resize->failure, obstacle(space));
    resize->copying |= ag_outbox_has_finished(space->outbox, resize->last_batch);
    /* Poison waits for the end, and so does all that would come free with it. */
    hurry |= ag_has_flag(space->settings, AG_ATLAS_POISON);
    if (resize->failure == AG_OK && resize->copying && !send_bands(resize, space, hurry))
        return AG_RESIZE_LACKS_MEMORY;
    *why = resize->failure;
    /* Even after a failure the bar stays, while a copy may still read what is behind it. */
    if (!ag_outbox_has_finished(space->outbox, resize->last_batch))
        return AG_RESIZE_WAITS;
    if (resize->failure != AG_OK)
        return undo(resize, space);
    if (resize->part_count)
        return AG_RESIZE_WAITS;
    if (!ag_rect_area(resize->last_round))
        return commit(resize, space);
    *resize = (ag_resize){.parts = {resize->last_round},
                          .part_count = 1,
                          .last_batch = space->outbox->last_sequence,
                          .frame_sent = resize->frame_sent};
    bar(space, resize->parts, 1);
    return AG_RESIZE_MOVED_BAR;
}
