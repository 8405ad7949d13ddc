/* A picture of a snapshot: its pages side by side, with only the sprites that it shows. */
#ifndef AG_CLI_DEMO_PAGE_PICTURE_H
#define AG_CLI_DEMO_PAGE_PICTURE_H

#include "cli/demo/scene.h"

/* It has room for at least `cells` pages, so that two pictures can be the same size. */
bool draw_pages(const demo_scene *scene, const ag_snapshot *snapshot, uint32_t cells,
                image *picture, failure *why);

#endif
