/* The program around one atlas, shared by this folder's files. */
#ifndef STRESS_ATLAS_APP_H
#define STRESS_ATLAS_APP_H

#include "common/queue.h"
#include "common/subject.h"
#include "support/feature_table.h"
#include "support/host.h"

/* Each producer owns some sets. The rest are keyed, and belong to all of them. */
enum { SETS_EACH = 16, FIRST_KEYED = PRODUCERS * SETS_EACH };

typedef enum backend_kind { REAL_CPU, FAULTY_WORKERS, MOCK_GPU } backend_kind;

typedef struct atlas_setup {
    const char *name;
    backend_kind backend;
    ag_copy_mode copy_mode;
    uint32_t flags; /* AG_ATLAS_... */
    /* It has the settings of the table of features too, and not only its sprite flags and calls. */
    bool every_feature;
    uint32_t levels, page_width, page_height, max_pages;
    uint32_t expected; /* tallies, besides those of every atlas */
} atlas_setup;

typedef struct gpu_queue {
    pthread_mutex_t lock; /* over taking batches and submitting anything */
    queue commands;
    atomic_uint frames_in_flight;
    pthread_t thread;
    bool lost; /* its thread's */
} gpu_queue;

/* What the events say that the atlas shows. Not atomic: they come one at a time. */
typedef struct event_log {
    uint32_t slot_count;
    struct logged_slot *slots;
} event_log;

typedef struct atlas_app {
    subject base;
    const atlas_setup *setup;
    host *host;
    feature_set features;
    gpu_queue gpu;
    event_log events;
    _Atomic(uint64_t) ticks_begun, ticks_ended;
    atomic_uint idle_period; /* odd during one */
    atomic_uint idle_producers, producers_started;
    atomic_bool woken, device_lost, producers_stopping, frames_stopping;
    pthread_t producers[PRODUCERS], frame_thread;
} atlas_app;

static inline bool has_flag(const atlas_app *app, uint32_t flag)
{
    return app->setup->flags & flag;
}

/* The atlas fills up and empties by turns, so that pages open and close. */
static inline bool is_filling(atlas_app *app)
{
    return PEEK(app->ticks_ended) % 256 < 160;
}

#define REFUSALS                                                                                   \
    (ONLY(AG_QUEUE_FULL) | ONLY(AG_BACKLOG) | ONLY(AG_DEVICE_LOST) | ONLY(AG_OUT_OF_MEMORY))
#define OUTCOMES                                                                                   \
    (ONLY(AG_OK) | ONLY(AG_FULL) | ONLY(AG_FRAGMENTED) | ONLY(AG_SPACE_HELD) |                     \
     ONLY(AG_COPY_FAILED) | ONLY(AG_OUT_OF_MEMORY) | ONLY(AG_SUPERSEDED) | ONLY(AG_STALE_HANDLE) | \
     ONLY(AG_DEVICE_LOST) | ONLY(AG_FORGOTTEN))

/* images.c: a picture as a desc, with random strides and ways of handing it over. */
typedef struct image_desc {
    ag_sprite_desc desc;
    ag_mip mips[MOST_LEVELS - 1];
} image_desc;

/* Gives the picture a size and a style, by `seed`. */
picture image_style(const atlas_app *app, picture image, uint64_t seed);
void image_describe(atlas_app *app, image_desc *made, picture image);
/* After the call that was given the desc. */
/* Of a part of an image that has area. */
void image_describe_patch(atlas_app *app, image_desc *made, picture image);
void image_done(image_desc *made, ag_status status);

/* calls.c */
/* Waits for as long as it takes. */
ag_status await_outcome(atlas_app *app, ag_serial serial);
bool is_alive(atlas_app *app, ag_sprite sprite);
/* It may have gone already. */
void remove_sprite(atlas_app *app, ag_sprite sprite);
void flush_changes(atlas_app *app);
/* Reports the batch, and now and then again. */
void report_batch(atlas_app *app, uint64_t batch_id, ag_report report);

/* sprite_set.c: what a producer knows of one of its sets. */
typedef struct sprite_set {
    picture image; /* the newest that was asked for */
    ag_sprite members[MOST_MEMBERS];
    ag_serial serial; /* of that */
    bool was_visible;
    uint64_t touched_after; /* ticks */
    ag_location pinned_at;  /* all zeros unless it is pinned */
    ag_sprite removed;
    ag_serial removal;
} sprite_set;

void set_change(atlas_app *app, sprite_set *set);
/* Waits for its last change, and checks what the atlas shows of it. */
void set_confirm(atlas_app *app, sprite_set *set);
void set_remove(atlas_app *app, sprite_set *set);

/* keys.c */
void use_a_key(atlas_app *app);
void remove_keyed_sprites(atlas_app *app, uint32_t sparseness);

/* short_lived_atlas.c */
void run_short_lived_atlas(atlas_app *app);

/* producer.c, frames.c */
void *produce(void *argument);
void *run_frames(void *argument);

/* observer.c */
void observe(void *user, const ag_event *event);
/* The atlas is empty. */
void check_and_free_event_log(atlas_app *app);

/* faulty_workers.c */
void faulty_workers_drain(void *user);

/* gpu_queue.c */
void gpu_drain(void *user);
void gpu_draw(subject *target, const ag_snapshot *held);
void gpu_set_lost(atlas_app *app, bool lost);
void *run_gpu(void *argument);

#endif
