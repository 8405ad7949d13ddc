/* Reads and checks a whole trace. docs/command-line.md has the format. */
#ifndef AG_TRACE_READER_H
#define AG_TRACE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define AG_TRACE_MAX_LINE 65536u      /* bytes */
#define AG_TRACE_MAX_BYTES (1u << 30) /* also keeps every count within 32 bits */

typedef enum ag_trace_verb { AG_TRACE_ADD, AG_TRACE_REMOVE, AG_TRACE_FRAME } ag_trace_verb;

typedef struct ag_trace_op {
    ag_trace_verb verb;
    uint32_t sprite; /* of an add or a remove: an index into `sprites` */
} ag_trace_op;

/* What one add made. An id that is added again is another sprite with the same `id`. */
typedef struct ag_trace_sprite {
    uint32_t id; /* below `id_count` */
    uint32_t width, height;
} ag_trace_sprite;

/* Every remove names a sprite that is live, and the last op is a frame. */
typedef struct ag_trace {
    uint32_t page_width, page_height; /* 0 without a page line */
    uint32_t op_count, sprite_count, id_count, frame_count;
    ag_trace_op *ops;
    ag_trace_sprite *sprites;
    struct ag_trace_store *store;
} ag_trace;

typedef struct ag_trace_error {
    uint32_t line; /* from 1; 0 if it is about the whole file */
    char cause[256];
} ag_trace_error;

/* After a failure there is nothing to free. */
bool ag_trace_read(FILE *file, ag_trace *trace, ag_trace_error *error);
void ag_trace_free(ag_trace *trace);

/* The word that the trace calls the sprite by. */
const char *ag_trace_name(const ag_trace *trace, uint32_t sprite);

#endif
