/* Hears a replay's events: writes the layout log, and counts pages and area. */
#ifndef AG_CLI_REPLAY_OBSERVER_H
#define AG_CLI_REPLAY_OBSERVER_H

#include "cli/replay/replay.h"

typedef struct replay_observer {
    const ag_trace *trace;
    const replay_settings *settings;
    replay_result *result;
    ag_sprite *handles; /* for each sprite of the trace; 0 until it is added, and if refused */
    ag_status error;    /* the first refusal that was not for lack of room */
    uint32_t pages;
    uint64_t live_area, removed_area, moved_area; /* the last two in this frame */
    uint64_t page_sum, bound_sum;
} replay_observer;

/* For ag_atlas_desc.observe, with a replay_observer as `user`. */
void observe_replay(void *user, const ag_event *event);

/* What the atlas has no event for: an add that it turned down at once, and the remove of one that
 * it never took. */
void note_refusal(replay_observer *observer, uint32_t sprite, ag_status status);
void note_removal(replay_observer *observer, uint32_t sprite);

frame_figures end_observed_frame(replay_observer *observer);

#endif
