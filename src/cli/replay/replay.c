/* With N frames in flight, each frame's snapshot is held through the next N frames. If N is more
 * than 1 and the back end can report late, the frame's batches finish only then too.
 *
 * A sprite's pixels are checked when it arrives at a place, and again in the last snapshot that
 * shows it there, just before that is released. Whatever overwrote it in between is still there
 * then, so this finds what checking every sprite in every frame would. */
#include "cli/replay/replay.h"

#include "cli/replay/observer.h"
#include "cli/replay/pixels.h"

#include <stdlib.h>

typedef struct frame_in_flight {
    const ag_trace_op *ops, *end;
    const ag_snapshot *snapshot;
    uint64_t fence;
} frame_in_flight;

typedef struct replay {
    const ag_trace *trace;
    const replay_settings *settings;
    failure *why;
    ag_atlas *atlas;
    bool reports_late;
    uint32_t frame; /* from 1; frame 0 has only the empty snapshot */
    frame_in_flight frames[MOST_FRAMES_IN_FLIGHT + 1];
    replay_observer observer;
    replay_pixels pixels;
    uint32_t flushes;     /* from 1 */
    uint32_t *changed_at; /* for each id, `flushes` at its last change */
} replay;

static bool has_no_error(replay *self)
{
    if (self->observer.error == AG_COPY_FAILED)
        return FAIL(self->why,
                    "the back end could not make or fill a page of %ux%u, most likely for lack of "
                    "memory; try a smaller --page or --max-pages",
                    self->settings->page_width, self->settings->page_height);
    return succeeded("place a sprite", self->observer.error, self->why);
}

static frame_in_flight *frame_at(replay *self, uint32_t number)
{
    return &self->frames[number % (self->settings->frames_in_flight + 1)];
}

static bool step(replay *self)
{
    return succeeded("step", ag_atlas_step(self->atlas), self->why) &&
           update_totals(&self->observer.result->sums, self->atlas, self->why) &&
           has_no_error(self);
}

/* Does the owner's work and the back end's, until neither has any left. */
static bool settle(replay *self)
{
    cli_backend *backend = self->settings->backend;
    do {
        if (!backend->finish(backend, self->why) || !step(self))
            return false;
    } while (self->observer.result->sums.atlas.waiting_for & AG_WAITING_FOR_BACKEND);
    return true;
}

/* Does the work that is due by now. */
static bool catch_up(replay *self)
{
    return self->reports_late ? step(self) : settle(self);
}

static bool flush(replay *self)
{
    self->flushes++;
    /* The observer hears of each miss. */
    ag_status status = ag_atlas_flush(self->atlas, NULL, NULL);
    if (!self->reports_late)
        return settle(self);
    /* A flush names failures first, and each only once. */
    if (status != AG_OK)
        status = ag_atlas_flush(self->atlas, NULL, NULL);
    /* Every change belongs to its own frame, so if the staging ring is full, wait for the GPU. */
    return status == AG_PENDING ? settle(self) : has_no_error(self);
}

static bool add(replay *self, uint32_t sprite)
{
    image source = sprite_pixels(&self->pixels, sprite);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = AG_SPRITE_BORROW_PIXELS,
                           .width = source.width,
                           .height = source.height,
                           .pixels = source.pixels,
                           .user_data = sprite};
    ag_sprite *handle = &self->observer.handles[sprite];
    ag_status status = ag_atlas_add(self->atlas, &desc, handle, NULL);
    if (status == AG_QUEUE_FULL) {
        if (!flush(self) || !settle(self))
            return false;
        status = ag_atlas_add(self->atlas, &desc, handle, NULL);
    }
    if (status != AG_TOO_LARGE)
        return succeeded("add a sprite", status, self->why);
    note_refusal(&self->observer, sprite, status);
    return true;
}

