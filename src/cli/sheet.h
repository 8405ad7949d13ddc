/* A picture of a snapshot: its pages side by side, with only the sprites that it shows. */
#ifndef AG_CLI_SHEET_H
#define AG_CLI_SHEET_H

#include "cli/stage.h"

/* It has room for at least `cells` pages, so that two sheets can be the same size. */
bool draw_sheet(const stage *scene, const ag_snapshot *snapshot, uint32_t cells, image *sheet,
                failure *why);

#endif
