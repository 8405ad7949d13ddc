/* The mock's side of the seam, and the life of a batch. */

#include "support/mock_internal.h"
#include "support/snapshots.h"

static void unlock(mock_gpu *const *mock)
{
    pthread_mutex_unlock(&(*mock)->lock);
}

/* Holds the lock to the end of the block. */
#define LOCKED(mock)                                                                               \
    __attribute__((cleanup(unlock), unused)) mock_gpu *const locked_ =                             \
        (pthread_mutex_lock(&(mock)->lock), mock)

static bool is_page_op(const mock_job *job)
{
    return job->runnable && (job->summary.creates || job->summary.destroys);
}

static bool can_run(const mock_gpu *mock, const mock_job *job)
{
    if (!job->runnable)
        return mock->desc.no_texels;
    for (const ag_op *op = job->batch.ops; op != job->batch.ops + job->batch.op_count; op++) {
        if (op->kind == AG_OP_BARRIER || op->kind == AG_OP_DESTROY_PAGE)
            continue;
        const mock_texture *to = mock_texture_as_of(mock, op->page.id, job->turn);
        if (!to && op->kind == AG_OP_CREATE_PAGE)
            continue; /* its destruction was reported first */
        const mock_texture *from =
            op->kind == AG_OP_COPY ? mock_texture_as_of(mock, op->source_page.id, job->turn) : to;
        if (!to || to->failed || !from || from->failed)
            return false;
    }
    return true;
}

static void mark_begun(mock_gpu *mock, const mock_job *job)
{
    if (mock->last_turn_begun < job->turn)
        mock->last_turn_begun = job->turn;
}

/* NULL if there is none for that job. */
static const page_view *texels_of(const mock_gpu *mock, const mock_job *job, ag_page page)
{
    const mock_texture *texture = mock_texture_as_of(mock, page.id, job->turn);
    return texture ? &texture->texels : NULL;
}

static void write_op(const page_view *to, const page_view *from, const ag_op *op, bool spoil)
{
    if (to && mock_op_has_pixels(op) && spoil)
        page_spoil(to, op->region);
    else if (to)
        page_run_op(to, from, op);
}

static void write_ops(const mock_gpu *mock, const mock_job *job, bool spoil)
{
    const ag_op *op = job->batch.ops;
    for (; job->runnable && op != job->batch.ops + job->batch.op_count; op++)
        write_op(texels_of(mock, job, op->page), texels_of(mock, job, op->source_page), op, spoil);
}

static void run(mock_gpu *mock, mock_job *job)
{
    for (mock_job *earlier = mock->jobs; mock->desc.in_order && earlier != job;
         earlier = earlier->next) {
        if (earlier->ran || !can_run(mock, earlier))
            continue;
        write_ops(mock, earlier, false);
        earlier->ran = true;
    }
    if (!job->ran)
        write_ops(mock, job, false);
    job->ran = true;
    mark_begun(mock, job);
}

static void run_ordered(mock_gpu *mock)
{
    for (mock_job *job = mock->jobs; job; job = job->next)
        if (job->summary.ordered && !job->ran && can_run(mock, job))
            run(mock, job);
}

static void send_report(mock_gpu *mock, uint64_t batch_id, ag_report report)
{
    ag_status status = ag_atlas_report(mock->atlas, batch_id, report);
    if (status != AG_OK)
        mock_hazard(mock, "report %d of batch %llu was refused: %s", (int)report,
                    (unsigned long long)batch_id, ag_status_text(status));
}

static void retire(mock_gpu *mock, mock_job *job, ag_report report)
{
    mock->lost |= report == AG_REPORT_FAILED && job->summary.ordered;
    if (report != AG_REPORT_CANCELLED)
        mark_begun(mock, job);
    if (is_page_op(job))
        mock_end_page_op(mock, job, report);
    mock_job **link = &mock->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    if (!job->next)
        mock->end_of_jobs = link;
    free(job);
}

static void end(mock_gpu *mock, mock_job *job, ag_report report)
{
    uint64_t id = job->batch.id;
    retire(mock, job, report);
    send_report(mock, id, report);
}

