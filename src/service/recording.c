/* Recording an atlas as a trace. It follows what was asked for, in the frame that asked, and is put
 * right when a change fails, so that it always replays. An update is a remove and an add. */
#include "service/service.h"

void ag_record_frames(ag_atlas *atlas, uint64_t frame)
{
    ag_owner *owner = &atlas->owner;
    if (!owner->trace.write)
        return;
    if (!owner->trace_begun)
        ag_trace_write_page(&owner->trace, atlas->desc.page_width, atlas->desc.page_height);
    owner->trace_begun = true;
    for (; owner->traced_frames < frame; owner->traced_frames++)
        ag_trace_write_frame(&owner->trace);
}

void ag_record_remove(ag_atlas *atlas, ag_sprite sprite)
{
    if (!(ag_uses_read(&atlas->uses, sprite) & AG_USE_RECORDED))
        return;
    ag_uses_set_flag(&atlas->uses, sprite, AG_USE_RECORDED, false);
    ag_trace_write_remove(&atlas->owner.trace, sprite.bits);
}

static void record_add(ag_atlas *atlas, ag_sprite sprite, uint32_t width, uint32_t height)
{
    if (!ag_handles_is_alive(&atlas->mapping->handles, sprite))
        return;
    ag_record_remove(atlas, sprite);
    ag_uses_set_flag(&atlas->uses, sprite, AG_USE_RECORDED, true);
    ag_trace_write_add(&atlas->owner.trace, sprite.bits, width, height);
}

void ag_record_request(ag_atlas *atlas, ag_request *request)
{
    if (!atlas->owner.trace.write)
        return;
    ag_record_frames(atlas, request->frame);
    AG_EACH_ITEM(item, request) {
        if (ag_item_uploads(item))
            record_add(atlas, item->sprite, item->upload.width, item->upload.height);
        else if (item->kind == AG_ITEM_REMOVE)
            ag_record_remove(atlas, item->sprite);
    }
}

void ag_record_return(ag_atlas *atlas, ag_sprite sprite)
{
    if (!atlas->owner.trace.write)
        return;
    ag_location at = ag_last_location(atlas, ag_mapping_newest(atlas->mapping), sprite);
    if (at.flags & AG_LOCATION_ROTATED)
        record_add(atlas, sprite, at.rect.height, at.rect.width);
    else
        record_add(atlas, sprite, at.rect.width, at.rect.height);
}
