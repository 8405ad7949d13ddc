/* One pass of the owner over everything that it looks after. */
#include "service/service.h"

ag_status ag_make_layout(ag_atlas *atlas, ag_copy_mode mode, ag_layout **layout)
{
    ag_layout_config config = {.max_pages = atlas->desc.max_pages,
                               .moves_within_page = mode != AG_COPY_BETWEEN_PAGES};
    *layout = NULL;
    return ag_layout_create(&atlas->heap, &config, layout);
}

ag_status ag_owner_init(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_link *lists[] = {&owner->ready,    &owner->removals,    &owner->placeable, &owner->roomless,
                        &owner->outgrown, &owner->compactions, &owner->jobs};
    for (size_t at = 0; at < sizeof lists / sizeof *lists; at++)
        ag_list_init(lists[at]);
    owner->poison = (ag_upload){.rules = &atlas->rules, .poison = true};
    owner->trace = (ag_trace_writer){atlas->desc.user, atlas->desc.record};
    return ag_make_layout(atlas, atlas->outbox.backend.copy_mode, &owner->layout);
}

/* The requests that have no outcome are the ledger's to free. */
void ag_owner_release(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_heap *heap = &atlas->heap;
    AG_EACH_LINK(link, &owner->jobs) {
        ag_job *job = AG_CONTAINER(link, ag_job, link);
        AG_EACH_LINK(member, &job->requests)
            if (!job->pending)
                ag_request_free(ag_request_in_stage(member), heap);
        ag_job_free(atlas, job);
    }
    for (size_t index = 0; index < owner->page_capacity; index++)
        ag_work_free(heap, owner->pages[index].farewell);
    ag_work_free(heap, owner->scratch.farewell);
    ag_free(heap, owner->pages, owner->page_capacity * sizeof *owner->pages);
    ag_draft_release(atlas);
    ag_chunks_release(&owner->unseen_user_data, heap, sizeof(uint64_t));
    ag_victims_release(&owner->victims, heap);
    if (owner->layout)
        ag_layout_destroy(owner->layout);
}

/* An outcome can make another request ready, so this goes on until none is. */
static void serve_requests(ag_atlas *atlas, ag_serial urgent)
{
    do {
        ag_dispatch_ready(atlas);
        ag_publish_removals(atlas);
        ag_place_requests(atlas, urgent);
        ag_grow_page(atlas);
    } while (!ag_list_is_empty(&atlas->owner.ready));
}

void ag_owner_pass(ag_atlas *atlas, ag_serial urgent)
{
    /* Reports first: a commit is what someone is most likely to be waiting for. */
    ag_take_reports(atlas);
    ag_take_requests(atlas);
    if (ag_device_is_lost(atlas))
        ag_face_device_loss(atlas);
    ag_collect_freed(atlas);
    ag_close_empty_pages(atlas, true);
    serve_requests(atlas, urgent);
    ag_keep_headroom(atlas);
    ag_close_empty_pages(atlas, false);
    ag_compact(atlas);
    ag_update_ledger(atlas);
}
