/* The demo's actors, as the game thread sees them: each shows an image until it expires. */
#ifndef AG_CLI_DEMO_ACTORS_H
#define AG_CLI_DEMO_ACTORS_H

#include "atlasgate/atlas.h"
#include "cli/demo/random.h"
#include "cli/demo/scene.h"

#define DEMO_GUTTER 1u

typedef struct actor {
    uint64_t last_frame;
    uint64_t area; /* with the gutter; 0 while it has no sprite */
} actor;

/* Starts zeroed but for the first two. */
typedef struct actor_set {
    ag_atlas *atlas;
    demo_scene *scene;
    random_source random;
    uint64_t area;
    uint32_t *image_order; /* image indices, taken in turn so that every image is used */
    size_t images_used;
    actor actors[MOST_ACTORS];
} actor_set;

bool shuffle_images(actor_set *self, failure *why);
void free_actors(actor_set *self);

/* Adds up to `most` actors, while they cover less than `area`. */
bool add_actors(actor_set *self, uint64_t frame, uint64_t area, uint32_t most, failure *why);
/* Removes those whose time is up, gives a few others a new image, and adds as many as keep their
 * area swelling and ebbing between one page and five. */
bool advance_waves(actor_set *self, uint64_t frame, failure *why);
/* Removes actors at random until they cover at most `area`, or one is left. */
bool remove_random_actors(actor_set *self, uint64_t area, failure *why);

#endif
