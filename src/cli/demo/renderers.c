#include "cli/demo/renderers.h"

#include "cli/common/console.h"

#include <math.h>
#include <string.h>

#define ACTORS_PER_JOB 128u
#define FENCE_SECONDS 0.008 /* how long a frame is in flight */

/* The texels that the location's UVs span, if they lie on the page. */
static bool follow_uvs(const ag_location *at, uint32_t page_side, ag_rect *rect)
{
    float side = (float)page_side;
    long left = lrintf(at->u0 * side), top = lrintf(at->v0 * side);
    long right = lrintf(at->u1 * side), bottom = lrintf(at->v1 * side);
    *rect = (ag_rect){(uint32_t)left, (uint32_t)top, (uint32_t)(right - left),
                      (uint32_t)(bottom - top)};
    return 0 <= left && left < right && right <= (long)page_side && 0 <= top && top < bottom &&
           bottom <= (long)page_side;
}

static void draw_actor(renderer *self, uint32_t actor, const ag_location *at)
{
    const demo_scene *scene = self->all->scene;
    uint32_t index = (uint32_t)at->user_data % (uint32_t)scene->images->count;
    readback shown = {.page_index = at->page_index};
    failure ignored;
    bool found = at->user_data == sprite_tag(actor, index) &&
                 follow_uvs(at, scene->page_side, &shown.rect) &&
                 scene->backend->read(scene->backend, &shown, 1, &ignored);
    check_pixels(&self->tally, found ? &shown : NULL, &scene->images->items[index]);
}

static void draw_job(renderer *self, const ag_snapshot *snapshot, uint32_t first_actor)
{
    ag_sprite sprites[ACTORS_PER_JOB];
    ag_location locations[ACTORS_PER_JOB];
    for (uint32_t i = 0; i < ACTORS_PER_JOB; i++)
        sprites[i] = sprite_of(self->all->scene, first_actor + i);
    ag_snapshot_lookup_batch(snapshot, sprites, ACTORS_PER_JOB, locations);
    for (uint32_t i = 0; i < ACTORS_PER_JOB; i++)
        if (locations[i].flags & AG_LOCATION_VISIBLE)
            draw_actor(self, first_actor + i, &locations[i]);
}

/* As a GPU would: it samples some time after the snapshot was taken. */
static void draw_held_frame(renderer *self)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(self->all->scene->mapping);
    sleep_until(seconds_now() + FENCE_SECONDS);
    for (uint32_t actor = 0; actor < MOST_ACTORS; actor += ACTORS_PER_JOB)
        draw_job(self, snapshot, actor);
    ag_snapshot_release(snapshot);
}

/* As a software renderer would: one read section for each job. */
static void draw_in_sections(renderer *self)
{
    for (uint32_t actor = 0; actor < MOST_ACTORS; actor += ACTORS_PER_JOB) {
        const ag_snapshot *snapshot = ag_read_begin(self->all->scene->mapping);
        draw_job(self, snapshot, actor);
        ag_read_end(snapshot);
    }
}

static void *render(void *argument)
{
    renderer *self = argument;
    for (bool last = false; !last;) {
        last = atomic_load(&self->all->stopping);
        draw_held_frame(self);
        draw_in_sections(self);
    }
    return NULL;
}

bool start_renderers(renderers *self, const demo_scene *scene, uint32_t count, failure *why)
{
    self->scene = scene;
    for (; self->count < count; self->count++) {
        renderer *next = &self->each[self->count];
        next->all = self;
        int error = pthread_create(&next->thread, NULL, render, next);
        if (error) {
            describe_failure(why, "cannot start a render thread: %s", strerror(error));
            mention_memory_limit(why);
            return false;
        }
    }
    return true;
}

pixel_tally stop_renderers(renderers *self)
{
    atomic_store(&self->stopping, true);
    pixel_tally sum = {0};
    for (renderer *next = self->each; next < self->each + self->count; next++) {
        pthread_join(next->thread, NULL);
        sum.checked += next->tally.checked;
        sum.wrong += next->tally.wrong;
    }
    return sum;
}
