/* The demo's own sprites: portraits, skill icons and decals, the same in every run. */
#ifndef AG_CLI_DEMO_ARTWORK_H
#define AG_CLI_DEMO_ARTWORK_H

#include "cli/common/failure.h"
#include "cli/common/image.h"

/* In the order of their images. */
typedef enum artwork_kind { ART_PORTRAIT, ART_ICON, ART_BURST, ART_SPLAT, ART_SLASH } artwork_kind;

bool draw_artwork(image_set *images, failure *why);
artwork_kind kind_of_artwork(uint32_t image_index);

#endif
