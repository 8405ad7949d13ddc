/* Waves of actors come and go while the atlas compacts. Then compaction is held back while the
 * pages are filled and half emptied, which leaves them fragmented, and it is let go again.
 * The render threads draw all the while. */
#include "cli/demo/battle.h"

#include "cli/common/console.h"
#include "cli/demo/actors.h"
#include "cli/demo/latency.h"
#include "cli/demo/page_picture.h"
#include "cli/demo/renderers.h"

#include <math.h>
#include <stdlib.h>

#define FRAME_SECONDS (1.0 / 60)
#define WAVES_SHARE 0.9 /* of the time; the rest is for the last compaction */
#define SPRITES_PER_PAGE 80
#define USUAL_PAGE_SIDE 2048u /* only a large image makes a page larger */
#define ADDS_PER_FLUSH 16
#define MOST_COMPACTIONS 8
#define MOST_FRAMES_WAITED 30

/* The actors' area, in pages. */
#define FILLED_PAGES 3.4
#define THINNED_PAGES 1.65

typedef struct battle {
    const battle_settings *settings;
    battle_result *result;
    failure *why;
    ag_threads *threads;
    ag_atlas *atlas;
    double page_area;
    double started, frame_due;
    progress bar;
    demo_scene scene;
    actor_set actors;
    renderers renderers;
    /* The observer's: */
    latencies commits;
    uint64_t last_commit_ns;
} battle;

static void observe(void *user, const ag_event *event)
{
    battle *self = user;
    /* The sprites of one commit come in a row with the same figure, which counts once. */
    if ((event->kind == AG_EVENT_PLACED || event->kind == AG_EVENT_MOVED) &&
        event->commit_ns != self->last_commit_ns) {
        record_latency(&self->commits, event->commit_ns);
        self->last_commit_ns = event->commit_ns;
    }
}

/* Large enough for the largest image, and small enough for the actors to fill several. */
static uint32_t choose_page_side(const image_set *images)
{
    uint32_t longest = 0;
    for (const image *next = images->items; next < images->items + images->count; next++) {
        longest = next->width > longest ? next->width : longest;
        longest = next->height > longest ? next->height : longest;
    }
    longest += 2 * DEMO_GUTTER;
    size_t mean_area = images->bytes / TEXEL_BYTES / images->count;
    uint32_t side = 64;
    while (side < USUAL_PAGE_SIDE && side * side < SPRITES_PER_PAGE * mean_area)
        side *= 2;
    /* Sprites just over half a page wide would each need a page of their own. */
    uint32_t least = longest < USUAL_PAGE_SIDE ? 2 * longest : longest;
    return side < least ? least : side;
}

static uint64_t pages_to_area(const battle *self, double pages)
{
    return (uint64_t)(pages * self->page_area);
}

static uint64_t move_budget(const battle *self)
{
    return pages_to_area(self, 0.25);
}

static bool create_atlas(battle *self)
{
    const battle_settings *settings = self->settings;
    ag_threads_desc threads = {.struct_size = sizeof threads,
                               .workers = settings->workers,
                               .allocator = settings->allocator,
                               .logger = settings->logger};
    if (!succeeded("start the atlas's threads", ag_threads_create(&threads, &self->threads),
                   self->why)) {
        mention_memory_limit(self->why);
        return false;
    }
    ag_atlas_desc desc = {.struct_size = sizeof desc,
                          .backend = settings->backend->seam,
                          .page_width = self->scene.page_side,
                          .gutter = DEMO_GUTTER,
                          .move_budget = move_budget(self),
                          .threads = self->threads,
                          .allocator = settings->allocator,
                          .logger = settings->logger,
                          .user = self,
                          .observe = observe};
    if (!succeeded("create the atlas", ag_atlas_create(&desc, &self->atlas), self->why))
        return false;
    self->scene.mapping = ag_atlas_mapping(self->atlas);
    self->actors.atlas = self->atlas;
    return true;
}

static double share_played(const battle *self)
{
    return (seconds_now() - self->started) / self->settings->seconds;
}

static bool end_frame(battle *self)
{
    totals *sums = &self->result->sums;
    ag_atlas_tick(self->atlas);
    sums->frames++;
    if (!update_totals(sums, self->atlas, self->why))
        return false;
    show_progress(&self->bar, share_played(self), "%u sprites on %u pages, %llu moved",
                  sums->atlas.sprites, sums->atlas.pages,
                  (unsigned long long)sums->atlas.sprites_moved);
    self->frame_due = fmax(self->frame_due + FRAME_SECONDS, seconds_now());
    sleep_until(self->frame_due);
    return true;
}