static bool remove_sprite(replay *self, uint32_t sprite)
{
    ag_sprite handle = self->observer.handles[sprite];
    if (handle.bits)
        return succeeded("remove a sprite", ag_atlas_remove(self->atlas, handle, NULL), self->why);
    note_removal(&self->observer, sprite);
    return true;
}

static bool apply(replay *self, const ag_trace_op *op)
{
    /* The log must give one id's changes in order, and a remove must know if its add fitted. */
    uint32_t *changed_at = &self->changed_at[self->trace->sprites[op->sprite].id];
    if (*changed_at == self->flushes && !flush(self))
        return false;
    bool ok = op->verb == AG_TRACE_ADD ? add(self, op->sprite) : remove_sprite(self, op->sprite);
    *changed_at = self->flushes;
    return ok;
}

static bool check_if_shown(replay *self, const ag_snapshot *snapshot, uint32_t sprite)
{
    ag_location location;
    return ag_snapshot_lookup(snapshot, self->observer.handles[sprite], &location) != AG_OK ||
           check_location(&self->pixels, sprite, &location, self->why);
}

/* Checks the sprites that frame `number` put somewhere: there, or else where they were before. */
static bool check_changes(replay *self, uint32_t number, bool at_old_place)
{
    const ag_snapshot *before = frame_at(self, number - 1)->snapshot;
    const ag_snapshot *after = frame_at(self, number)->snapshot;
    ag_sprite_info changes[128];
    uint64_t since = ag_snapshot_epoch(before);
    uint32_t cursor = 0;
    for (size_t count; (count = ag_snapshot_changes(after, since, &cursor, changes, 128));)
        for (const ag_sprite_info *change = changes; change < changes + count; change++) {
            uint32_t sprite = (uint32_t)change->location.user_data;
            if ((change->location.flags & AG_LOCATION_VISIBLE) &&
                !(at_old_place
                      ? check_if_shown(self, before, sprite)
                      : check_location(&self->pixels, sprite, &change->location, self->why)))
                return false;
        }
    return finish_checks(&self->pixels, self->why);
}

/* Checks the places that frame `number` vacated, in the last snapshot that shows them. */
static bool check_vacated(replay *self, uint32_t number)
{
    const frame_in_flight *frame = frame_at(self, number);
    if (!check_changes(self, number, true))
        return false;
    for (const ag_trace_op *op = frame->ops; op < frame->end; op++) {
        if (op->verb != AG_TRACE_REMOVE)
            continue;
        if (!check_if_shown(self, frame_at(self, number - 1)->snapshot, op->sprite))
            return false;
        self->observer.handles[op->sprite] = (ag_sprite){0};
    }
    return finish_checks(&self->pixels, self->why);
}

/* A survivor that the last snapshot does not show counts as wrong. */
static bool check_survivors(replay *self)
{
    for (uint32_t sprite = 0; sprite < self->trace->sprite_count; sprite++) {
        if (!self->observer.handles[sprite].bits)
            continue;
        ag_location location;
        (void)ag_snapshot_lookup(frame_at(self, self->frame)->snapshot,
                                 self->observer.handles[sprite], &location);
        if (!check_location(&self->pixels, sprite, &location, self->why))
            return false;
    }
    return finish_checks(&self->pixels, self->why);
}

/* The GPU is done with the frame, so what the next one vacated comes free. */
static bool retire_frame(replay *self, frame_in_flight *oldest)
{
    cli_backend *backend = self->settings->backend;
    ag_snapshot_release(oldest->snapshot);
    oldest->snapshot = NULL;
    return (!self->reports_late || backend->pass_fence(backend, oldest->fence, self->why)) &&
           succeeded("reclaim", ag_atlas_reclaim(self->atlas), self->why) && catch_up(self);
}

