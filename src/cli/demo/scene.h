/* What the demo's game thread and its render threads share. */
#ifndef AG_CLI_DEMO_SCENE_H
#define AG_CLI_DEMO_SCENE_H

#include "atlasgate/snapshot.h"
#include "cli/backend/backend.h"

#include <stdatomic.h>

#define MOST_ACTORS 8192u

typedef struct demo_scene {
    const ag_mapping *mapping;
    cli_backend *backend; /* one that any thread may read */
    const image_set *images;
    uint32_t page_side;
    /* The bits of each actor's sprite, or 0. Relaxed: a handle is only a name, and a lookup of one
     * that is too new or too old for a snapshot draws nothing. */
    _Atomic uint64_t sprites[MOST_ACTORS];
} demo_scene;

/* A sprite's user data says whose it is and which image it shows, since an update changes that
 * at a moment that only the snapshot knows. */
static inline uint64_t sprite_tag(uint32_t actor, uint32_t image_index)
{
    return (uint64_t)actor << 32 | image_index;
}

static inline ag_sprite sprite_of(const demo_scene *scene, uint32_t actor)
{
    return (ag_sprite){atomic_load_explicit(&scene->sprites[actor], memory_order_relaxed)};
}

#endif
