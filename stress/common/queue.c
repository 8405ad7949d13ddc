#include "common/queue.h"

void queue_put(queue *line, queue_link *item)
{
    item->next = NULL;
    pthread_mutex_lock(&line->lock);
    *(line->first ? &line->last->next : &line->first) = item;
    line->last = item;
    pthread_mutex_unlock(&line->lock);
    pthread_cond_signal(&line->changed);
}

static void *take(queue *line, bool wait)
{
    pthread_mutex_lock(&line->lock);
    while (wait && !line->first && !line->closed)
        pthread_cond_wait(&line->changed, &line->lock);
    queue_link *item = line->first;
    if (item)
        line->first = item->next;
    pthread_mutex_unlock(&line->lock);
    return item;
}

void *queue_poll(queue *line)
{
    return take(line, false);
}

void *queue_wait(queue *line)
{
    return take(line, true);
}

void queue_close(queue *line)
{
    pthread_mutex_lock(&line->lock);
    line->closed = true;
    pthread_mutex_unlock(&line->lock);
    pthread_cond_broadcast(&line->changed);
}
