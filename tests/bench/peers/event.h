/* The fields of a record that reassembly needs, and what each record does. */
#ifndef PEERS_EVENT_H
#define PEERS_EVENT_H

#include "driver.h"

/* What a value is for. Those from CHOICES on are the containers on the way. */
typedef enum {
    OTHER,
    TYPE,
    ID,
    NAME,
    DELTA,
    TEXT,
    FINISH,
    MESSAGE,
    INPUT,
    INDEX,
    FIELDS,
    ROOT = FIELDS,
    CHOICES,
    CHOICE,
    CHANGE,
    CALLS,
    CALL,
    FUNCTION
} role;

typedef struct {
    slice field[FIELDS];
    long index;
    bool input_checked;
} event;

/* Defined by each peer: is this text well-formed, and valid if TOOLS was given? */
static bool check_arguments(job *j, slice name, slice text);

static inline void require_known_format(const job *j)
{
    if (j->format != OTHER_FORMAT)
        return;
    fputs("error: this peer reads only agui, openai and niminal\n", stderr);
    exit(EXIT_UNSUPPORTED);
}

static inline role member_role(stream_format format, role parent, slice key)
{
    if (parent == ROOT && format == AGUI)
        return IS(key, "type")           ? TYPE
               : IS(key, "delta")        ? DELTA
               : IS(key, "toolCallId")   ? ID
               : IS(key, "toolCallName") ? NAME
               : IS(key, "content")      ? TEXT
               : IS(key, "messageId")    ? MESSAGE
                                         : OTHER;
    if (parent == ROOT && format == NIMINAL)
        return IS(key, "type")        ? TYPE
               : IS(key, "delta")     ? DELTA
               : IS(key, "tool_id")   ? ID
               : IS(key, "tool_name") ? NAME
               : IS(key, "output")    ? TEXT
               : IS(key, "input")     ? INPUT
                                      : OTHER;
    switch (parent) {
    case ROOT:
        return IS(key, "choices") ? CHOICES : IS(key, "id") ? MESSAGE : OTHER;
    case CHOICE:
        return IS(key, "delta") ? CHANGE : IS(key, "finish_reason") ? FINISH : OTHER;
    case CHANGE:
        return IS(key, "tool_calls") ? CALLS : IS(key, "content") ? TEXT : OTHER;
    case CALL:
        return IS(key, "index")      ? INDEX
               : IS(key, "function") ? FUNCTION
               : IS(key, "id")       ? ID
                                     : OTHER;
    case FUNCTION:
        return IS(key, "arguments") ? DELTA : IS(key, "name") ? NAME : OTHER;
    default:
        return OTHER;
    }
}

static inline role item_role(role parent)
{
    return parent == CHOICES ? CHOICE : parent == CALLS ? CALL : OTHER;
}

static inline void clear_event(event *e)
{
    for (int i = 0; i < FIELDS; i++)
        e->field[i].n = 0;
    e->index = -1;
    e->input_checked = false;
}

static inline void finish_call(job *j, call *c)
{
    complete(j, view(&c->args), check_arguments(j, view(&c->name), view(&c->args)));
    close_call(j, c);
}

/* Applies one record. An OpenAI chunk carries at most one call here. */
static inline void apply(job *j, const event *e)
{
    const slice *f = e->field;
    j->text_bytes += f[TEXT].n;
    if (j->format == AGUI) {
        if (IS(f[TYPE], "TOOL_CALL_ARGS"))
            append(&call_by_id(j, f[ID])->args, f[DELTA]);
        else if (IS(f[TYPE], "TOOL_CALL_START"))
            open_call(j, f[ID], f[NAME], 0);
        else if (IS(f[TYPE], "TOOL_CALL_END"))
            finish_call(j, call_by_id(j, f[ID]));
        else
            j->text_bytes += f[DELTA].n;
    } else if (j->format == OPENAI) {
        if (f[ID].n)
            open_call(j, f[ID], f[NAME], e->index);
        if (f[DELTA].n)
            append(&call_by_index(j, e->index)->args, f[DELTA]);
        for (int i = 0; f[FINISH].n && i < MAX_CALLS; i++)
            if (j->calls[i].open)
                finish_call(j, &j->calls[i]);
    } else if (IS(f[TYPE], "tool_output_delta")) {
        assign(&call_by_id(j, f[ID])->output, f[DELTA]);
    } else if (IS(f[TYPE], "tool_call")) {
        open_call(j, f[ID], f[NAME], 0);
        complete(j, f[INPUT], e->input_checked || check_arguments(j, f[NAME], f[INPUT]));
    } else if (IS(f[TYPE], "tool_result")) {
        close_call(j, call_by_id(j, f[ID]));
    }
}

#endif
