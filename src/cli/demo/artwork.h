/* The demo's own sprites: portraits, skill icons and decals, the same in every run. */
#ifndef AG_CLI_DEMO_ARTWORK_H
#define AG_CLI_DEMO_ARTWORK_H

#include "cli/common/failure.h"
#include "cli/common/image.h"

bool draw_artwork(image_set *images, failure *why);

#endif
