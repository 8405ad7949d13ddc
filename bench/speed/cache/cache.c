/* A cache at its cap: the frames that lack a sprite, and the sprites that have to be added again.
 *
 * The atlas has its defaults, and the flags that the manual recommends. One rival is a shelf
 * allocator that, when an add does not fit, evicts the least recently used sprites that no frame in
 * flight draws. The other is an ideal cache of 70% of the cap, in which only area counts. */
#include "benchmarks.h"
#include "cache/scenes.h"
#include "common/hosts.h"
#include "rivals/shelf.h"

#include <sys/queue.h>

enum { IDEAL_PERCENT = 70, QUICK_FRAMES = 60 };

typedef enum cache_kind { NO_THREADS, THREADS, SHELF, IDEAL, KINDS } cache_kind;

typedef struct entry {
    bool was_added;
    ag_sprite sprite;
    /* The rivals': */
    TAILQ_ENTRY(entry) link;
    uint64_t area; /* 0 unless it is in the cache */
    uint32_t last_frame;
    shelf_place place;
} entry;

typedef struct cache {
    entry *entries; /* by key */
    uint64_t frames_missed, added_again;
    host *host;
    shelf_atlas *shelf;
    uint64_t area_left; /* in the ideal one */
    TAILQ_HEAD(, entry) by_use;
    void *pixels;
} cache;

static void count_add(cache *self, entry *added)
{
    self->added_again += added->was_added;
    added->was_added = true;
}

static bool draw_with_atlas(cache *self, const cache_scene *scene)
{
    ag_atlas *atlas = self->host->atlas;
    for (const wanted_sprite *next = scene->wanted; next < scene->wanted + scene->count; next++) {
        entry *wanted = &self->entries[next->key];
        if (ag_atlas_find(atlas, &next->key, sizeof next->key, &wanted->sprite) == AG_OK)
            continue;
        ag_sprite_desc desc = {.struct_size = sizeof desc,
                               .flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM,
                               .width = next->width,
                               .height = next->height,
                               .pixels = self->pixels,
                               .key = &next->key,
                               .key_size = sizeof next->key};
        if (ag_atlas_add(atlas, &desc, &wanted->sprite, NULL) == AG_OK)
            count_add(self, wanted);
    }
    /* A change that fails is a sprite that is missing, which is counted below. */
    (void)host_flush(self->host);
    host_draw(self->host);
    const ag_snapshot *snapshot = host_drawn(self->host);
    bool is_whole = true;
    ag_location at;
    for (uint32_t i = 0; i < scene->count; i++)
        is_whole &=
            ag_snapshot_lookup(snapshot, self->entries[scene->wanted[i].key].sprite, &at) == AG_OK;
    end_frame(self->host);
    return is_whole;
}

static bool take_room(cache *self, const wanted_sprite *size, entry *added)
{
    if (self->shelf)
        return shelf_allocate(self->shelf, size->width + 2 * GUTTER, size->height + 2 * GUTTER,
                              &added->place);
    if (area_with_gutter(size) > self->area_left)
        return false;
    self->area_left -= area_with_gutter(size);
    return true;
}

static bool evict_oldest(cache *self, uint32_t frame)
{
    entry *oldest = TAILQ_FIRST(&self->by_use);
    if (!oldest || oldest->last_frame + (self->shelf ? FRAMES_IN_FLIGHT : 0) >= frame)
        return false;
    TAILQ_REMOVE(&self->by_use, oldest, link);
    if (self->shelf)
        shelf_free(self->shelf, oldest->place);
    else
        self->area_left += oldest->area;
    oldest->area = 0;
    return true;
}

static bool use_in_rival(cache *self, const wanted_sprite *size, uint32_t frame)
{
    entry *used = &self->entries[size->key];
    if (used->area) {
        TAILQ_REMOVE(&self->by_use, used, link);
    } else {
        while (!take_room(self, size, used))
            if (!evict_oldest(self, frame))
                return false;
        used->area = area_with_gutter(size);
        count_add(self, used);
    }
    used->last_frame = frame;
    TAILQ_INSERT_TAIL(&self->by_use, used, link);
    return true;
}

static bool draw_with_rival(cache *self, const cache_scene *scene, uint32_t frame)
{
    bool is_whole = true;
    for (uint32_t i = 0; i < scene->count; i++)
        is_whole &= use_in_rival(self, &scene->wanted[i], frame);
    return is_whole;
}

static void play(const settings *run, cache_scene *scene, cache_kind kind)
{
    static const char *const names[KINDS] = {"atlasgate", "atlasgate with threads",
                                             "shelf with LRU", "ideal LRU of 70%"};
    uint64_t page_area = (uint64_t)scene->page_width * scene->page_height;
    cache self = {.entries = must_allocate(scene->key_count, sizeof *self.entries),
                  .area_left = page_area * scene->max_pages * IDEAL_PERCENT / 100,
                  .pixels = must_allocate(page_area, 1)};
    TAILQ_INIT(&self.by_use);
    if (kind == SHELF)
        self.shelf = shelf_create(scene->page_width, scene->page_height, scene->max_pages);
    else if (kind != IDEAL)
        self.host = start_renderer(kind == THREADS, (mock_desc){0},
                                   (ag_atlas_desc){.format = AG_FORMAT_R8,
                                                   .page_width = scene->page_width,
                                                   .page_height = scene->page_height,
                                                   .max_pages = scene->max_pages});

    uint32_t frames =
        run->quick ? MIN(scene->frame_count, (uint32_t)QUICK_FRAMES) : scene->frame_count;
    for (uint32_t frame = 0; frame < frames; frame++) {
        scene->advance(scene, frame);
        self.frames_missed +=
            !(self.host ? draw_with_atlas(&self, scene) : draw_with_rival(&self, scene, frame));
        if (kind == THREADS)
            pause_between_frames(run);
    }
    if (kind != IDEAL)
        report_value("cache misses", scene->name, names[kind],
                     100.0 * (double)self.frames_missed / frames);
    report_value("cache re-adds", scene->name, names[kind], (double)self.added_again);

    if (self.host)
        host_destroy(self.host);
    if (self.shelf)
        shelf_destroy(self.shelf);
    free(self.pixels);
    free(self.entries);
}

static void compare(const settings *run, cache_scene scene)
{
    for (cache_kind kind = 0; kind < KINDS; kind++)
        if (kind != THREADS || !scene.trace) /* the pauses of a trace's many frames take too long */
            play(run, &scene, kind);
    free_scene(&scene);
}

void bench_cache(const settings *run)
{
    compare(run, zooming_scene());
    compare(run, scrolling_scene());
    compare(run, screens_scene());
    for (const bench_trace *next = run->traces; next < run->traces + run->trace_count; next++)
        if (next->has_glyphs)
            compare(run, trace_scene(next));
}
