/* The guards of the hand-over, and the claim that needs each. */
#include "../claims.pml"

#define SEND_ONLY_FROM_HOME       1 /* slice_has_one_user */
#define SEND_AFTER_FILLING        2 /* slice_has_one_user */
#define RETURN_AFTER_PLANNING     3 /* slice_has_one_user */
#define COLLECT_ONLY_WHEN_BACK    4 /* slice_has_one_user */
#define CHECK_THE_SOURCE          5 /* move_still_holds */
#define CHECK_THE_DESTINATION     6 /* move_still_holds */
#define CLAIM_THE_WORD_SEEN       7 /* used_sprite_stays */
#define CLAIM_IN_ONE_STEP         8 /* used_sprite_stays */
#define KEEP_CHANGES_WHILE_OUT    9 /* copy_is_faithful */
#define WAKE_AFTER_SENDING     10 /* every_tick_is_served */
#define WAKE_AFTER_RETURNING   11 /* every_tick_is_served */
#define RING_AFTER_FLAGGING      12 /* nobody_oversleeps */
#define READ_COUNT_BEFORE_FLAG    13 /* nobody_oversleeps */
#define REMEMBER_TICK_WHILE_OUT  14 /* every_tick_is_served */
#define COLLECT_BEFORE_SENDING   15 /* every_tick_is_served */
#define GO_ON_WHILE_OUT          16 /* owner_never_waits */
#define DESTROY_WAITS_FOR_UPKEEP 17 /* atlas_is_alive */
#define DESTROY_WAITS_FOR_OWNER  18 /* atlas_is_alive */
#define SKIP_WHAT_IS_LEAVING     19 /* atlas_is_alive */

hidden byte slice_has_one_user, move_still_holds, used_sprite_stays, copy_is_faithful;
hidden byte every_tick_is_served, nobody_oversleeps, owner_never_waits, atlas_is_alive;
