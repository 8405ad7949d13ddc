/* Opening and closing pages in the gate, the layout and the back end together.
 * A page is closed only once it has no blocks, so by then no snapshot shows it and no batch uses
 * it, and its index can be reused at once. */
#include "service/service.h"

ag_status ag_open_page(ag_atlas *atlas, uint32_t width, uint32_t height, uint32_t *index)
{
    ag_owner *owner = &atlas->owner;
    if (!AG_GROW(&atlas->heap, owner->pages, owner->page_capacity, owner->page_count + 1))
        return AG_OUT_OF_MEMORY;
    ag_page page;
    ag_status status = ag_gate_open_page(atlas->gate, width, height, &page);
    if (status != AG_OK)
        return status;
    status = ag_layout_open_page(owner->layout, page.index, width / atlas->rules.cell_width,
                                 height / atlas->rules.cell_height);
    if (status != AG_OK) {
        ag_gate_discard_page(atlas->gate, page.id);
        return status;
    }
    owner->pages[page.index] = (ag_atlas_page){.page = page};
    owner->page_count++;
    owner->page_emptied = true;
    *index = page.index;
    return AG_OK;
}

static ag_work *make_page_work(ag_atlas *atlas, ag_op_kind kind, ag_page page)
{
    ag_work *work = ag_work_make(&atlas->heap, 1, 0);
    if (work)
        work->ops[work->op_count++] = (ag_op){.kind = kind, .page = page};
    return work;
}

static ag_status create_texture(ag_atlas *atlas, ag_atlas_page *page)
{
    ag_work *creation = make_page_work(atlas, AG_OP_CREATE_PAGE, page->page);
    page->farewell = creation ? make_page_work(atlas, AG_OP_DESTROY_PAGE, page->page) : NULL;
    if (!page->farewell) {
        ag_work_free(&atlas->heap, creation);
        return AG_OUT_OF_MEMORY;
    }
    ag_outbox_send_one(atlas, creation);
    return AG_OK;
}

static void destroy_texture(ag_atlas *atlas, ag_atlas_page *page)
{
    if (ag_device_is_lost(atlas))
        ag_work_free(&atlas->heap, page->farewell);
    else if (page->farewell)
        ag_outbox_send_one(atlas, page->farewell);
    *page = (ag_atlas_page){0};
}

ag_status ag_announce_page(ag_atlas *atlas, ag_atlas_page *page)
{
    ag_status status = create_texture(atlas, page);
    if (status == AG_OK)
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_PAGE_OPENED, .page = page->page});
    return status;
}

void ag_close_page(ag_atlas *atlas, ag_atlas_page *page)
{
    ag_owner *owner = &atlas->owner;
    ag_layout_close_page(owner->layout, page->page.index);
    ag_gate_discard_page(atlas->gate, page->page.id);
    if (owner->growth.home == page->page.index + 1)
        owner->growth.home = 0;
    if (page->farewell)
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_PAGE_CLOSED, .page = page->page});
    destroy_texture(atlas, page);
    if (--owner->page_count == 0)
        destroy_texture(atlas, &owner->scratch);
}

void ag_close_empty_pages(ag_atlas *atlas, bool unusable_only)
{
    ag_owner *owner = &atlas->owner;
    /* A transfer's pages stay, even if all its sprites have been removed. */
    if (!owner->page_emptied || owner->growth.destination)
        return;
    /* A group that waits for room would open them again with each try. */
    unusable_only |= !ag_list_is_empty(&owner->roomless);
    for (size_t index = 0; index < owner->page_capacity; index++) {
        ag_atlas_page *page = &owner->pages[index];
        bool left_behind =
            ag_has_flag(atlas, AG_ATLAS_ONE_GROWING_PAGE) && owner->growth.home != index + 1;
        if (page->page.id && !page->blocks && (!unusable_only || page->broken || left_behind))
            ag_close_page(atlas, page);
    }
    owner->page_emptied = unusable_only;
}

/* It may be replaced while moves are out: batches take effect in order. */
ag_status ag_provide_scratch(ag_atlas *atlas, ag_page like)
{
    ag_atlas_page *scratch = &atlas->owner.scratch;
    if (scratch->farewell && !scratch->broken && scratch->page.width == like.width &&
        scratch->page.height == like.height)
        return AG_OK;
    destroy_texture(atlas, scratch);
    scratch->page = (ag_page){AG_SCRATCH_PAGE, AG_SCRATCH_PAGE, like.width, like.height};
    return create_texture(atlas, scratch);
}

/* What was sent to the page fails too, and then it closes like any empty one. */
void ag_note_broken_page(ag_atlas *atlas, ag_page page)
{
    ag_owner *owner = &atlas->owner;
    if (page.id == AG_SCRATCH_PAGE) {
        owner->scratch.broken = true;
    } else if (owner->pages[page.index].page.id == page.id) {
        owner->pages[page.index].broken = true;
        ag_layout_seal_page(owner->layout, page.index);
        if (owner->growth.home == page.index + 1)
            owner->growth.home = 0;
    }
}