static bool play_waves(battle *self)
{
    while (share_played(self) < WAVES_SHARE)
        if (!advance_waves(&self->actors, self->result->sums.frames, self->why) || !end_frame(self))
            return false;
    return true;
}

/* Actors that found no room are simply not drawn. */
static bool flush(battle *self)
{
    ag_status status = ag_atlas_flush(self->atlas, NULL, NULL);
    return lacked_room(status) || succeeded("flush", status, self->why);
}

/* Plays frames until the render threads have let go of all that was vacated. */
static bool wait_for_readers(battle *self)
{
    const ag_atlas_stats *stats = &self->result->sums.atlas;
    for (int frame = 0; frame < MOST_FRAMES_WAITED; frame++) {
        if (!end_frame(self))
            return false;
        if (stats->waiting_area == 0 && stats->reserved_area == 0)
            break;
    }
    return true;
}

/* A few at a time, since the atlas would sort one large batch by size. */
static bool fill_pages(battle *self)
{
    uint64_t area = pages_to_area(self, FILLED_PAGES);
    for (uint32_t sent = 0; sent < MOST_ACTORS && self->actors.area < area; sent += ADDS_PER_FLUSH)
        if (!add_actors(&self->actors, 0, area, ADDS_PER_FLUSH, self->why) || !flush(self))
            return false;
    return true;
}

static bool fragment(battle *self)
{
    ag_atlas_set_move_budget(self->atlas, 0);
    return remove_random_actors(&self->actors, 0, self->why) && flush(self) &&
           wait_for_readers(self) && fill_pages(self) &&
           remove_random_actors(&self->actors, pages_to_area(self, THINNED_PAGES), self->why) &&
           flush(self);
}

static bool compact(battle *self)
{
    ag_atlas_set_move_budget(self->atlas, move_budget(self));
    while (share_played(self) < 1)
        if (!end_frame(self))
            return false;
    /* Frames in flight keep vacated space, so one round may leave something for the next. */
    const ag_atlas_stats *stats = &self->result->sums.atlas;
    for (int round = 0; round < MOST_COMPACTIONS; round++) {
        uint64_t moved = stats->sprites_moved;
        ag_serial serial;
        if (!wait_for_readers(self) ||
            !succeeded("compact", ag_atlas_compact(self->atlas, &serial), self->why) ||
            !succeeded("compact", ag_atlas_wait(self->atlas, serial, AG_FOREVER), self->why) ||
            !end_frame(self))
            return false;
        if (stats->sprites_moved == moved)
            break;
    }
    return true;
}

static bool look_at_pages(battle *self, uint32_t *pages, image *picture)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(self->scene.mapping);
    ag_page first;
    *pages = (uint32_t)ag_snapshot_pages(snapshot, &first, 1);
    bool ok = !self->settings->draw_pictures ||
              draw_pages(&self->scene, snapshot, self->result->pages_before, picture, self->why);
    ag_snapshot_release(snapshot);
    return ok;
}

static bool play(battle *self)
{
    battle_result *result = self->result;
    self->bar = start_progress();
    self->started = self->frame_due = seconds_now();
    bool ok = play_waves(self) && fragment(self) &&
              look_at_pages(self, &result->pages_before, &result->before) && compact(self) &&
              look_at_pages(self, &result->pages_after, &result->after);
    clear_progress(&self->bar);
    result->pages_bound = (uint32_t)ceil((double)result->sums.atlas.live_area / self->page_area);
    return ok;
}

bool play_battle(const battle_settings *settings, battle_result *result, failure *why)
{
    *result = (battle_result){.page_side = choose_page_side(settings->images)};
    battle *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL(why, "out of memory");
    self->settings = settings;
    self->result = result;
    self->why = why;
    self->page_area = (double)result->page_side * result->page_side;
    self->scene.backend = settings->backend;
    self->scene.images = settings->images;
    self->scene.page_side = result->page_side;
    self->actors.scene = &self->scene;

    bool ok = shuffle_images(&self->actors, why) && create_atlas(self) &&
              start_renderers(&self->renderers, &self->scene, settings->readers, why) && play(self);

    result->sums.pixels = stop_renderers(&self->renderers);
    ag_status destroyed = ag_atlas_destroy(self->atlas);
    ag_threads_destroy(self->threads);
    result->commit_p50_us = latency_percentile(&self->commits, 50);
    result->commit_p99_us = latency_percentile(&self->commits, 99);
    free_actors(&self->actors);
    free(self);
    return ok && succeeded("destroy the atlas", destroyed, why);
}
