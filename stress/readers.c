#include "readers.h"

#include "common/checks.h"

#include <semaphore.h>
#include <time.h>

enum {
    LOOKS_PER_THREAD = 16,
    SLEEPS_PER_HOLD = 2,
    /* A reader rests so many times as long as it worked. If none slept, a machine with
     * few cores would have no time to commit in, least of all under a sanitizer. */
    REST_PER_WORK = 3 * READERS,
    SLEEP_US = 16000,
    SECTION_SLEEP_US = 1000,
    SPARSENESS = 8,
};

typedef struct view {
    follower cache;
    const ag_snapshot *held;
    uint64_t held_digest;
} view;

/* Each thread hands its slot, with its holds, to a new one. */
typedef struct reader_slot {
    readers *everyone;
    view views[MOST_SUBJECTS];
    pthread_t last_thread;
    uint64_t threads;
} reader_slot;

struct readers {
    subject *const *subjects;
    size_t subject_count;
    atomic_bool stopping;
    sem_t stopped;
    reader_slot slots[READERS];
};

static void require_no_older(const ag_sprite_info *before, const ag_sprite_info *after)
{
    picture was = picture_of(before->location.user_data),
            now = picture_of(after->location.user_data);
    REQUIRE_THAT(now.set == was.set && now.version >= was.version,
                 "a sprite went back from version %u to %u", was.version, now.version);
}

static uint64_t first_look(subject *target, view *own, const ag_snapshot *snapshot)
{
    if (target->calls->inspect)
        target->calls->inspect(target, snapshot);
    uint64_t digest = check_mapping(target, snapshot);
    if (one_in(4))
        follower_catch_up(&own->cache, snapshot);
    return digest;
}

static void require_unchanged(subject *target, const ag_snapshot *snapshot, uint64_t digest)
{
    REQUIRE_THAT(check_mapping(target, snapshot) == digest, "%s: a published snapshot changed",
                 target->name);
}

static void read_in_section(subject *target, view *own)
{
    const ag_snapshot *snapshot = ag_read_begin(target->mapping);
    uint64_t digest = first_look(target, own, snapshot);
    if (one_in(16)) {
        sleep_up_to(SECTION_SLEEP_US);
        /* The end of an inner section must not end the outer one. */
        ag_read_end(ag_read_begin(target->mapping));
        require_unchanged(target, snapshot, digest);
    }
    if (!target->calls->draw)
        check_pixels(target, snapshot, SPARSENESS);
    ag_read_end(snapshot);
    TALLY(target, SECTIONS, 1);
}

static void begin_hold(subject *target, view *own)
{
    own->held = subject_acquire(target);
    if (own->held)
        own->held_digest = first_look(target, own, own->held);
}

static void end_hold(subject *target, view *own)
{
    require_unchanged(target, own->held, own->held_digest);
    if (target->calls->draw) {
        target->calls->draw(target, own->held);
    } else {
        check_pixels(target, own->held, 2);
        subject_release(target, own->held);
    }
    own->held = NULL;
    TALLY(target, HOLDS, 1);
}

static void end_holds(reader_slot *slot, bool all)
{
    for (size_t at = 0; at < slot->everyone->subject_count; at++) {
        subject *target = slot->everyone->subjects[at];
        view *own = &slot->views[at];
        if (own->held && (all || one_in(SLEEPS_PER_HOLD) || subject_is_recovering(target)))
            end_hold(target, own);
    }
}

static void look(reader_slot *slot)
{
    uint32_t choice = random_below((uint32_t)slot->everyone->subject_count);
    subject *target = slot->everyone->subjects[choice];
    view *own = &slot->views[choice];
    /* Holds are rare enough to leave some of the small pages free. */
    if (!own->held && one_in(8))
        begin_hold(target, own);
    else
        read_in_section(target, own);
}

static uint64_t thread_microseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

static void rest(reader_slot *slot, uint64_t worked)
{
    for (uint64_t sleeps = 1 + worked * REST_PER_WORK / (SLEEP_US / 2);
         sleeps && !PEEK(slot->everyone->stopping); sleeps--) {
        sleep_up_to(SLEEP_US);
        end_holds(slot, false);
    }
}

static void *run_reader(void *argument)
{
    reader_slot *slot = argument;
    if (slot->threads++)
        pthread_join(slot->last_thread, NULL);
    do {
        uint64_t start = thread_microseconds();
        look(slot);
        rest(slot, thread_microseconds() - start);
    } while (!one_in(LOOKS_PER_THREAD) && !PEEK(slot->everyone->stopping));
    slot->last_thread = pthread_self();
    if (PEEK(slot->everyone->stopping)) {
        end_holds(slot, true);
        sem_post(&slot->everyone->stopped);
    } else {
        start_thread(run_reader, slot);
    }
    return NULL;
}

readers *readers_start(subject *const *subjects, size_t count)
{
    readers *everyone = must_allocate(1, sizeof *everyone);
    everyone->subjects = subjects;
    everyone->subject_count = count;
    sem_init(&everyone->stopped, 0, 0);
    for (reader_slot *slot = everyone->slots; slot < everyone->slots + READERS; slot++) {
        slot->everyone = everyone;
        for (size_t at = 0; at < count; at++)
            slot->views[at].cache =
                (follower){.check_change = require_no_older, .sees_only_newest = true};
        start_thread(run_reader, slot);
    }
    return everyone;
}

uint64_t readers_stop(readers *everyone)
{
    POKE(everyone->stopping, true);
    for (int count = 0; count < READERS;)
        count += sem_wait(&everyone->stopped) == 0;
    uint64_t threads = 0;
    for (reader_slot *slot = everyone->slots; slot < everyone->slots + READERS; slot++) {
        pthread_join(slot->last_thread, NULL);
        threads += slot->threads;
        for (size_t at = 0; at < everyone->subject_count; at++)
            follower_release(&slot->views[at].cache);
    }
    sem_destroy(&everyone->stopped);
    free(everyone);
    return threads;
}
