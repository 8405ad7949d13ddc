#include "readers.h"

#include "common/checks.h"

#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

enum {
    LOOKS_PER_THREAD = 16,
    NAPS_PER_HOLD = 2,
    /* A reader rests so many times as long as it worked. If none slept, a machine with
     * few cores would have no time to commit in, least of all under a sanitizer. */
    REST_PER_WORK = 3 * READERS,
    NAP_US = 16000,
    SECTION_NAP_US = 1000,
    SPARSENESS = 8,
};

typedef struct view {
    follower cache;
    const ag_snapshot *held;
    uint64_t held_digest;
} view;

/* Each thread hands the seat, with its holds, to a new one. */
typedef struct seat {
    readers *crowd;
    view views[MOST_SUBJECTS];
    pthread_t last_thread;
    uint64_t threads;
} seat;

struct readers {
    subject *const *subjects;
    size_t subject_count;
    atomic_bool stopping;
    sem_t vacated;
    seat seats[READERS];
};

static uint64_t first_look(subject *target, view *mine, const ag_snapshot *snapshot)
{
    if (target->calls->inspect)
        target->calls->inspect(target, snapshot);
    uint64_t digest = check_mapping(target, snapshot);
    if (one_in(4))
        follower_catch_up(&mine->cache, target, snapshot, digest);
    return digest;
}

static void require_unchanged(subject *target, const ag_snapshot *snapshot, uint64_t digest)
{
    REQUIRE(check_mapping(target, snapshot) == digest, "%s: a published snapshot changed",
            target->name);
}

static void read_in_section(subject *target, view *mine)
{
    const ag_snapshot *snapshot = ag_read_begin(target->mapping);
    uint64_t digest = first_look(target, mine, snapshot);
    if (one_in(16)) {
        nap_up_to(SECTION_NAP_US);
        /* The end of an inner section must not end the outer one. */
        ag_read_end(ag_read_begin(target->mapping));
        require_unchanged(target, snapshot, digest);
    }
    if (!target->calls->draw)
        check_pixels(target, snapshot, SPARSENESS);
    ag_read_end(snapshot);
    TALLY(target, SECTIONS, 1);
}

static void begin_hold(subject *target, view *mine)
{
    mine->held = subject_acquire(target);
    if (mine->held)
        mine->held_digest = first_look(target, mine, mine->held);
}

static void end_hold(subject *target, view *mine)
{
    require_unchanged(target, mine->held, mine->held_digest);
    if (target->calls->draw) {
        target->calls->draw(target, mine->held);
    } else {
        check_pixels(target, mine->held, 2);
        subject_release(target, mine->held);
    }
    mine->held = NULL;
    TALLY(target, HOLDS, 1);
}

static void end_holds(seat *place, bool all)
{
    for (size_t at = 0; at < place->crowd->subject_count; at++) {
        subject *target = place->crowd->subjects[at];
        view *mine = &place->views[at];
        if (mine->held && (all || one_in(NAPS_PER_HOLD) || subject_door_is_closed(target)))
            end_hold(target, mine);
    }
}

static void look(seat *place)
{
    uint32_t choice = random_below((uint32_t)place->crowd->subject_count);
    subject *target = place->crowd->subjects[choice];
    view *mine = &place->views[choice];
    /* Holds are rare enough to leave some of the small pages free. */
    if (!mine->held && one_in(8))
        begin_hold(target, mine);
    else
        read_in_section(target, mine);
}

static uint64_t thread_microseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

static void rest(seat *place, uint64_t worked)
{
    for (uint64_t naps = 1 + worked * REST_PER_WORK / (NAP_US / 2);
         naps && !PEEK(place->crowd->stopping); naps--) {
        nap_up_to(NAP_US);
        end_holds(place, false);
    }
}

static void *sit(void *argument)
{
    seat *place = argument;
    if (place->threads++)
        pthread_join(place->last_thread, NULL);
    do {
        uint64_t start = thread_microseconds();
        look(place);
        rest(place, thread_microseconds() - start);
    } while (!one_in(LOOKS_PER_THREAD) && !PEEK(place->crowd->stopping));
    place->last_thread = pthread_self();
    if (PEEK(place->crowd->stopping)) {
        end_holds(place, true);
        sem_post(&place->crowd->vacated);
    } else {
        start_thread(sit, place);
    }
    return NULL;
}

readers *readers_start(subject *const *subjects, size_t count)
{
    readers *crowd = allocate(sizeof *crowd);
    crowd->subjects = subjects;
    crowd->subject_count = count;
    sem_init(&crowd->vacated, 0, 0);
    for (seat *place = crowd->seats; place < crowd->seats + READERS; place++) {
        place->crowd = crowd;
        start_thread(sit, place);
    }
    return crowd;
}

uint64_t readers_stop(readers *crowd)
{
    POKE(crowd->stopping, true);
    for (int vacant = 0; vacant < READERS;)
        vacant += sem_wait(&crowd->vacated) == 0;
    uint64_t threads = 0;
    for (seat *place = crowd->seats; place < crowd->seats + READERS; place++) {
        pthread_join(place->last_thread, NULL);
        threads += place->threads;
        for (size_t at = 0; at < crowd->subject_count; at++)
            follower_release(&place->views[at].cache);
    }
    sem_destroy(&crowd->vacated);
    free(crowd);
    return threads;
}
