/* What the two renderers draw. */
#ifndef SCENE_H
#define SCENE_H

#include "../../example.h"

#include <string.h>

enum { FRAMES_IN_FLIGHT = 3, MOST_QUADS = 1024, MOST_PAGES = 64, TABLE_ROWS = 2048 };

/* For the shader's `bound_page`. */
#define EVERY_PAGE UINT32_MAX

/** It holds no UVs, so it stays right when its sprite moves. */
typedef struct quad {
    ag_sprite sprite;
    float x0, y0, x1, y1; /* the image's top left and bottom right corners, in clip space */
} quad;

/** Frames are numbered from 1, and frame n reuses what frame n - FRAMES_IN_FLIGHT had. */
typedef struct scene {
    uint64_t frame;
    const ag_snapshot *snapshot;
    const quad *quads;
    uint32_t quad_count;
    bool layered; /* the pages are one array */
} scene;

/** Says what is missing, and returns the exit status for "skipped" unless a GPU is required. */
static inline int without_driver(const char *what)
{
    const char *required = getenv("ATLASGATE_REQUIRE_GPU");
    fprintf(stderr, "no driver: %s\n", what);
    return required && strcmp(required, "1") == 0 ? EXIT_FAILURE : 77;
}

#endif