static bool cancel_from(mock_gpu *mock, mock_job *job)
{
    if (job->turn <= mock->last_turn_begun)
        return false;
    for (mock_job *next; job; job = next) {
        next = job->next;
        end(mock, job, AG_REPORT_CANCELLED);
    }
    return true;
}

static void proceed(mock_gpu *mock, mock_job *job, mock_action action)
{
    if (action == MOCK_FAIL || !can_run(mock, job)) {
        write_ops(mock, job, true);
        end(mock, job, AG_REPORT_FAILED);
    } else if (action != MOCK_ORDER) {
        if (action == MOCK_FINISH)
            run(mock, job);
        end(mock, job, AG_REPORT_FINISHED);
    } else if (!job->summary.ordered) {
        job->summary.ordered = true;
        send_report(mock, job->batch.id, AG_REPORT_ORDERED);
    }
}

/* Batches of pixels may overtake each other, but not the creation of their pages. Only the scratch
 * page may be destroyed with batches unfinished, and then that comes after all of them. */
static bool must_follow(const mock_job *job, const mock_job *earlier, mock_action action)
{
    if (is_page_op(job))
        return job->summary.destroys && job->batch.ops[0].page.id == AG_SCRATCH_PAGE;
    return action != MOCK_FAIL && earlier->summary.creates &&
           mock_job_uses_page(job, earlier->batch.ops[0].page.id);
}

static bool settle(mock_gpu *mock, mock_job *job, mock_action action)
{
    if (action == MOCK_HOLD)
        return true;
    if (action == MOCK_CANCEL)
        return cancel_from(mock, job);
    for (mock_job *earlier = mock->jobs, *next; job->runnable && earlier != job; earlier = next) {
        next = earlier->next;
        if (must_follow(job, earlier, action))
            proceed(mock, earlier, action);
    }
    proceed(mock, job, action);
    return true;
}

static void summarize(mock_gpu *mock, mock_job *job)
{
    mock_batch *summary = &job->summary;
    summary->id = job->batch.id;
    summary->ops = job->batch.ops;
    for (size_t i = 0; i < job->batch.op_count; i++) {
        const ag_op *op = &job->batch.ops[i];
        if (mock->desc.on_op)
            mock->desc.on_op(mock->desc.user, op);
        bool copy = op->kind == AG_OP_COPY;
        summary->creates += op->kind == AG_OP_CREATE_PAGE;
        summary->destroys += op->kind == AG_OP_DESTROY_PAGE;
        summary->uploads += op->kind == AG_OP_UPLOAD || op->kind == AG_OP_IMPORT;
        summary->barriers += op->kind == AG_OP_BARRIER;
        summary->copies += copy;
        mock->stats.scratch_copies += copy && op->page.id == AG_SCRATCH_PAGE;
        mock->stats.same_page_copies += copy && op->page.id == op->source_page.id;
    }
    mock->stats.batches++;
    mock->stats.uploads += summary->uploads;
    mock->stats.copies += summary->copies;
}

/* NULL if the atlas has none. */
static mock_job *take(mock_gpu *mock)
{
    ag_batch batch;
    if (!mock->atlas || !ag_atlas_take_batch(mock->atlas, &batch))
        return NULL;
    mock_job *job = must_allocate(1, sizeof *job);
    *job = (mock_job){.batch = batch, .turn = ++mock->last_turn, .frame = mock->frame};
    summarize(mock, job);
    job->runnable = !mock->desc.no_texels && mock_check_job(mock, job);
    if (is_page_op(job))
        mock_take_page_op(mock, job);
    job->summary.can_run = can_run(mock, job);
    *mock->end_of_jobs = job;
    mock->end_of_jobs = &job->next;
    return job;
}

static size_t take_all(mock_gpu *mock, mock_action action)
{
    size_t count = 0;
    for (mock_job *job; (job = take(mock)); count++)
        settle(mock, job, action == MOCK_CANCEL ? MOCK_HOLD : action);
    return count;
}

