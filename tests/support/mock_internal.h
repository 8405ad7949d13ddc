/* What the files of the mock back end share. These calls are made with its lock held. */
#ifndef AG_TESTS_SUPPORT_MOCK_INTERNAL_H
#define AG_TESTS_SUPPORT_MOCK_INTERNAL_H

#include "platform/compiler.h"
#include "support/mock_gpu.h"

#include <pthread.h>

/* A page exists from the taking of the batch that creates it, so that later ones can be checked.
 * Batches are named by their turn, since the scratch page's id may be used again. */
typedef struct mock_texture {
    struct mock_texture *next; /* an older one */
    ag_page page;
    uint64_t created_in, destroyed_in; /* turns; the second is 0 until that batch is taken */
    bool failed;
    page_view texels;
} mock_texture;

typedef struct mock_job {
    struct mock_job *next; /* a later one */
    ag_batch batch;
    mock_batch summary;
    uint64_t turn;  /* from 1, in the order of taking */
    uint64_t frame; /* in which it was taken */
    bool runnable;  /* not if there are no texels; nor if it is malformed, and then it fails */
    bool ran;
} mock_job;

struct mock_frame {
    mock_frame *next;
    size_t count;
    ag_sprite_info drawn[];
};

struct mock_gpu {
    pthread_mutex_t lock;
    mock_desc desc;
    ag_backend seam;
    ag_atlas *atlas;
    ag_page_spec spec;
    mock_texture *textures, *newest_at_index[AG_MAX_PAGES];
    mock_job *jobs, **end_of_jobs;
    mock_frame *frames;
    uint64_t last_turn, frame;
    bool lost;
    uint64_t last_turn_begun; /* no batch up to this one can be cancelled */
    uint32_t creations_to_fail;
    mock_stats stats;
    char first_hazard[256];
};

static inline bool mock_op_has_pixels(const ag_op *op)
{
    return op->kind == AG_OP_UPLOAD || op->kind == AG_OP_COPY || op->kind == AG_OP_IMPORT;
}

/* mock_textures.c */
/* The page that the id means to the batch of that turn; or to the next one. */
mock_texture *mock_texture_as_of(const mock_gpu *mock, uint32_t page_id, uint64_t turn);
mock_texture *mock_find_texture(const mock_gpu *mock, uint32_t page_id);
void mock_take_page_op(mock_gpu *mock, const mock_job *job);
void mock_end_page_op(mock_gpu *mock, const mock_job *job, ag_report report);
void mock_free_textures(mock_gpu *mock);

/* mock_hazards.c */
AG_PRINTF(2, 3)
void mock_hazard(mock_gpu *mock, const char *format, ...);
/* Checks a job that is not in the list yet. False if it is malformed. */
bool mock_check_job(mock_gpu *mock, const mock_job *job);
void mock_check_frame(mock_gpu *mock, const mock_frame *frame);
bool mock_job_uses_page(const mock_job *job, uint32_t page_id);

#endif
