/* Turning placed requests, and removals, into commits. */
#include "service/service.h"

static void draft_upload(ag_atlas *atlas, ag_item *item)
{
    ag_entry entry = {.sprite = item->sprite,
                      .kind = AG_ENTRY_UPLOAD,
                      .levels = atlas->rules.levels,
                      .user_data = item->user_data};
    if (!item->width) {
        ag_draft_add(&atlas->owner.draft, entry);
        return;
    }
    ag_page page = atlas->owner.pages[item->spot.page].page;
    item->upload.rotated = item->spot.rotated;
    entry.to_page = page.id;
    entry.tag = item->spot.block;
    entry.to = ag_region_of(atlas, &item->spot);
    entry.rect = ag_upload_rect(&item->upload, entry.to);
    entry.flags = item->spot.rotated ? AG_LOCATION_ROTATED : 0;
    *ag_draft_add(&atlas->owner.draft, entry) =
        (ag_op){.kind = AG_OP_UPLOAD, .page = page, .region = entry.to, .upload = &item->upload};
}

static bool draft_request(ag_atlas *atlas, ag_request *request)
{
    if (!ag_draft_reserve(atlas, request->count))
        return false;
    AG_EACH_ITEM(item, request) {
        if (ag_item_uploads(item))
            draft_upload(atlas, item);
        else if (item->kind == AG_ITEM_REMOVE)
            ag_draft_add(&atlas->owner.draft,
                         (ag_entry){.sprite = item->sprite, .kind = AG_ENTRY_REMOVE});
    }
    return true;
}

static bool draft_requests(ag_atlas *atlas, const ag_link *requests)
{
    AG_EACH_LINK(link, requests)
        if (!draft_request(atlas, ag_request_in_stage(link)))
            return false;
    return true;
}

static void refresh_blocks(ag_atlas *atlas, const ag_job *job)
{
    AG_EACH_LINK(link, &job->requests)
        AG_EACH_ITEM(item, ag_request_in_stage(link))
            ag_refresh_block(atlas, AG_SPRITE_SLOT(item->sprite));
}

static void adopt_requests(ag_atlas *atlas, ag_job *job, ag_link *requests)
{
    ag_list_append_all(&job->requests, requests);
    AG_EACH_LINK(link, &job->requests) {
        ag_request *request = ag_request_in_stage(link);
        request->launched = true;
        job->due = AG_MIN(job->due, request->due);
        job->area += request->area;
    }
    atlas->owner.arriving_area += job->area;
    /* The gate would refuse a move of a sprite that the ticket changes. */
    refresh_blocks(atlas, job);
}

void ag_launch_uploads(ag_atlas *atlas, ag_link *requests)
{
    bool drafted = draft_requests(atlas, requests);
    if (drafted && !atlas->owner.draft.count) {
        ag_succeed_all(atlas, requests, NULL, 0);
        return;
    }
    ag_job *job = drafted ? ag_job_make(atlas, AG_JOB_UPLOADS, 0) : NULL;
    ag_status status = job ? ag_job_launch(atlas, job) : AG_OUT_OF_MEMORY;
    ag_draft_clear(atlas);
    if (status == AG_OK) {
        adopt_requests(atlas, job, requests);
        ag_job_advance(atlas, job, 0);
        return;
    }
    ag_job_free(atlas, job);
    AG_EACH_LINK(link, requests)
        ag_unplace(atlas, ag_request_in_stage(link));
    ag_fail_all(atlas, requests, status);
}

void ag_end_uploads(ag_atlas *atlas, ag_job *job, ag_status status, const ag_snapshot *before,
                    uint64_t commit_ns)
{
    atlas->owner.arriving_area -= job->area;
    if (status == AG_OK)
        ag_succeed_all(atlas, &job->requests, before, commit_ns);
    else
        ag_fail_all(atlas, &job->requests, status);
}

void ag_finish_uploads(ag_atlas *atlas, ag_job *job)
{
    refresh_blocks(atlas, job);
    AG_EACH_LINK(link, &job->requests)
        ag_spend(atlas, ag_request_in_stage(link));
}

/* A removal never fails: if memory runs out, it stays for the next pass. */
void ag_publish_removals(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    while (!ag_list_is_empty(&owner->removals)) {
        const ag_link *end = owner->removals.next;
        while (end != &owner->removals && owner->draft.count < AG_BATCH_SPRITES &&
               draft_request(atlas, ag_request_in_stage((ag_link *)end)))
            end = end->next;
        const ag_snapshot *before = ag_mapping_newest(atlas->mapping);
        bool published = end != owner->removals.next &&
                         (!owner->draft.count || ag_gate_adopt(atlas->gate, owner->draft.entries,
                                                               owner->draft.count) == AG_OK);
        ag_draft_clear(atlas);
        if (!published)
            return;
        while (owner->removals.next != end)
            ag_succeed(atlas, ag_request_in_stage(owner->removals.next), before, 0);
    }
}
