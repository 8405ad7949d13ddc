/* An intrusive, circular, doubly linked list. The head is a link too. */
#ifndef AG_BASE_LIST_H
#define AG_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ag_link {
    struct ag_link *previous, *next;
} ag_link;

#define AG_CONTAINER(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* The body may unlink `link`, but no other item. */
#define AG_EACH_LINK(link, head)                                                                   \
    for (ag_link * (link) = (head)->next, *link##_after = (link)->next; (link) != (head);          \
         (link) = link##_after, link##_after = (link)->next)

static inline void ag_list_init(ag_link *head)
{
    head->previous = head->next = head;
}

static inline bool ag_list_is_empty(const ag_link *head)
{
    return head->next == head;
}

/* Before the head is the end of the list. */
static inline void ag_list_insert_before(ag_link *position, ag_link *link)
{
    link->previous = position->previous;
    link->next = position;
    position->previous->next = link;
    position->previous = link;
}

/* Unlinking again does nothing. */
static inline void ag_list_unlink(ag_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    ag_list_init(link);
}

static inline void ag_list_move_to_end(ag_link *head, ag_link *link)
{
    ag_list_unlink(link);
    ag_list_insert_before(head, link);
}

/* Leaves `from` empty. */
static inline void ag_list_append_all(ag_link *head, ag_link *from)
{
    if (ag_list_is_empty(from))
        return;
    from->next->previous = head->previous;
    head->previous->next = from->next;
    from->previous->next = head;
    head->previous = from->previous;
    ag_list_init(from);
}

/* Unlinks and returns the first item, or NULL. */
static inline ag_link *ag_list_pop(ag_link *head)
{
    ag_link *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    ag_list_init(first);
    return first;
}

#endif
