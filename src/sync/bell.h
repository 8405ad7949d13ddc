/* An event count to sleep on: read it, look for work, and wait with what was read. A ring between
 * the reading and the waiting is not lost, and ringing is cheap while nobody sleeps. */
#ifndef AG_SYNC_BELL_H
#define AG_SYNC_BELL_H

#include <ck_ec.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ag_bell {
    struct ck_ec32 count; /* zero to start with */
} ag_bell;

uint32_t ag_bell_read(const ag_bell *bell);
void ag_bell_ring(ag_bell *bell);
/* Each returns false if the deadline came first. */
bool ag_bell_wait(ag_bell *bell, uint32_t seen, uint64_t deadline);
bool ag_bell_spin(const ag_bell *bell, uint32_t seen, uint64_t deadline);

#endif
