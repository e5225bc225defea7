// A circular list whose links live inside its items. The head is a link that belongs to no item.
#pragma once

#include "base/util.h"

typedef struct rh_link {
    struct rh_link *prev, *next;
} rh_link;

#define RH_LIST_INIT(head) {&(head), &(head)}

// The body may remove `link`, but no other.
#define RH_LIST_EACH(link, head)                                                          \
    for (rh_link * (link) = (head)->next, *link##_after = (link)->next; (link) != (head); \
         (link) = link##_after, link##_after = (link)->next)

static inline void rh_list_init(rh_link *head) {
    head->prev = head->next = head;
}

static inline bool rh_list_empty(const rh_link *head) {
    return head->next == head;
}

static inline void rh_list_insert_after(rh_link *position, rh_link *link) {
    *link = (rh_link){position, position->next};
    position->next->prev = link;
    position->next = link;
}

static inline void rh_list_append(rh_link *head, rh_link *link) {
    rh_list_insert_after(head->prev, link);
}

// Leaves `link` an empty list, so removing it again is harmless.
static inline void rh_list_remove(rh_link *link) {
    link->prev->next = link->next;
    link->next->prev = link->prev;
    rh_list_init(link);
}

// Makes `to` the head of all the items of `from`, which is left empty.
static inline void rh_list_move(rh_link *from, rh_link *to) {
    rh_list_insert_after(from, to);
    rh_list_remove(from);
}

// The list is not empty.
static inline rh_link *rh_list_take_first(rh_link *head) {
    rh_link *first = head->next;
    head->next = first->next;
    head->next->prev = head;
    rh_list_init(first);
    return first;
}