static mock_job *find_job(const mock_gpu *mock, uint64_t batch_id)
{
    mock_job *job = mock->jobs;
    while (job && job->batch.id != batch_id)
        job = job->next;
    return job;
}

/* ---- The seam ---- */

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    mock_gpu *mock = user;
    LOCKED(mock);
    if (mock->atlas)
        return AG_BUSY;
    mock->atlas = atlas;
    mock->spec = *spec;
    return AG_OK;
}

static void drain(void *user)
{
    mock_gpu *mock = user;
    if (mock->desc.own_drain) {
        mock->desc.own_drain(mock->desc.user);
        return;
    }
    LOCKED(mock);
    take_all(mock, mock_usual_action(&mock->desc));
}

static void detach(void *user)
{
    mock_gpu *mock = user;
    LOCKED(mock);
    if (mock->jobs)
        mock_hazard(mock, "detached while a batch is unreported");
    for (mock_job *job; (job = mock->jobs); free(job))
        mock->jobs = job->next;
    mock->end_of_jobs = &mock->jobs;
    mock_free_textures(mock);
    mock->lost = false;
    mock->atlas = NULL;
}

/* ---- For the test ---- */

mock_gpu *mock_create(const mock_desc *desc)
{
    mock_gpu *mock = must_allocate(1, sizeof *mock);
    pthread_mutex_init(&mock->lock, NULL);
    mock->end_of_jobs = &mock->jobs;
    if (desc)
        mock->desc = *desc;
    mock->seam = (ag_backend){.struct_size = sizeof mock->seam,
                              .flags = (mock->desc.concurrent ? AG_BACKEND_CONCURRENT : 0) |
                                       (mock->desc.in_order ? AG_BACKEND_IN_ORDER : 0) |
                                       (mock->desc.no_imports ? 0 : AG_BACKEND_IMPORTS),
                              .copy_mode = mock->desc.copy_mode,
                              .batch_bytes = mock->desc.batch_bytes,
                              .user = mock,
                              .attach = attach,
                              .drain = mock->desc.no_drain ? NULL : drain,
                              .detach = detach};
    return mock;
}

void mock_destroy(mock_gpu *mock)
{
    if (!mock)
        return;
    detach(mock);
    while (mock->frames)
        mock_frame_end(mock, mock->frames);
    pthread_mutex_destroy(&mock->lock);
    free(mock);
}

const ag_backend *mock_seam(mock_gpu *mock)
{
    return &mock->seam;
}

void mock_set_on_drain(mock_gpu *mock, mock_action action)
{
    LOCKED(mock);
    mock->desc.on_drain = action;
}

void mock_fail_page_creations(mock_gpu *mock, uint32_t count)
{
    LOCKED(mock);
    mock->creations_to_fail = count;
}

void mock_lose_device(mock_gpu *mock)
{
    LOCKED(mock);
    for (const mock_texture *lost = mock->textures; lost; lost = lost->next)
        page_spoil(&lost->texels, page_whole(&lost->texels));
    mock->lost = true;
    ag_atlas_report_device_lost(mock->atlas);
}

bool mock_is_lost(mock_gpu *mock)
{
    LOCKED(mock);
    return mock->lost;
}

void mock_next_frame(mock_gpu *mock)
{
    LOCKED(mock);
    uint32_t late = mock->desc.frames_late;
    mock->frame++;
    while (late && mock->jobs && mock->jobs->frame + late <= mock->frame)
        settle(mock, mock->jobs, MOCK_FINISH);
}

size_t mock_take(mock_gpu *mock, mock_action action)
{
    LOCKED(mock);
    return take_all(mock, action);
}

static size_t list_jobs(const mock_gpu *mock, mock_batch *batches, size_t capacity)
{
    size_t count = 0;
    for (const mock_job *job = mock->jobs; job; job = job->next, count++)
        if (count < capacity)
            batches[count] = job->summary;
    return count;
}

