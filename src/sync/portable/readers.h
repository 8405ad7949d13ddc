/* The table of threads that read. */
#ifndef AG_SYNC_PORTABLE_READERS_H
#define AG_SYNC_PORTABLE_READERS_H

#include <stddef.h>

/* Further threads read correctly, but write to counters that they share. */
enum { AG_READER_SLOTS = 256 };

/* For tests. */
size_t ag_reader_slots_taken(void);

#endif
