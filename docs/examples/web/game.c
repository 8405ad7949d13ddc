#include "game.h"

#include "cli/demo/artwork.h"

#include <emscripten/html5.h>
#include <stdio.h>

enum { MOVE_BUDGET = PAGE_SIDE * PAGE_SIDE / 16 };

static void *find_function(void *user, const char *name)
{
    (void)user;
    return emscripten_webgl_get_proc_address(name);
}

static void write_log(void *user, ag_log_level level, const char *message)
{
    (void)user;
    (void)level;
    fprintf(stderr, "atlasgate: %s\n", message);
}

static void observe(void *user, const ag_event *event)
{
    game *self = user;
    history *past = &self->histories[actor_of(&event->location)];
    if (event->kind == AG_EVENT_PLACED && event->sprite.bits != past->sprite.bits)
        *past = (history){.sprite = event->sprite, .placed = self->frame};
    else if (event->kind == AG_EVENT_MOVED)
        past->moved = self->frame;
}

static bool create_atlas(game *self, failure *why)
{
    ag_logger logger = {.write = write_log};
    ag_gl_desc gl_desc = {
        .struct_size = sizeof gl_desc, .logger = &logger, .get_proc_address = find_function};
    if (!succeeded("create the back end", ag_gl_create(&gl_desc, &self->gl), why))
        return false;
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_ATLAS_NO_THREADS,
        .backend = ag_gl_backend(self->gl),
        .page_width = PAGE_SIDE,
        .max_pages = MAX_PAGES,
        .gutter = DEMO_GUTTER,
        .move_budget = MOVE_BUDGET,
        .logger = &logger,
        .user = self,
        .observe = observe,
    };
    return succeeded("create the atlas", ag_atlas_create(&desc, &self->atlas), why);
}

bool game_start(game *self, failure *why)
{
    if (!draw_artwork(&self->images, why) || !create_atlas(self, why))
        return false;
    self->scene.images = &self->images;
    self->scene.page_side = PAGE_SIDE;
    self->actors.atlas = self->atlas;
    self->actors.scene = &self->scene;
    return shuffle_images(&self->actors, why);
}

bool game_advance(game *self, failure *why)
{
    if (self->frame % FRAMES_PER_TURN == 0 &&
        !advance_waves(&self->actors, self->frame / FRAMES_PER_TURN, why))
        return false;
    self->frame++;

    ag_snapshot_release(self->snapshot); /* its draws have been issued */
    ag_atlas_tick(self->atlas);
    ag_atlas_reclaim(self->atlas); /* these two stand in for the atlas's threads */
    ag_atlas_step(self->atlas);
    ag_status status = ag_atlas_flush(self->atlas, NULL, NULL);
    self->snapshot = ag_snapshot_acquire(ag_atlas_mapping(self->atlas));

    uint32_t cursor = 0;
    self->sprite_count =
        ag_snapshot_changes(self->snapshot, 0, &cursor, self->sprites, MOST_ACTORS);
    return status == AG_PENDING || lacked_room(status) || succeeded("flush", status, why);
}

void game_set_compaction(game *self, bool is_on)
{
    ag_atlas_set_move_budget(self->atlas, is_on ? MOVE_BUDGET : 0);
}
