/* A faster way to write the usual sprite: upright, uncompressed and without mips, in a gutter of
 * one texel that does not wrap, or in none. */
#ifndef AG_PIXELS_WRITE_USUAL_H
#define AG_PIXELS_WRITE_USUAL_H

#include "pixels/pixels.h"

/* Writes nothing, and returns false, for any other upload. */
bool ag_write_if_usual(const ag_upload *upload, ag_rect region, uint8_t *to, size_t stride);

#endif
