/* The pixel check of both commands: does a place in the atlas hold the image that it should? */
#ifndef AG_CLI_COMMON_PIXEL_CHECK_H
#define AG_CLI_COMMON_PIXEL_CHECK_H

#include "cli/backend/backend.h"

typedef struct pixel_tally {
    uint64_t checked, wrong;
} pixel_tally;

/* If `shown` is NULL or has another size, every pixel of `source` is wrong. */
void check_pixels(pixel_tally *tally, const readback *shown, const image *source);

#endif
