/* A plain blocking queue between the harness's threads. */
#ifndef STRESS_QUEUE_H
#define STRESS_QUEUE_H

#include <pthread.h>
#include <stdbool.h>

/* The first member of whatever is queued. */
typedef struct queue_link {
    struct queue_link *next;
} queue_link;

typedef struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    queue_link *first, *last;
    bool closed;
} queue;

#define EMPTY_QUEUE                                                                                \
    ((queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER})

void queue_put(queue *line, queue_link *item);
/* NULL if it is empty. */
void *queue_poll(queue *line);
/* NULL once it is empty and closed. */
void *queue_wait(queue *line);
void queue_close(queue *line);

#endif
