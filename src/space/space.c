/* The space's own life, and its invariants. */
#include "space/space.h"

#include "base/assert.h"

static void retire_block(void *layout, uint32_t block)
{
    ag_layout_retire(layout, block);
}

ag_status ag_space_init(ag_space *space, const ag_settings *settings, ag_heap *heap,
                        ag_outbox *outbox)
{
    *space = (ag_space){.settings = settings,
                        .heap = heap,
                        .outbox = outbox,
                        .poison = {.rules = &settings->rules, .poison = true}};
    ag_layout_config config = {.max_pages = settings->desc.max_pages};
    if (ag_has_one_growing_page(settings)) {
        ag_rect least = ag_in_cells(settings, ag_settings_least_page(settings));
        config.least_width = least.width;
        config.least_height = least.height;
    }
    ag_gate_desc desc = {
        .struct_size = sizeof desc, .allocator = &heap->hooks, .logger = &settings->logger};
    ag_status status = ag_layout_create(heap, &config, &space->layout);
    if (status == AG_OK)
        status = ag_gate_create(&desc, &space->gate);
    if (status != AG_OK)
        return status;
    space->mapping = ag_gate_own_mapping(space->gate);
    ag_gate_watch_regions(space->gate, (ag_region_watcher){space->layout, retire_block});
    ag_space_note_backend(space);
    return AG_OK;
}

void ag_space_release(ag_space *space)
{
    for (size_t index = 0; index < space->page_capacity; index++)
        ag_outbox_free(space->outbox, space->pages[index].destruction);
    ag_outbox_free(space->outbox, space->scratch.destruction);
    ag_free(space->heap, space->pages, space->page_capacity * sizeof *space->pages);
    ag_tags_destroy(space->tags);
    ag_layout_destroy(space->layout);
    if (space->gate)
        ag_gate_free(space->gate);
}

void ag_space_note_backend(ag_space *space)
{
    /* A growing page has no other to move sprites to, so it is given a relay. */
    ag_layout_allow_moves_within_page(space->layout,
                                      space->outbox->backend.copy_mode != AG_COPY_BETWEEN_PAGES ||
                                          ag_has_one_growing_page(space->settings));
}

static const char *validate_pages(const ag_space *space)
{
    uint32_t count = 0, fixed = 0;
    uint64_t blocks = 0;
    for (size_t index = 0; index < space->page_capacity; index++) {
        const ag_space_page *page = &space->pages[index];
        bool holds_sprites = page->use == AG_PAGE_HOLDS_SPRITES;
        AG_VERIFY((page->use == AG_PAGE_CLOSED) == !page->destruction);
        AG_VERIFY(page->use == AG_PAGE_CLOSED || page->page.index == index);
        AG_VERIFY(holds_sprites || !page->blocks);
        AG_VERIFY(page == space->growing
                      ? holds_sprites && ag_page_grows(space->settings)
                      : !holds_sprites || !ag_has_one_growing_page(space->settings));
        AG_VERIFY(!page->is_own || page->blocks == 1);
        fixed += holds_sprites && page != space->growing;
        AG_VERIFY((page->use == AG_PAGE_SUCCESSOR) == (page == space->successor));
        AG_VERIFY((page->use == AG_PAGE_RELAY) == (page == space->relay));
        count += page->use != AG_PAGE_CLOSED;
        blocks += page->blocks;
    }
    AG_VERIFY(count == space->page_count && fixed == space->fixed_pages);
    AG_VERIFY(ag_space_pages_counted(space) <= space->settings->desc.max_pages);
    AG_VERIFY(!blocks == !space->occupied);
    AG_VERIFY(!space->successor || space->growing);
    return NULL;
}

const char *ag_space_validate(const ag_space *space)
{
    AG_VERIFY_PART(ag_gate_validate(space->gate));
    AG_VERIFY_PART(ag_layout_validate(space->layout));
    AG_VERIFY_PART(space->tags ? ag_tags_validate(space->tags) : NULL);
    AG_VERIFY_PART(validate_pages(space));
    ag_gate_areas areas = ag_gate_get_areas(space->gate);
    AG_VERIFY(areas.live + areas.reserved + space->poisoned_area <= space->occupied);
    AG_VERIFY(ag_page_grows(space->settings) ||
              ag_space_returning_area(space) == areas.returning + space->poisoned_area);
    for (uint32_t slot = 0; slot < ag_mapping_newest(space->mapping)->slot_count; slot++) {
        ag_placement at;
        if (!ag_gate_inspect(space->gate, slot, &at))
            continue;
        const ag_space_page *page = &space->pages[at.page.index];
        AG_VERIFY(page->use == AG_PAGE_HOLDS_SPRITES && page->page.id == at.page.id);
        AG_VERIFY(ag_layout_block_is(space->layout, at.tag, ag_space_layout_page(space, page),
                                     ag_in_cells(space->settings, at.region)));
    }
    return NULL;
}
