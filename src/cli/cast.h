/* The demo's actors, as the game thread sees them: each shows an image until it expires. */
#ifndef AG_CLI_CAST_H
#define AG_CLI_CAST_H

#include "atlasgate/atlas.h"
#include "cli/dice.h"
#include "cli/stage.h"

#define DEMO_GUTTER 1u

typedef struct actor {
    uint64_t last_frame;
    uint64_t area; /* with the gutter; 0 while it is off stage */
} actor;

/* Starts zeroed but for the first two. */
typedef struct cast {
    ag_atlas *atlas;
    stage *scene;
    dice luck;
    uint64_t area;
    uint32_t *deck; /* image indices, dealt in turn so that every image gets its use */
    size_t dealt;
    actor actors[MOST_ACTORS];
} cast;

bool shuffle_deck(cast *self, failure *why);
void free_deck(cast *self);

/* Brings on up to `most` actors, while they cover less than `area`. */
bool enter_actors(cast *self, uint64_t frame, uint64_t area, uint32_t most, failure *why);
/* Removes those whose time is up, and gives a few others a new image. */
bool age_actors(cast *self, uint64_t frame, failure *why);
/* Removes actors at random until they cover at most `area`, or one is left. */
bool rout_actors(cast *self, uint64_t area, failure *why);

#endif
