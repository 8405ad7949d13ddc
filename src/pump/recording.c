/* Recording an atlas as a trace. It follows what was asked for, in the frame that asked, and is put
 * right when a change fails, so that it always replays. An update is a remove and an add. */
#include "pump/steps.h"

void ag_record_frames(ag_pump *pump, uint64_t frame)
{
    ag_recording *recording = &pump->recording;
    const ag_atlas_desc *desc = &ag_pump_settings(pump)->desc;
    if (!recording->writer.write)
        return;
    if (!recording->has_begun)
        ag_trace_write_page(&recording->writer, desc->page_width, desc->page_height);
    recording->has_begun = true;
    for (; recording->frames < frame; recording->frames++)
        ag_trace_write_frame(&recording->writer);
}

void ag_record_remove(ag_pump *pump, ag_sprite sprite)
{
    ag_uses *uses = &pump->shared->uses;
    if (!pump->recording.writer.write || !(ag_uses_read(uses, sprite) & AG_USE_RECORDED))
        return;
    ag_uses_set_flag(uses, sprite, AG_USE_RECORDED, false);
    ag_trace_write_remove(&pump->recording.writer, sprite.bits);
}

static void record_add(ag_pump *pump, ag_sprite sprite, uint32_t width, uint32_t height)
{
    if (!ag_handles_is_alive(&pump->space.mapping->handles, sprite))
        return;
    ag_record_remove(pump, sprite);
    ag_uses_set_flag(&pump->shared->uses, sprite, AG_USE_RECORDED, true);
    ag_trace_write_add(&pump->recording.writer, sprite.bits, width, height);
}

void ag_record_request(ag_pump *pump, ag_request *request)
{
    ag_record_frames(pump, request->frame);
    AG_EACH_ITEM(item, request) {
        if (ag_item_uploads(item) && !ag_item_patches(item))
            record_add(pump, item->sprite, item->upload.width, item->upload.height);
        else if (item->kind == AG_ITEM_REMOVE)
            ag_record_remove(pump, item->sprite);
    }
}

void ag_record_return(ag_pump *pump, ag_sprite sprite)
{
    if (!pump->recording.writer.write)
        return;
    ag_location at;
    ag_snapshot_lookup(ag_mapping_newest(pump->space.mapping), sprite, &at);
    if (at.flags & AG_LOCATION_ROTATED)
        record_add(pump, sprite, at.rect.height, at.rect.width);
    else
        record_add(pump, sprite, at.rect.width, at.rect.height);
}
