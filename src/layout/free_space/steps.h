/* Work is counted, not timed, so that layouts do not depend on the machine. A step is about ten
 * nanoseconds. */
#ifndef AG_LAYOUT_STEPS_H
#define AG_LAYOUT_STEPS_H

enum {
    AG_HOLES_IN_STEP = 24, /* that are scanned */
    AG_STEPS_OF_SLAB = 2,
    AG_STEPS_OF_TAKE = 8,
    AG_STEPS_OF_GIVE = 25,
    AG_STEPS_OF_CORNER = 8,
    AG_STEPS_OF_BLOCK = 8, /* that is made or freed */
    AG_CREDIT_OF_FREE = 80,
    AG_CREDIT_OF_TICK = 16000,
};

#endif
