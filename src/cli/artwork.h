/* The demo's own sprites: portraits, skill icons and decals, the same in every run. */
#ifndef AG_CLI_ARTWORK_H
#define AG_CLI_ARTWORK_H

#include "cli/failure.h"
#include "cli/image.h"

bool draw_artwork(image_set *images, failure *why);

#endif
