/* A battle whose fighters come and go in waves. Loader threads paint them and change the atlas. */
#ifndef BATTLE_H
#define BATTLE_H

#include "renderers/scene.h"

enum { FIGHTERS = 256 };

typedef struct battle battle;

battle *battle_start(ag_atlas *atlas);
/** Lets the loaders make one more frame's changes. It does not wait for them. */
void battle_advance(battle *fight);
/** Waits for the loaders. The battle can still be drawn. */
void battle_stop(battle *fight);
void battle_free(battle *fight);

/** Writes a quad for each fighter that `snapshot` shows, for a square view of `side` pixels with y
 *  downwards, and returns how many. */
uint32_t battle_quads(const battle *fight, const ag_snapshot *snapshot, float side,
                      quad quads[FIGHTERS]);

#endif
