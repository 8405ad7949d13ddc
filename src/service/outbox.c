#include "service/service.h"

/* The outbox that this thread is draining for a flush. The seam has no room to pass that on. */
static AG_THREAD_LOCAL const ag_outbox *hurried;

static ag_work *work_of(ag_link *link)
{
    return AG_CONTAINER(link, ag_work, link);
}

ag_work *ag_work_make(ag_heap *heap, size_t ops, size_t subjects)
{
    size_t size = sizeof(ag_work) + ops * sizeof(ag_op) + subjects * sizeof(ag_sprite);
    ag_work *work = ag_alloc(heap, size);
    if (!work)
        return NULL;
    *work = (ag_work){.size = size};
    work->sprites = (ag_sprite *)&work->ops[ops];
    return work;
}

void ag_work_free(ag_heap *heap, ag_work *work)
{
    if (work)
        ag_free(heap, work, work->size);
}

void ag_works_free(ag_heap *heap, ag_link *works)
{
    for (ag_link *link; (link = ag_list_pop(works));)
        ag_work_free(heap, work_of(link));
}

void ag_outbox_init(ag_outbox *outbox, const ag_backend *backend)
{
    ag_mutex_init(&outbox->lock);
    outbox->backend = *backend;
    ag_list_init(&outbox->queued);
    ag_list_init(&outbox->taken);
}

void ag_outbox_release(ag_outbox *outbox, ag_heap *heap)
{
    for (ag_mpsc_node *node = ag_mpsc_take_all(&outbox->notices), *next; node; node = next) {
        next = node->next;
        ag_notice *notice = AG_CONTAINER(node, ag_notice, node);
        if (notice->report != AG_REPORT_ORDERED)
            ag_work_free(heap, notice->work);
    }
    ag_works_free(heap, &outbox->queued);
    ag_mutex_release(&outbox->lock);
}

/* Calls whoever runs batches: the workers, or else the owner thread, or else the host. */
static void announce(ag_atlas *atlas, bool concurrent, size_t count)
{
    if (!concurrent || !atlas->threads)
        ag_wake_host(atlas);
    else if (ag_crew_worker_count(atlas->threads))
        ag_crew_summon_workers(atlas->threads, &atlas->member, count);
    else
        ag_summon_owner(atlas);
}

void ag_outbox_send(ag_atlas *atlas, ag_link *works)
{
    ag_outbox *outbox = &atlas->outbox;
    size_t count = 0;
    ag_mutex_lock(&outbox->lock);
    AG_EACH_LINK(link, works) {
        work_of(link)->sequence = ++outbox->last_sequence;
        count++;
    }
    ag_list_append_all(&outbox->queued, works);
    ag_mutex_unlock(&outbox->lock);
    if (count)
        announce(atlas, ag_outbox_is_concurrent(outbox), count);
}

void ag_outbox_send_one(ag_atlas *atlas, ag_work *work)
{
    ag_link works;
    ag_list_init(&works);
    ag_list_insert_before(&works, &work->link);
    ag_outbox_send(atlas, &works);
}

void ag_outbox_recall(ag_outbox *outbox, ag_link *works)
{
    ag_mutex_lock(&outbox->lock);
    ag_list_append_all(works, &outbox->queued);
    ag_mutex_unlock(&outbox->lock);
}

bool ag_outbox_is_idle(ag_outbox *outbox)
{
    ag_mutex_lock(&outbox->lock);
    bool idle = ag_list_is_empty(&outbox->queued) && ag_list_is_empty(&outbox->taken);
    ag_mutex_unlock(&outbox->lock);
    return idle;
}

/* A concurrent back end's batches of pixels are independent, so a flush may overtake some. */
static ag_link *pop_next(ag_outbox *outbox)
{
    AG_EACH_LINK(link, &outbox->queued) {
        if (!work_of(link)->compacts || hurried != outbox) {
            ag_list_unlink(link);
            return link;
        }
    }
    return NULL;
}

bool ag_atlas_take_batch(ag_atlas *atlas, ag_batch *batch)
{
    ag_outbox *outbox = &atlas->outbox;
    ag_mutex_lock(&outbox->lock);
    ag_link *link = outbox->paused || outbox->device_lost ? NULL : pop_next(outbox);
    if (link) {
        ag_work *work = work_of(link);
        /* With the atlas's tag, so that another atlas refuses it. */
        work->id = atlas->uses.tag_bits | ++outbox->last_id;
        ag_list_insert_before(&outbox->taken, link);
        *batch = (ag_batch){work->id, work->ops, work->op_count, work->upload_bytes, 0};
    }
    ag_mutex_unlock(&outbox->lock);
    return link != NULL;
}

/* From both ends, since hosts order the newest batch and finish the oldest. */
static ag_work *find_taken(ag_outbox *outbox, uint64_t id)
{
    for (ag_link *old = outbox->taken.next, *young = outbox->taken.previous;
         old != &outbox->taken && work_of(old)->id <= id && id <= work_of(young)->id;
         old = old->next, young = young->previous) {
        if (work_of(old)->id == id)
            return work_of(old);
        if (work_of(young)->id == id)
            return work_of(young);
    }
    return NULL;
}

