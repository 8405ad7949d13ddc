#include "common/subject.h"

/* The rest of the word counts those inside. */
#define RECOVERING 0x80000000u

bool subject_begin_use(subject *target)
{
    if (!target->can_lose_device || !(atomic_fetch_add(&target->users, 1) & RECOVERING))
        return true;
    subject_end_use(target);
    return false;
}

void subject_end_use(subject *target)
{
    if (target->can_lose_device)
        atomic_fetch_sub(&target->users, 1);
}

void subject_set_recovering(subject *target, bool recovering)
{
    if (recovering)
        atomic_fetch_or(&target->users, RECOVERING);
    else
        atomic_fetch_and(&target->users, ~RECOVERING);
}

bool subject_is_recovering(subject *target)
{
    return PEEK(target->users) & RECOVERING;
}

bool subject_is_unused(subject *target)
{
    return !(atomic_load(&target->users) & ~RECOVERING);
}

const ag_snapshot *subject_acquire(subject *target)
{
    return subject_begin_use(target) ? ag_snapshot_acquire(target->mapping) : NULL;
}

void subject_release(subject *target, const ag_snapshot *held)
{
    ag_snapshot_release(held);
    subject_end_use(target);
}
