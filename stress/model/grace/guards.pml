/* The guards of the portable grace period, and the claim that needs each. */
#include "../claims.pml"

#define FENCE_FIRST_SECTION      1 /* object_is_alive */
#define FENCE_UNLESS_WRITERS_DO  2 /* object_is_alive */
#define FENCE_ALL_THREADS        3 /* object_is_alive */
#define FENCE_THE_WRITER         4 /* object_is_alive */
#define RAISE_SLOTS_USED         5 /* object_is_alive */
#define WAIT_FOR_EVERY_SLOT      6 /* object_is_alive */
#define END_ONLY_THE_OUTERMOST   7 /* object_is_alive */
#define WAIT_FOR_BOTH_COUNTERS   8 /* object_is_alive */
#define CLAIM_ATOMICALLY         9 /* slot_is_ours */
#define END_SECTION_AT_EXIT     10 /* writer_can_finish */

hidden byte object_is_alive, slot_is_ours, writer_can_finish;
