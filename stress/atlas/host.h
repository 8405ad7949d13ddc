/* The program around one atlas, shared by this folder's files. */
#ifndef STRESS_ATLAS_HOST_H
#define STRESS_ATLAS_HOST_H

#include "atlasgate/atlas.h"
#include "atlasgate/cpu.h"
#include "common/queue.h"
#include "common/subject.h"

/* Each producer owns some families. The rest are keyed, and belong to all of them. */
enum { FAMILIES_EACH = 16, FIRST_KEYED = PRODUCERS * FAMILIES_EACH };

typedef enum backend_kind { REAL_CPU, FAULTY_WORKERS, MOCK_GPU } backend_kind;

typedef struct recipe {
    const char *name;
    backend_kind backend;
    ag_copy_mode copy_mode;
    uint32_t flags; /* AG_ATLAS_... */
    uint32_t levels, page_width, page_height, max_pages;
    uint32_t expected; /* tallies, besides those of every atlas */
} recipe;

/* What both of the harness's back ends have. */
typedef struct device {
    ag_backend seam;
    page_set pages;
    pthread_mutex_t lock; /* over taking batches, and for a GPU over submitting anything */
    /* The rest is the GPU's. */
    uint32_t missing_ids[MOST_PAGES + 1]; /* by place: the last page whose creation failed */
    queue commands;
    atomic_uint frames_in_flight;
    pthread_t thread;
    bool lost; /* its thread's */
} device;

/* What the events say that the atlas shows. Not atomic: they come one at a time. */
typedef struct diary {
    uint32_t slot_count;
    struct diary_slot *slots;
} diary;

typedef struct host {
    subject base;
    const recipe *kind;
    ag_atlas *atlas;
    ag_threads *threads;
    const ag_allocator *allocator;
    ag_cpu *cpu;
    device device;
    diary events;
    _Atomic(uint64_t) ticks_begun, ticks_ended;
    atomic_uint lull; /* odd during one */
    atomic_uint rested_producers, producers_started;
    atomic_size_t borrowed_images;
    atomic_bool woken, device_lost, producers_stopping, frames_stopping;
    pthread_t producers[PRODUCERS], frame_thread;
} host;

static inline bool has_flag(const host *app, uint32_t flag)
{
    return app->kind->flags & flag;
}

/* The atlas fills up and empties by turns, so that pages open and close. */
static inline bool tide_is_in(host *app)
{
    return PEEK(app->ticks_ended) % 256 < 160;
}

#define REFUSALS                                                                                   \
    (STATUS(QUEUE_FULL) | STATUS(BACKLOG) | STATUS(DEVICE_LOST) | STATUS(OUT_OF_MEMORY))
#define OUTCOMES                                                                                   \
    (STATUS(OK) | STATUS(FULL) | STATUS(FRAGMENTED) | STATUS(SPACE_HELD) | STATUS(COPY_FAILED) |   \
     STATUS(OUT_OF_MEMORY) | STATUS(SUPERSEDED) | STATUS(STALE_HANDLE) | STATUS(DEVICE_LOST) |     \
     STATUS(FORGOTTEN))

/* images.c: a picture as a desc, with random strides and ways of handing it over. */
typedef struct image_desc {
    ag_sprite_desc desc;
    ag_mip mips[MOST_LEVELS - 1];
} image_desc;

/* Gives the picture a size and a style, by `dice`. */
picture image_style(const host *app, picture image, uint64_t dice);
void image_describe(host *app, image_desc *made, picture image);
/* After the call that was given the desc. */
void image_done(image_desc *made, ag_status status);

/* calls.c */
/* Waits for as long as it takes. */
ag_status await_outcome(host *app, ag_serial serial);
bool is_alive(host *app, ag_sprite sprite);
/* In the newest snapshot. */
ag_location locate_now(host *app, ag_sprite sprite);
/* It may have gone already. */
void remove_sprite(host *app, ag_sprite sprite);
void flush_changes(host *app);

/* family.c: one place in a producer's books. */
typedef struct family {
    picture image; /* the newest that was asked for */
    ag_sprite members[MOST_MEMBERS];
    ag_serial serial; /* of that */
    bool was_visible;
    uint64_t touched_after; /* ticks */
    ag_location pinned_at;  /* all zeros unless it is pinned */
    ag_sprite removed;
    ag_serial removal;
} family;

void family_change(host *app, family *books);
/* Waits for its last change, and checks what the atlas shows of it. */
void family_confirm(host *app, family *books);
void family_remove(host *app, family *books);

/* keys.c */
void use_a_key(host *app);
void remove_keyed_sprites(host *app, uint32_t sparseness);

/* brief_atlas.c */
void run_brief_atlas(host *app);

/* producer.c, frames.c */
void *produce(void *argument);
void *run_frames(void *argument);

/* observer.c */
void observe(void *user, const ag_event *event);
/* The atlas is empty. */
void diary_check_and_release(host *app);

/* device.c, faulty_workers.c, mock_gpu.c */
void device_init(host *app, void (*drain)(void *user));
/* Creates or destroys the page if that is what the batch is for, and says whether it was. */
bool device_run_page_op(host *app, const ag_batch *batch);
/* False if an op lacked its page. */
bool device_run_pixel_ops(host *app, const ag_batch *batch, bool spoil);
/* Reports the batch, and now and then again. */
void device_report(host *app, uint64_t batch_id, ag_report report);

void faulty_workers_drain(void *user);

void gpu_drain(void *user);
void gpu_draw(subject *target, const ag_snapshot *held);
void gpu_lose(host *app);
void *run_gpu(void *argument);

#endif
