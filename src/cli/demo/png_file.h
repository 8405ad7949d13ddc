/* PNG files, through libpng. */
#ifndef AG_CLI_DEMO_PNG_FILE_H
#define AG_CLI_DEMO_PNG_FILE_H

#include "cli/common/failure.h"
#include "cli/common/image.h"

#include <stdio.h>

#define MAX_IMAGE_SIDE 4096u

/* Any kind of PNG, as the samples that it stores: no gamma or colour profile is applied. One that
 * is too large, or needs more than `bytes_left`, is refused before its pixels are allocated. */
bool read_png(FILE *file, size_t bytes_left, image *picture, failure *why);

bool write_png(FILE *file, const image *picture, failure *why);

#endif
