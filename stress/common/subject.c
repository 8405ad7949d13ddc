#include "common/subject.h"

/* The rest of the word counts those inside. */
#define CLOSED 0x80000000u

bool subject_enter(subject *target)
{
    if (!target->has_door || !(atomic_fetch_add(&target->door, 1) & CLOSED))
        return true;
    subject_leave(target);
    return false;
}

void subject_leave(subject *target)
{
    if (target->has_door)
        atomic_fetch_sub(&target->door, 1);
}

void subject_set_door(subject *target, bool closed)
{
    if (closed)
        atomic_fetch_or(&target->door, CLOSED);
    else
        atomic_fetch_and(&target->door, ~CLOSED);
}

bool subject_door_is_closed(subject *target)
{
    return PEEK(target->door) & CLOSED;
}

bool subject_is_empty(subject *target)
{
    return !(atomic_load(&target->door) & ~CLOSED);
}

const ag_snapshot *subject_acquire(subject *target)
{
    return subject_enter(target) ? ag_snapshot_acquire(target->mapping) : NULL;
}

void subject_release(subject *target, const ag_snapshot *held)
{
    ag_snapshot_release(held);
    subject_leave(target);
}
