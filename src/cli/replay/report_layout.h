/* Draws the layout of one frame for the report. */
#ifndef AG_CLI_REPLAY_REPORT_LAYOUT_H
#define AG_CLI_REPLAY_REPORT_LAYOUT_H

#include "cli/replay/replay.h"

#define MOST_SPRITES_DRAWN 50000u /* in one frame, so that a browser can still open the page */

/* Returns false if out of memory. */
bool write_layout(FILE *html, const ag_trace *trace, const replay_settings *settings,
                  const replayed_frame *frame);

#endif
