#include "pump/patching.h"

#include "pixels/patch.h"
#include "pump/steps.h"
#include "space/tagging.h"

/* Each is cut out of all that came before it, so their cost is quadratic. */
enum { MOST_FOLLOWERS = 512 };

typedef struct patched_sprite {
    ag_placement at; /* zeros if it has no area */
    ag_patch_target target;
    uint64_t user_data;
} patched_sprite;

static patched_sprite look_at(const ag_pump *pump, ag_sprite sprite)
{
    patched_sprite seen = {0};
    ag_location location;
    if (!ag_gate_inspect(pump->space.gate, AG_SPRITE_SLOT(sprite), &seen.at) ||
        ag_snapshot_lookup(ag_mapping_newest(pump->space.mapping), sprite, &location) != AG_OK)
        return seen;
    ag_rect image = location.rect;
    bool rotated = location.flags & AG_LOCATION_ROTATED;
    seen.target = (ag_patch_target){
        rotated ? image.height : image.width, rotated ? image.width : image.height,
        ag_gutter_in(ag_uses_read(&pump->shared->uses, sprite)), rotated};
    seen.user_data = location.user_data;
    return seen;
}

static bool can_copy_pixels(const ag_pump *pump, ag_request *request)
{
    if (pump->space.outbox->backend.flags & AG_BACKEND_IN_ORDER)
        return true;
    AG_EACH_ITEM(item, request)
        if (ag_item_patches(item) && !look_at(pump, item->sprite).at.written)
            return false;
    return true;
}

static ag_status measure_patch(ag_pump *pump, ag_item *item)
{
    const ag_settings *settings = ag_pump_settings(pump);
    if (ag_use_stored_standing(ag_uses_read(&pump->shared->uses, item->sprite)) == AG_DEVICE_LOST)
        return AG_REFUSE(&settings->logger, AG_DEVICE_LOST,
                         "a sprite whose pixels were lost needs an update, not a patch");
    patched_sprite sprite = look_at(pump, item->sprite);
    const char *problem = ag_patch_problem(&item->upload, sprite.target);
    if (problem)
        return AG_REFUSE(
            &settings->logger, AG_BAD_RECT, "a patch of %ux%u at %u,%u %s (the sprite is %ux%u)",
            item->upload.width, item->upload.height, ag_patch_of(&item->upload)->x,
            ag_patch_of(&item->upload)->y, problem, sprite.target.width, sprite.target.height);
    ag_request *request = item->request;
    ag_rect cells = ag_in_cells(settings, sprite.at.region);
    item->width = sprite.at.region.width;
    item->height = sprite.at.region.height;
    request->rank = AG_MAX(request->rank, ag_layout_rank(cells.width, cells.height));
    ag_requests_add_area(&pump->requests, request, ag_rect_area(sprite.at.region));
    return AG_OK;
}

void ag_dispatch_patches(ag_pump *pump, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        ag_status status = ag_item_patches(item) ? measure_patch(pump, item) : AG_OK;
        if (status != AG_OK) {
            ag_fail(pump, request, status);
            return;
        }
    }
    ag_requests_set_state(&pump->requests, request,
                          can_copy_pixels(pump, request) ? AG_PLACING : AG_WAITS_FOR_PIXELS);
}

void ag_end_waits_for_pixels(ag_pump *pump)
{
    AG_EACH_LINK(link, &pump->requests.in_state[AG_WAITS_FOR_PIXELS])
        if (can_copy_pixels(pump, ag_request_of(link)))
            ag_requests_set_state(&pump->requests, ag_request_of(link), AG_PLACING);
}

ag_status ag_place_patch(ag_pump *pump, const ag_item *item, ag_layout_spot *spot)
{
    ag_space *space = &pump->space;
    if (space->outbox->backend.copy_mode != AG_COPY_BETWEEN_PAGES)
        return ag_space_place_sprite(space, item->sprite, item->width, item->height, false, spot);
    return ag_space_place_off_page(space, item->width, item->height,
                                   look_at(pump, item->sprite).at.page, spot);
}

static bool may_follow(const ag_item *item, ag_patch_target target)
{
    return item && ag_item_patches(item) && item->request->count == 1 &&
           !ag_patch_problem(&item->upload, target);
}

static bool paint(ag_staging *staged, size_t first_op, ag_upload *upload, ag_patch_target target,
                  const ag_op *whole)
{
    ag_op ops[AG_MOST_PATCH_OPS];
    size_t count = ag_patch_ops(upload, target, whole->page, whole->region, ops);
    for (size_t at = 0; at < count; at++)
        if (!ag_stage_over(staged, first_op, &ops[at]))
            return false;
    return true;
}

bool ag_stage_patch(ag_pump *pump, ag_item *item)
{
    ag_staging *staged = &pump->jobs.staged;
    patched_sprite sprite = look_at(pump, item->sprite);
    ag_upload image = {.rules = item->upload.rules,
                       .width = sprite.target.width,
                       .height = sprite.target.height,
                       .gutter = sprite.target.gutter};
    ag_layout_spot spot = item->spot;
    spot.rotated = sprite.target.rotated;
    size_t first_op = staged->op_count;
    ag_stage_upload(staged, item->sprite, sprite.user_data, &image, &spot);
    const ag_op whole = {.kind = AG_OP_COPY,
                         .page = staged->ops[first_op].page,
                         .region = staged->ops[first_op].region,
                         .source_page = sprite.at.page,
                         .source = sprite.at.region};
    staged->ops[first_op] = whole;
    uint32_t *followers = &ag_patch_of(&item->upload)->followers;
    for (ag_item *next = item; paint(staged, first_op, &next->upload, sprite.target, &whole);
         ++*followers) {
        next = next->later;
        if (*followers == MOST_FOLLOWERS || !may_follow(next, sprite.target))
            return ag_staging_reserve(staged, item->request->count);
    }
    return false;
}

void ag_begin_patches(ag_pump *pump, ag_request *request, ag_job *job)
{
    job->awaits_copies = !(pump->space.outbox->backend.flags & AG_BACKEND_IN_ORDER);
    ag_request *last = request;
    AG_EACH_ITEM(item, request) {
        if (!ag_item_patches(item))
            continue;
        ag_gate_keep_source(pump->space.gate, job->ticket, item->sprite);
        const ag_item *follower = item;
        for (uint32_t left = ag_patch_of(&item->upload)->followers; left; left--) {
            follower = follower->later;
            follower->request->next_in_job = last->next_in_job;
            last = last->next_in_job = follower->request;
        }
    }
}
