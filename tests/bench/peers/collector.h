/* Fills an event from SAX callbacks, whose strings do not outlive the call. */
#ifndef PEERS_COLLECTOR_H
#define PEERS_COLLECTOR_H

#include "event.h"

enum { MAX_DEPTH = 64 };

typedef struct {
    stream_format format;
    event e;
    buffer copy[FIELDS];
    role stack[MAX_DEPTH], next;
    int depth;
} collector;

static inline void collect_start(collector *c)
{
    clear_event(&c->e);
    c->depth = 0;
    c->next = ROOT;
}

static inline void collect_key(collector *c, slice key)
{
    c->next = member_role(c->format, c->stack[c->depth - 1], key);
}

static inline void collect_string(collector *c, slice s)
{
    if (c->next == OTHER || c->next >= MESSAGE)
        return;
    assign(&c->copy[c->next], s);
    c->e.field[c->next] = view(&c->copy[c->next]);
}

/* at: the opening bracket in the input. */
static inline void collect_open(collector *c, const char *at)
{
    if (c->depth == MAX_DEPTH)
        die("record too deep");
    if (c->next == INPUT)
        c->e.field[INPUT].p = at;
    c->stack[c->depth++] = c->next;
    c->next = item_role(c->next);
}

/* after: just past the closing bracket. */
static inline void collect_close(collector *c, const char *after)
{
    slice *input = &c->e.field[INPUT];
    if (c->stack[--c->depth] == INPUT)
        input->n = (size_t)(after - input->p);
    c->next = c->depth ? item_role(c->stack[c->depth - 1]) : OTHER;
}

#endif
