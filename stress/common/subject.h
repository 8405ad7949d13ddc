/* A subject is one gate or atlas under stress, as the readers and the supervisor see it. */
#ifndef STRESS_SUBJECT_H
#define STRESS_SUBJECT_H

#include "common/picture.h"
#include "common/run.h"

/* What a run counts. It goes on until each subject has seen all that it is meant to provoke. */
#define EACH_TALLY(X)                                                                              \
    X(COMMITS, "commits")                                                                          \
    X(TEXELS, "texels checked")                                                                    \
    X(SECTIONS, "read sections")                                                                   \
    X(HOLDS, "holds")                                                                              \
    X(PLACED, "sprites placed")                                                                    \
    X(MOVED, "moved")                                                                              \
    X(REMOVED, "removed")                                                                          \
    X(EVICTED, "evicted")                                                                          \
    X(REFUSED, "refused")                                                                          \
    X(ROTATED, "rotated")                                                                          \
    X(GROUPS, "groups")                                                                            \
    X(KEYS_FOUND, "keys found")                                                                    \
    X(PINS, "pins")                                                                                \
    X(PATCHES, "patches")                                                                          \
    X(FLUSHES, "flushes")                                                                          \
    X(COMPACTIONS, "full compactions")                                                             \
    X(IDLE_PERIODS, "idle periods")                                                                \
    X(PAGES_CLOSED, "pages closed")                                                                \
    X(FAILED, "failed copies")                                                                     \
    X(CANCELLED, "cancelled copies")                                                               \
    X(STALLED, "stalled copies")                                                                   \
    X(REPEATED, "repeated reports")                                                                \
    X(LATE, "copies that outlived their ticket")                                                   \
    X(ABORTED, "aborts")                                                                           \
    X(SUPERSEDED, "supersedes")                                                                    \
    X(WITHDRAWN, "changes during a move")                                                          \
    X(SHORT_LIVED_ATLASES, "atlases made and destroyed")                                           \
    X(LOSSES, "device losses")

#define TALLY_NAME(name, text) TALLY_##name,
typedef enum tally { EACH_TALLY(TALLY_NAME) TALLIES } tally;

#define TALLY_BIT(name) (1u << TALLY_##name)
#define TALLY(target, name, amount) BUMP((target)->tallies[TALLY_##name], amount)

typedef struct subject subject;

typedef struct subject_calls {
    /* The page that a sprite is on. It has no levels if the back end has no such page. */
    page_view (*find_page)(subject *target, const ag_location *location);
    /* Stops its threads, checks that it comes to rest, and destroys it. The readers have gone. */
    void (*finish)(subject *target);
    /* The others may be NULL. */
    /* Checks what only this subject can, for a reader that has just got the snapshot. */
    void (*inspect)(subject *target, const ag_snapshot *snapshot);
    /* If the pixels are on a GPU: has it check them later, and then call subject_release(). */
    void (*draw)(subject *target, const ag_snapshot *held);
} subject_calls;

struct subject {
    const char *name;
    const subject_calls *calls;
    const ag_mapping *mapping;
    uint32_t expected; /* a TALLY_BIT() for each thing that it must provoke */
    _Atomic(uint64_t) tallies[TALLIES];
    /* A recent handle of each set's first member, for readers to look up. */
    _Atomic(uint64_t) handles[SETS];
    /* Recovery from device loss needs holders and flushers out. `users` counts them. */
    bool can_lose_device;
    atomic_uint users;
};

/* False during a recovery. */
bool subject_begin_use(subject *target);
void subject_end_use(subject *target);
void subject_set_recovering(subject *target, bool recovering);
bool subject_is_recovering(subject *target);
bool subject_is_unused(subject *target);

/* NULL during a recovery. */
const ag_snapshot *subject_acquire(subject *target);
void subject_release(subject *target, const ag_snapshot *held);

#endif
