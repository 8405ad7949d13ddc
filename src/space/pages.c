/* Opening and closing pages in the gate, the layout and the back end together.
 * A page is closed only once no snapshot shows it and no batch uses it, so its index can be reused
 * at once. */
#include "space/space.h"

#include "base/assert.h"

static ag_op_batch *make_page_batch(ag_space *space, ag_op_kind kind, ag_page page)
{
    ag_op_batch *batch = ag_outbox_make(space->outbox, AG_BATCH_PAGE, 1);
    if (batch)
        batch->ops[batch->op_count++] = (ag_op){.kind = kind, .page = page};
    return batch;
}

static ag_status create_texture(ag_space *space, ag_space_page *page)
{
    ag_op_batch *creation = make_page_batch(space, AG_OP_CREATE_PAGE, page->page);
    page->destruction = creation ? make_page_batch(space, AG_OP_DESTROY_PAGE, page->page) : NULL;
    if (!page->destruction) {
        ag_outbox_free(space->outbox, creation);
        return AG_OUT_OF_MEMORY;
    }
    ag_outbox_send(space->outbox, creation);
    return AG_OK;
}

static void destroy_texture(ag_space *space, ag_space_page *page)
{
    if (ag_device_is_lost(space->outbox))
        ag_outbox_free(space->outbox, page->destruction);
    else if (page->destruction)
        ag_outbox_send(space->outbox, page->destruction);
    *page = (ag_space_page){0};
}

static uint64_t share_of(const ag_space *space, ag_page page)
{
    uint64_t page_area = ag_page_area_of(space->settings);
    return ((uint64_t)page.width * page.height + page_area - 1) / page_area;
}

/* `sign` is 1 as it opens, and -1 as it closes. */
static void count_toward_cap(ag_space *space, const ag_space_page *page, int sign)
{
    if (page->use != AG_PAGE_HOLDS_SPRITES || page == space->growing)
        return;
    uint32_t share = (uint32_t)share_of(space, page->page);
    space->fixed_pages += (uint32_t)sign;
    space->fixed_share += (uint32_t)sign * share;
    space->fixed_area += (uint64_t)sign * page->page.width * page->page.height;
    if (!page->is_own)
        return;
    space->own_share += (uint32_t)sign * share;
    ag_layout_set_max_pages(space->layout, space->settings->desc.max_pages - space->own_share);
}

static void close_page(ag_space *space, ag_space_page *page)
{
    AG_ASSERT(!page->blocks && page->use != AG_PAGE_REPLACED);
    if (page->use == AG_PAGE_HOLDS_SPRITES)
        ag_layout_close_page(space->layout, ag_space_layout_page(space, page));
    count_toward_cap(space, page, -1);
    if (page->use != AG_PAGE_RETURNED)
        ag_gate_discard_page(space->gate, page->page.id);
    if (page == space->growing)
        space->growing = NULL;
    if (page->destruction)
        ag_tell_observer(space->settings,
                         &(ag_event){.kind = AG_EVENT_PAGE_CLOSED, .page = page->page});
    destroy_texture(space, page);
    if (--space->page_count == 0)
        destroy_texture(space, &space->scratch);
}

uint64_t ag_space_returned_page_area(const ag_space *space)
{
    uint64_t area = 0;
    for (size_t index = 0; ag_page_grows(space->settings) && index < space->page_capacity; index++)
        if (space->pages[index].use == AG_PAGE_RETURNED)
            area += (uint64_t)space->pages[index].page.width * space->pages[index].page.height;
    return area;
}

bool ag_page_could_be_larger(const ag_space *space)
{
    const ag_space_page *growing = space->growing;
    if (growing)
        return (uint64_t)growing->page.width * growing->page.height <
               ag_page_area_of(space->settings);
    return ag_page_grows(space->settings) && space->fixed_share < space->settings->desc.max_pages;
}

bool ag_space_may_open_page(const ag_space *space)
{
    return space->page_count - space->fixed_pages < AG_GROWING_PAGES &&
           !ag_space_returned_page_area(space);
}

/* The gate has forgotten a returned page, and would give out its index again. */
static ag_status open_in_gate(ag_space *space, ag_rect size, ag_page *opened)
{
    uint32_t passed_over[AG_GROWING_PAGES], count = 0;
    ag_status status;
    while ((status = ag_gate_open_page(space->gate, size.width, size.height, opened)) == AG_OK &&
           space->pages[opened->index].use != AG_PAGE_CLOSED) {
        AG_ASSERT(count < AG_GROWING_PAGES);
        passed_over[count++] = opened->id;
    }
    while (count)
        ag_gate_discard_page(space->gate, passed_over[--count]);
    return status;
}

