/* The guards of the gate's protocol, and the claim that needs each. */
#include "../claims.pml"

#define WAIT_FOR_EVERY_COPY       1 /* pixels_are_right */
#define REPORT_AFTER_WRITING      2 /* pixels_are_right */
#define PUBLISH_AFTER_BUILDING    3 /* ticket_is_whole */
#define MATCH_REPORT_TO_TICKET    4 /* pixels_are_right */
#define ABORT_ON_FAILURE          5 /* pixels_are_right */
#define WAIT_FOR_GRACE            6 /* snapshot_is_alive */
#define STAMP_AFTER_PUBLISHING    7 /* snapshot_is_alive */
#define STAMP_BEFORE_SYNCHRONIZE  8 /* snapshot_is_alive */
#define COUNT_HOLDERS             9 /* snapshot_is_alive */
#define COUNT_AFTER_GRACE        10 /* snapshot_is_alive */
#define ACQUIRE_IN_SECTION       11 /* snapshot_is_alive */
#define PASS_TO_OLDER_SNAPSHOT   12 /* pixels_are_right */
#define PASS_ONLY_WHAT_IT_SHOWS  13 /* nothing_else_is_kept */
#define PIN_SOURCE               14 /* copy_has_its_regions */
#define PIN_DESTINATION          15 /* copy_has_its_regions */
#define WITHDRAW_FROM_MOVE       16 /* changes_win */
#define SUPERSEDE_MOVE           17 /* source_is_visible */

hidden byte pixels_are_right, ticket_is_whole, snapshot_is_alive, nothing_else_is_kept;
hidden byte copy_has_its_regions, changes_win, source_is_visible;
