/* Threads that look sprites up as fast as they can, section after section, until they are paused.
 */
#ifndef BENCH_COMMON_BUSY_READERS_H
#define BENCH_COMMON_BUSY_READERS_H

#include "atlasgate/snapshot.h"

typedef struct busy_readers busy_readers;

/* They start paused. `sprites` is copied. */
busy_readers *busy_readers_create(unsigned readers, const ag_mapping *mapping,
                                  const ag_sprite *sprites, size_t count);
void busy_readers_destroy(busy_readers *readers);

void busy_readers_resume(busy_readers *readers);
void busy_readers_pause(busy_readers *readers);

#endif