static ag_status open_page(ag_space *space, ag_space_page wanted, bool grows, ag_space_page **page)
{
    /* All at once with a growing page, since there are pointers to those. */
    size_t needed = ag_page_grows(space->settings) ? ag_most_open_pages(space->settings)
                                                   : space->page_count + 1;
    if (!AG_GROW(space->heap, space->pages, space->page_capacity, needed))
        return AG_OUT_OF_MEMORY;
    ag_rect size = {0, 0, wanted.page.width, wanted.page.height};
    ag_page opened;
    ag_status status = open_in_gate(space, size, &opened);
    if (status != AG_OK)
        return status;
    ag_space_page *made = &space->pages[opened.index];
    *made = (ag_space_page){.page = opened, .use = AG_PAGE_ABANDONED, .is_own = wanted.is_own};
    space->page_count++;
    space->growing = grows ? made : space->growing;
    ag_rect cells = ag_in_cells(space->settings, size);
    if (wanted.use == AG_PAGE_HOLDS_SPRITES)
        status = ag_layout_open_page(space->layout, ag_space_layout_page(space, made), cells.width,
                                     cells.height);
    if (status == AG_OK) {
        made->use = wanted.use;
        count_toward_cap(space, made, 1);
        status = create_texture(space, made);
    }
    if (status != AG_OK) {
        close_page(space, made);
        return status;
    }
    space->has_empty_pages = true;
    ag_tell_observer(space->settings, &(ag_event){.kind = AG_EVENT_PAGE_OPENED, .page = opened});
    *page = made;
    return AG_OK;
}

ag_status ag_space_open_page(ag_space *space, ag_page_use use, ag_rect size, ag_space_page **page)
{
    AG_ASSERT(ag_space_may_open_page(space));
    ag_space_page wanted = {.page = {.width = size.width, .height = size.height}, .use = use};
    return open_page(space, wanted, use == AG_PAGE_HOLDS_SPRITES, page);
}

ag_status ag_space_open_fixed_page(ag_space *space, ag_rect size, bool is_own, ag_space_page **page)
{
    ag_space_page wanted = {.page = {.width = size.width, .height = size.height},
                            .use = AG_PAGE_HOLDS_SPRITES,
                            .is_own = is_own};
    uint64_t share = ag_space_pages_counted(space) + share_of(space, wanted.page);
    return share <= space->settings->desc.max_pages ? open_page(space, wanted, false, page)
                                                    : AG_FULL;
}

void ag_space_abandon_page(ag_space *space, ag_space_page **page)
{
    if (!*page)
        return;
    (*page)->use = AG_PAGE_ABANDONED;
    (*page)->last_batch = space->outbox->last_sequence;
    *page = NULL;
    space->has_useless_pages = true;
}

void ag_space_close_pages(ag_space *space, bool keep_empty)
{
    if (!space->has_useless_pages && (keep_empty || !space->has_empty_pages))
        return;
    space->has_useless_pages = false;
    space->has_empty_pages &= keep_empty;
    for (size_t index = 0; index < space->page_capacity; index++) {
        ag_space_page *page = &space->pages[index];
        if (page->use == AG_PAGE_RETURNED || page->use == AG_PAGE_ABANDONED) {
            if (ag_outbox_has_finished(space->outbox, page->last_batch))
                close_page(space, page);
            else
                space->has_useless_pages = true;
        } else if (page->use == AG_PAGE_HOLDS_SPRITES && !page->blocks &&
                   !(page == space->growing && space->successor) &&
                   (page->broken || page->is_own || !keep_empty)) {
            close_page(space, page);
        }
    }
}

static bool suits(const ag_space_page *detour, ag_page page)
{
    return detour && detour->destruction && !detour->broken && detour->page.width == page.width &&
           detour->page.height == page.height;
}

/* It may be replaced while moves are out: batches take effect in order. */
static ag_status provide_scratch(ag_space *space, ag_page page)
{
    /* Fitted pages have several sizes at once. */
    if (ag_has_flag(space->settings, AG_ATLAS_FITTED_PAGES)) {
        page.width = AG_MAX(page.width, space->scratch.page.width);
        page.height = AG_MAX(page.height, space->scratch.page.height);
    }
    if (suits(&space->scratch, page))
        return AG_OK;
    destroy_texture(space, &space->scratch);
    space->scratch.page = (ag_page){AG_SCRATCH_PAGE, AG_SCRATCH_PAGE, page.width, page.height};
    return create_texture(space, &space->scratch);
}

static ag_status provide_relay(ag_space *space, ag_page page)
{
    if (suits(space->relay, page))
        return AG_OK;
    ag_space_abandon_page(space, &space->relay);
    if (!ag_space_may_open_page(space))
        return AG_SPACE_HELD;
    return ag_space_open_page(space, AG_PAGE_RELAY, (ag_rect){0, 0, page.width, page.height},
                              &space->relay);
}

ag_status ag_space_provide_detour(ag_space *space, ag_page page, ag_page *detour)
{
    ag_copy_mode mode = space->outbox->backend.copy_mode;
    *detour = (ag_page){0};
    if (mode == AG_COPY_WITHIN_PAGE)
        return AG_OK;
    AG_ASSERT(mode == AG_COPY_THROUGH_SCRATCH || space->growing);
    bool scratch = mode == AG_COPY_THROUGH_SCRATCH;
    ag_status status = scratch ? provide_scratch(space, page) : provide_relay(space, page);
    if (status == AG_OK)
        *detour = scratch ? space->scratch.page : space->relay->page;
    return status;
}
