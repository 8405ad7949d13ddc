/* The mock's side of the seam, and the life of a batch. */
#include "support/image.h"
#include "support/mock_internal.h"
#include "support/must_allocate.h"

static bool is_page_op(const mock_job *job)
{
    return !job->malformed && (job->summary.creates || job->summary.destroys);
}

static bool can_run(const mock_backend *mock, const mock_job *job)
{
    if (job->malformed)
        return false;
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

static void mark_begun(mock_backend *mock, const mock_job *job)
{
    if (mock->last_turn_begun < job->turn)
        mock->last_turn_begun = job->turn;
}

static void run(mock_backend *mock, mock_job *job)
{
    for (size_t i = 0; !job->ran && i < job->batch.op_count; i++)
        if (mock_op_has_pixels(&job->batch.ops[i]))
            mock_run_op(mock, &job->batch.ops[i], job->turn);
    job->ran = true;
    mark_begun(mock, job);
}

static void run_ordered(mock_backend *mock)
{
    for (mock_job *job = mock->jobs; job; job = job->next)
        if (job->summary.ordered && !job->ran && can_run(mock, job))
            run(mock, job);
}

static void send_report(mock_backend *mock, const mock_job *job, ag_report report)
{
    ag_status status = ag_atlas_report(mock->atlas, job->batch.id, report);
    if (status != AG_OK)
        mock_hazard(mock, "report %d of batch %llu was refused: %s", (int)report,
                    (unsigned long long)job->batch.id, ag_status_text(status));
}

static void end(mock_backend *mock, mock_job *job, ag_report report)
{
    if (report != AG_REPORT_CANCELLED)
        mark_begun(mock, job);
    if (is_page_op(job))
        mock_end_page_op(mock, job, report);
    mock_job **link = &mock->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    send_report(mock, job, report);
    free(job);
}

static void fail(mock_backend *mock, mock_job *job)
{
    for (size_t i = 0; !job->malformed && i < job->batch.op_count; i++) {
        const ag_op *op = &job->batch.ops[i];
        if (mock_op_has_pixels(op))
            mock_write_junk(mock, mock_texture_as_of(mock, op->page.id, job->turn), op->region);
    }
    end(mock, job, AG_REPORT_FAILED);
}

static bool cancel_from(mock_backend *mock, mock_job *job)
{
    if (job->turn <= mock->last_turn_begun)
        return false;
    for (mock_job *next; job; job = next) {
        next = job->next;
        end(mock, job, AG_REPORT_CANCELLED);
    }
    return true;
}

static void proceed(mock_backend *mock, mock_job *job, mock_action action)
{
    if (action == MOCK_FAIL || !can_run(mock, job)) {
        fail(mock, job);
    } else if (action != MOCK_ORDER) {
        if (action == MOCK_FINISH)
            run(mock, job);
        end(mock, job, AG_REPORT_FINISHED);
    } else if (!job->summary.ordered) {
        job->summary.ordered = true;
        send_report(mock, job, AG_REPORT_ORDERED);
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

static bool settle(mock_backend *mock, mock_job *job, mock_action action)
{
    if (action == MOCK_HOLD)
        return true;
    if (action == MOCK_CANCEL)
        return cancel_from(mock, job);
    for (mock_job *earlier = mock->jobs, *next; earlier != job; earlier = next) {
        next = earlier->next;
        if (must_follow(job, earlier, action))
            proceed(mock, earlier, action);
    }
    proceed(mock, job, action);
    return true;
}

static void summarize(mock_backend *mock, mock_job *job)
{
    mock_batch *summary = &job->summary;
    summary->id = job->batch.id;
    for (size_t i = 0; i < job->batch.op_count; i++) {
        const ag_op *op = &job->batch.ops[i];
        bool copy = op->kind == AG_OP_COPY;
        summary->creates += op->kind == AG_OP_CREATE_PAGE;
        summary->destroys += op->kind == AG_OP_DESTROY_PAGE;
        summary->uploads += op->kind == AG_OP_UPLOAD;
        summary->barriers += op->kind == AG_OP_BARRIER;
        summary->copies += copy;
        mock->stats.scratch_copies += copy && op->page.id == AG_SCRATCH_PAGE;
        mock->stats.same_page_copies += copy && op->page.id == op->source_page.id;
    }
    mock->stats.batches++;
    mock->stats.uploads += summary->uploads;
    mock->stats.copies += summary->copies;
}

static size_t take_all(mock_backend *mock, mock_action action)
{
    size_t count = 0;
    for (ag_batch batch; mock->atlas && ag_atlas_take_batch(mock->atlas, &batch); count++) {
        mock_job *job = must_allocate(1, sizeof *job);
        *job = (mock_job){.batch = batch, .turn = ++mock->last_turn};
        summarize(mock, job);
        job->malformed = !mock_check_job(mock, job);
        if (is_page_op(job))
            mock_take_page_op(mock, job);
        mock_job **link = &mock->jobs;
        while (*link)
            link = &(*link)->next;
        *link = job;
        settle(mock, job, action == MOCK_CANCEL ? MOCK_HOLD : action);
    }
    return count;
}

/* ---- The seam ---- */

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    mock_backend *mock = user;
    ag_status status = AG_BUSY;
    pthread_mutex_lock(&mock->lock);
    if (!mock->atlas) {
        mock->atlas = atlas;
        mock->spec = *spec;
        status = AG_OK;
    }
    pthread_mutex_unlock(&mock->lock);
    return status;
}

static void drain(void *user)
{
    mock_backend *mock = user;
    pthread_mutex_lock(&mock->lock);
    take_all(mock, mock->desc.on_drain);
    pthread_mutex_unlock(&mock->lock);
}

static void detach(void *user)
{
    mock_backend *mock = user;
    pthread_mutex_lock(&mock->lock);
    if (mock->jobs)
        mock_hazard(mock, "detached while a batch is unreported");
    for (mock_job *job; (job = mock->jobs); free(job))
        mock->jobs = job->next;
    mock_free_textures(mock);
    mock->atlas = NULL;
    pthread_mutex_unlock(&mock->lock);
}

/* ---- For the test ---- */

mock_backend *mock_create(const mock_desc *desc)
{
    mock_backend *mock = must_allocate(1, sizeof *mock);
    pthread_mutex_init(&mock->lock, NULL);
    if (desc)
        mock->desc = *desc;
    mock->seam = (ag_backend){.struct_size = sizeof mock->seam,
                              .copy_mode = mock->desc.copy_mode,
                              .batch_bytes = mock->desc.batch_bytes,
                              .user = mock,
                              .attach = attach,
                              .drain = mock->desc.no_drain ? NULL : drain,
                              .detach = detach};
    return mock;
}

void mock_destroy(mock_backend *mock)
{
    if (!mock)
        return;
    detach(mock);
    while (mock->frames)
        mock_frame_end(mock, mock->frames);
    pthread_mutex_destroy(&mock->lock);
    free(mock);
}

const ag_backend *mock_seam(mock_backend *mock)
{
    return &mock->seam;
}

void mock_set_on_drain(mock_backend *mock, mock_action action)
{
    pthread_mutex_lock(&mock->lock);
    mock->desc.on_drain = action;
    pthread_mutex_unlock(&mock->lock);
}

void mock_fail_page_creations(mock_backend *mock, uint32_t count)
{
    pthread_mutex_lock(&mock->lock);
    mock->creations_to_fail = count;
    pthread_mutex_unlock(&mock->lock);
}

void mock_lose_device(mock_backend *mock)
{
    pthread_mutex_lock(&mock->lock);
    for (const mock_texture *lost = mock->textures; lost; lost = lost->next)
        mock_write_junk(mock, lost, (ag_rect){0, 0, lost->page.width, lost->page.height});
    ag_atlas_report_device_lost(mock->atlas);
    pthread_mutex_unlock(&mock->lock);
}

size_t mock_take(mock_backend *mock, mock_action action)
{
    pthread_mutex_lock(&mock->lock);
    size_t count = take_all(mock, action);
    pthread_mutex_unlock(&mock->lock);
    return count;
}

static size_t list_jobs(const mock_backend *mock, mock_batch *batches, size_t capacity)
{
    size_t count = 0;
    for (const mock_job *job = mock->jobs; job; job = job->next, count++)
        if (count < capacity)
            batches[count] = job->summary;
    return count;
}

size_t mock_unfinished(mock_backend *mock, mock_batch *batches, size_t capacity)
{
    pthread_mutex_lock(&mock->lock);
    size_t count = list_jobs(mock, batches, capacity);
    pthread_mutex_unlock(&mock->lock);
    return count;
}

bool mock_settle(mock_backend *mock, uint64_t batch_id, mock_action action)
{
    pthread_mutex_lock(&mock->lock);
    mock_job *job = mock->jobs;
    while (job && job->batch.id != batch_id)
        job = job->next;
    bool done = job && settle(mock, job, action);
    pthread_mutex_unlock(&mock->lock);
    return done;
}

size_t mock_settle_all(mock_backend *mock, mock_action action)
{
    pthread_mutex_lock(&mock->lock);
    size_t count = list_jobs(mock, NULL, 0);
    for (mock_job *job = mock->jobs, *next; job; job = next) {
        next = job->next;
        if (!settle(mock, job, action))
            count--;
        else if (action == MOCK_CANCEL)
            break;
    }
    pthread_mutex_unlock(&mock->lock);
    return count;
}

static mock_frame *frame_of(const ag_snapshot *snapshot)
{
    size_t capacity = ag_snapshot_table_rows(snapshot);
    mock_frame *frame = must_allocate(1, sizeof *frame + capacity * sizeof *frame->drawn);
    uint32_t cursor = 0;
    for (ag_sprite_info info; ag_snapshot_changes(snapshot, 0, &cursor, &info, 1);)
        if (info.location.page_id)
            frame->drawn[frame->count++] = info;
    return frame;
}

mock_frame *mock_frame_begin(mock_backend *mock, const ag_snapshot *snapshot)
{
    mock_frame *frame = frame_of(snapshot);
    pthread_mutex_lock(&mock->lock);
    run_ordered(mock);
    mock_check_frame(mock, frame);
    frame->next = mock->frames;
    mock->frames = frame;
    pthread_mutex_unlock(&mock->lock);
    return frame;
}

void mock_frame_end(mock_backend *mock, mock_frame *frame)
{
    pthread_mutex_lock(&mock->lock);
    mock_frame **link = &mock->frames;
    while (*link != frame)
        link = &(*link)->next;
    *link = frame->next;
    pthread_mutex_unlock(&mock->lock);
    free(frame);
}

page_view mock_page(mock_backend *mock, uint32_t page_id)
{
    pthread_mutex_lock(&mock->lock);
    run_ordered(mock);
    page_view view = mock_view(mock, mock_find_texture(mock, page_id));
    pthread_mutex_unlock(&mock->lock);
    return view;
}

size_t mock_count_wrong(mock_backend *mock, const ag_snapshot *snapshot)
{
    mock_frame *frame = frame_of(snapshot);
    size_t wrong = 0;
    for (size_t i = 0; i < frame->count; i++) {
        page_view page = mock_page(mock, frame->drawn[i].location.page_id);
        wrong += image_count_wrong(&page, &frame->drawn[i].location);
    }
    free(frame);
    return wrong;
}

mock_stats mock_get_stats(mock_backend *mock)
{
    pthread_mutex_lock(&mock->lock);
    mock_stats stats = mock->stats;
    pthread_mutex_unlock(&mock->lock);
    return stats;
}

const char *mock_first_hazard(mock_backend *mock)
{
    return mock_get_stats(mock).hazards ? mock->first_hazard : "";
}