size_t mock_unfinished(mock_gpu *mock, mock_batch *batches, size_t capacity)
{
    LOCKED(mock);
    return list_jobs(mock, batches, capacity);
}

bool mock_settle(mock_gpu *mock, uint64_t batch_id, mock_action action)
{
    LOCKED(mock);
    mock_job *job = find_job(mock, batch_id);
    return job && settle(mock, job, action);
}

size_t mock_settle_all(mock_gpu *mock, mock_action action)
{
    LOCKED(mock);
    size_t count = list_jobs(mock, NULL, 0);
    for (mock_job *job = mock->jobs, *next; job; job = next) {
        next = job->next;
        if (!settle(mock, job, action))
            count--;
        else if (action == MOCK_CANCEL)
            break;
    }
    return count;
}

static mock_frame *frame_of(const ag_snapshot *snapshot)
{
    size_t capacity = ag_snapshot_table_rows(snapshot);
    mock_frame *frame = must_allocate(1, sizeof *frame + capacity * sizeof *frame->drawn);
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);)
        if (each.info->location.page_id)
            frame->drawn[frame->count++] = *each.info;
    return frame;
}

mock_frame *mock_frame_begin(mock_gpu *mock, const ag_snapshot *snapshot)
{
    mock_frame *frame = frame_of(snapshot);
    LOCKED(mock);
    run_ordered(mock);
    mock_check_frame(mock, frame);
    frame->next = mock->frames;
    mock->frames = frame;
    return frame;
}

void mock_frame_end(mock_gpu *mock, mock_frame *frame)
{
    LOCKED(mock);
    mock_frame **link = &mock->frames;
    while (*link != frame)
        link = &(*link)->next;
    *link = frame->next;
    free(frame);
}

page_view mock_page(mock_gpu *mock, uint32_t page_id)
{
    LOCKED(mock);
    run_ordered(mock);
    const mock_texture *texture = mock_find_texture(mock, page_id);
    return texture && !texture->failed ? texture->texels : (page_view){.format = mock->spec.format};
}

mock_stats mock_get_stats(mock_gpu *mock)
{
    LOCKED(mock);
    return mock->stats;
}

const char *mock_first_hazard(mock_gpu *mock)
{
    return mock_get_stats(mock).hazards ? mock->first_hazard : "";
}

/* ---- For threads of the caller's ---- */

bool mock_take_one(mock_gpu *mock, mock_batch *batch)
{
    LOCKED(mock);
    const mock_job *job = take(mock);
    if (job)
        *batch = job->summary;
    return job;
}

bool mock_run_unlocked(mock_gpu *mock, uint64_t batch_id, bool spoil)
{
    pthread_mutex_lock(&mock->lock);
    const mock_job *job = find_job(mock, batch_id);
    REQUIRE(job);
    bool possible = can_run(mock, job);
    for (size_t i = 0; job->runnable && (possible || spoil) && i < job->batch.op_count; i++) {
        const ag_op *op = &job->batch.ops[i];
        const page_view *to = texels_of(mock, job, op->page),
                        *from = texels_of(mock, job, op->source_page);
        pthread_mutex_unlock(&mock->lock);
        write_op(to, from, op, spoil);
        pthread_mutex_lock(&mock->lock);
    }
    pthread_mutex_unlock(&mock->lock);
    return possible;
}

ag_status mock_report_unlocked(mock_gpu *mock, uint64_t batch_id, ag_report report)
{
    pthread_mutex_lock(&mock->lock);
    ag_atlas *atlas = mock->atlas;
    mock_job *job = find_job(mock, batch_id);
    if (job && report == AG_REPORT_ORDERED)
        job->summary.ordered = true;
    else if (job)
        retire(mock, job, report);
    pthread_mutex_unlock(&mock->lock);
    return ag_atlas_report(atlas, batch_id, report);
}

page_view mock_page_unlocked(const mock_gpu *mock, uint32_t index, uint32_t id)
{
    const mock_texture *texture = mock->newest_at_index[index];
    return texture && (!id || texture->page.id == id) ? texture->texels : (page_view){0};
}
