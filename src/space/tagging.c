#include "space/tagging.h"

static bool open_page_for_plan(void *user, uint32_t *index)
{
    ag_space *space = user;
    ag_space_page *page;
    if (ag_space_open_usual_page(space, &page) != AG_OK)
        return false;
    /* The plan may yet be taken back. */
    space->has_empty_pages = true;
    *index = ag_space_layout_page(space, page);
    return true;
}

void ag_space_tag(ag_space *space, uint32_t slot, uint64_t tag)
{
    const ag_atlas_desc *desc = &space->settings->desc;
    /* Every tag is allowed two pages. */
    if (ag_has_one_growing_page(space->settings) || desc->max_pages <= 2)
        return;
    if (!space->tags) {
        ag_rect size =
            ag_in_cells(space->settings, (ag_rect){0, 0, desc->page_width, desc->page_height});
        space->tags = ag_tags_create(
            space->layout, (ag_page_supply){size.width, size.height, space, open_page_for_plan});
    }
    if (space->tags)
        ag_tags_set(space->tags, slot, tag);
}

ag_status ag_space_place_by_tag(ag_space *space, uint32_t slot, uint32_t width, uint32_t height,
                                bool may_rotate, ag_layout_spot *spot)
{
    ag_rect size = ag_in_cells(space->settings, (ag_rect){0, 0, width, height});
    ag_status status = AG_OK;
    if (ag_tags_place(space->tags, slot, size, may_rotate, spot))
        ag_space_claim(space, spot);
    else
        status = ag_space_place(space, width, height, may_rotate, spot);
    if (status == AG_OK)
        ag_tags_note_placed(space->tags, slot, spot->block);
    return status;
}