static bool play_frame(replay *self, const ag_trace_op *ops, const ag_trace_op *end)
{
    const replay_settings *settings = self->settings;
    uint32_t number = ++self->frame;
    frame_in_flight *now = frame_at(self, number);
    if (!retire_frame(self, now))
        return false;

    *now = (frame_in_flight){.ops = ops, .end = end};
    for (const ag_trace_op *op = ops; op < end; op++)
        if (!apply(self, op))
            return false;
    if (!flush(self) || (self->reports_late &&
                         !settings->backend->submit(settings->backend, &now->fence, self->why)))
        return false;

    ag_atlas_tick(self->atlas);
    if (!catch_up(self))
        return false;

    now->snapshot = ag_snapshot_acquire(ag_atlas_mapping(self->atlas));
    if (!check_changes(self, number, false) ||
        (number >= settings->frames_in_flight &&
         !check_vacated(self, number - settings->frames_in_flight + 1)))
        return false;
    replayed_frame frame = {.number = number,
                            .figures = end_observed_frame(&self->observer),
                            .snapshot = now->snapshot,
                            .previous = frame_at(self, number - 1)->snapshot};
    return !settings->on_frame || settings->on_frame(settings->user, &frame, self->why);
}

static bool play(replay *self)
{
    frame_at(self, 0)->snapshot = ag_snapshot_acquire(ag_atlas_mapping(self->atlas));
    const ag_trace_op *start = self->trace->ops;
    for (const ag_trace_op *op = start; op < self->trace->ops + self->trace->op_count; op++) {
        if (op->verb != AG_TRACE_FRAME)
            continue;
        if (!play_frame(self, start, op))
            return false;
        start = op + 1;
    }
    for (uint32_t age = self->settings->frames_in_flight - 1; age-- > 0;)
        if (age < self->frame && !check_vacated(self, self->frame - age))
            return false;
    return check_survivors(self);
}

static bool create_atlas(replay *self)
{
    const replay_settings *settings = self->settings;
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_ATLAS_NO_THREADS | (settings->gutter ? 0 : AG_ATLAS_NO_GUTTER) |
                 (settings->move_budget ? 0 : AG_ATLAS_NO_COMPACTION),
        .backend = settings->backend->seam,
        .page_width = settings->page_width,
        .page_height = settings->page_height,
        .max_pages = settings->max_pages,
        .gutter = settings->gutter,
        .move_budget = settings->move_budget,
        /* Reclaiming within a frame would free what the frame before may still draw. */
        .max_retired_bytes = UINT64_MAX,
        .allocator = settings->allocator,
        .logger = settings->logger,
        .user = &self->observer,
        .observe = observe_replay,
    };
    return succeeded("create the atlas", ag_atlas_create(&desc, &self->atlas), self->why);
}

bool run_replay(const ag_trace *trace, const replay_settings *settings, replay_result *result,
                failure *why)
{
    *result = (replay_result){0};
    replay self = {.trace = trace, .settings = settings, .why = why, .flushes = 1};
    self.reports_late = settings->frames_in_flight > 1 && settings->backend->submit;
    self.observer = (replay_observer){.trace = trace, .settings = settings, .result = result};
    self.observer.handles = calloc(trace->sprite_count + 1, sizeof *self.observer.handles);
    self.changed_at = calloc(trace->id_count + 1, sizeof *self.changed_at);
    bool ok = self.observer.handles && self.changed_at &&
              create_replay_pixels(&self.pixels, trace, settings->backend, settings->page_width,
                                   settings->page_height);
    ok = ok ? create_atlas(&self) && play(&self) : FAIL(why, "out of memory");
    result->sums.pixels = self.pixels.tally;

    for (uint32_t frame = 0; frame <= settings->frames_in_flight; frame++)
        ag_snapshot_release(self.frames[frame].snapshot);
    failure later;
    if (self.atlas && !settings->backend->finish(settings->backend, ok ? why : &later))
        ok = false;
    ag_status destroyed = ag_atlas_destroy(self.atlas);
    destroy_replay_pixels(&self.pixels);
    free(self.changed_at);
    free(self.observer.handles);
    return ok && succeeded("destroy the atlas", destroyed, why);
}
