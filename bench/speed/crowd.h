/* Threads that look sprites up as fast as they can, section after section, until they are paused.
 */
#ifndef BENCH_CROWD_H
#define BENCH_CROWD_H

#include "atlasgate/snapshot.h"

typedef struct crowd crowd;

/* They start paused. `sprites` is copied. */
crowd *crowd_create(unsigned readers, const ag_mapping *mapping, const ag_sprite *sprites,
                    size_t count);
void crowd_destroy(crowd *readers);

void crowd_resume(crowd *readers);
void crowd_pause(crowd *readers);

#endif