static void put_back(ag_outbox *outbox, ag_work *work)
{
    ag_list_unlink(&work->link);
    ag_link *position = outbox->queued.next;
    while (position != &outbox->queued && work_of(position)->sequence < work->sequence)
        position = position->next;
    ag_list_insert_before(position, &work->link);
}

/* Under the lock, which keeps a batch's two notices in order. The owner may free it at once. */
static void send_notice(ag_outbox *outbox, ag_work *work, ag_report report, uint64_t time)
{
    bool was_ordered = work->order.work != NULL;
    if (report == AG_REPORT_ORDERED && was_ordered)
        return;
    if (report == AG_REPORT_FAILED && was_ordered)
        outbox->device_lost = true;
    if (report != AG_REPORT_ORDERED)
        ag_list_unlink(&work->link);
    ag_notice *notice = report == AG_REPORT_ORDERED ? &work->order : &work->outcome;
    *notice = (ag_notice){.work = work, .report = report, .time = time};
    ag_mpsc_push(&outbox->notices, &notice->node);
    outbox->notice_count++;
}

ag_status ag_atlas_report(ag_atlas *atlas, uint64_t batch_id, ag_report report)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (report < AG_REPORT_FINISHED || report > AG_REPORT_ORDERED)
        return AG_REFUSE(&atlas->logger, AG_BAD_ARGUMENT, "%d is not a report", (int)report);
    ag_outbox *outbox = &atlas->outbox;
    uint64_t time = atlas->desc.observe ? ag_now() : 0;
    ag_mutex_lock(&outbox->lock);
    ag_work *work = find_taken(outbox, batch_id);
    if (!work) {
        ag_mutex_unlock(&outbox->lock);
        return AG_STALE_TICKET;
    }
    if (report == AG_REPORT_CANCELLED)
        put_back(outbox, work);
    else
        send_notice(outbox, work, report, time);
    bool concurrent = ag_outbox_is_concurrent(outbox);
    /* From the unlock on, a destroy can find every batch reported; this makes it wait for us. */
    outbox->reporters++;
    ag_mutex_unlock(&outbox->lock);

    ag_summon_owner(atlas);
    if (report == AG_REPORT_CANCELLED)
        announce(atlas, concurrent, 1);
    else
        ag_bell_ring(&outbox->progress);
    outbox->reporters--;
    return AG_OK;
}

void ag_atlas_report_device_lost(ag_atlas *atlas)
{
    ag_mutex_lock(&atlas->outbox.lock);
    atlas->outbox.device_lost = true;
    ag_mutex_unlock(&atlas->outbox.lock);
    ag_summon_owner(atlas);
}

void ag_outbox_drain(ag_outbox *outbox, bool only_concurrent)
{
    ag_mutex_lock(&outbox->lock);
    bool allowed = !outbox->paused && (!only_concurrent || ag_outbox_is_concurrent(outbox));
    void (*drain)(void *) = allowed ? outbox->backend.drain : NULL;
    void *user = outbox->backend.user;
    outbox->drainers += drain != NULL;
    ag_mutex_unlock(&outbox->lock);
    if (!drain)
        return;
    drain(user);
    outbox->drainers--;
    ag_bell_ring(&outbox->progress);
}

void ag_outbox_drain_for_flush(ag_atlas *atlas)
{
    ag_outbox *outbox = &atlas->outbox;
    hurried = atlas->threads && ag_outbox_is_concurrent(outbox) ? outbox : NULL;
    ag_outbox_drain(outbox, false);
    hurried = NULL;
}

bool ag_outbox_await_notice(ag_outbox *outbox, uint64_t count)
{
    for (;;) {
        uint32_t seen = ag_bell_read(&outbox->progress);
        /* Read first: a drain that has ended has counted its notices. */
        bool draining = outbox->drainers;
        if (outbox->notice_count != count)
            return true;
        if (!draining)
            return false;
        ag_bell_wait(&outbox->progress, seen, AG_NEVER);
    }
}

bool ag_outbox_pause(ag_outbox *outbox)
{
    ag_mutex_lock(&outbox->lock);
    outbox->paused = true;
    ag_mutex_unlock(&outbox->lock);
    for (;;) {
        uint32_t seen = ag_bell_read(&outbox->progress);
        if (!outbox->drainers)
            break;
        ag_bell_wait(&outbox->progress, seen, AG_NEVER);
    }
    ag_mutex_lock(&outbox->lock);
    bool all_reported = ag_list_is_empty(&outbox->taken);
    ag_mutex_unlock(&outbox->lock);
    while (all_reported && outbox->reporters)
        ag_yield();
    return all_reported;
}

void ag_outbox_resume(ag_atlas *atlas)
{
    ag_outbox *outbox = &atlas->outbox;
    ag_mutex_lock(&outbox->lock);
    outbox->paused = false;
    bool waiting = !ag_list_is_empty(&outbox->queued), concurrent = ag_outbox_is_concurrent(outbox);
    ag_mutex_unlock(&outbox->lock);
    if (waiting)
        announce(atlas, concurrent, AG_MAX_WORKERS);
}
