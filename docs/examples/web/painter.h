/* Draws sprites from the atlas's pages, in order, with premultiplied output. */
#ifndef PAINTER_H
#define PAINTER_H

#include "cli/common/failure.h"

#include <atlasgate/gl.h>
#include <atlasgate/snapshot.h>

/* Lengths are fractions of the viewport's side, from its top left corner. */
typedef struct pose {
    float x, y;  /* of the centre */
    float scale; /* the length of a texel */
    float angle, opacity;
    float highlight; /* from 0 to 1 */
} pose;

bool painter_start(failure *why);
void painter_add(const ag_location *at, pose where);
/* Draws what was added into the viewport, which is a square of `side` pixels. */
void painter_draw(const ag_gl *gl, int side);

#endif
