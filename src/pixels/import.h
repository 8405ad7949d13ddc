/* A sprite whose pixels are in a texture of the host's. Its gutter is made by copies too, since
 * those are all that every API has. */
#ifndef AG_PIXELS_IMPORT_H
#define AG_PIXELS_IMPORT_H

#include "pixels/pixels.h"

/* Each texel of a gutter's corner is a copy of its own. */
enum { AG_MOST_IMPORT_PAD = 16 };

/* All that such an upload keeps in its storage. */
typedef struct ag_import_source {
    uint64_t texture;
    uint32_t x, y;
} ag_import_source;

#endif
