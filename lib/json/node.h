/* JSON values that share their parts, so that a changed copy costs only the path to the change.
 *
 * A node never changes its meaning, and counts its references. A container stays compact text until
 * something looks inside it. Functions that return a node give a reference, or NULL on failure. */
#ifndef AW_JSON_NODE_H
#define AW_JSON_NODE_H

#include "json/rope.h"
#include "json/tokenizer.h"

#include <agentwire/value.h>

struct aw_node {
    size_t references;
    uint64_t size;  /* Bytes of its compact text. */
    uint32_t depth; /* How many containers nest in it; 0 for a scalar. */
    aw_type type;
    char *text;        /* Padded. NULL once a container has been opened. */
    aw_rope *children; /* Of an opened one: items in order, or members sorted by key. */
};

/* What the nodes of one owner share. */
typedef struct aw_nodes {
    aw_heap *heap;
    aw_tokenizer tape;
    uint64_t serial; /* Counts the children ever made. */
} aw_nodes;

void aw_nodes_init(aw_nodes *nodes, aw_heap *heap);
void aw_nodes_free(aw_nodes *nodes);

/* NULL also if `value` is. */
aw_node *aw_node_from(aw_nodes *nodes, aw_token *value);

/* Both accept NULL. */
aw_node *aw_node_hold(aw_node *node);
void aw_node_release(aw_heap *heap, aw_node *node);

/* Makes `children` usable. False for a scalar, and on failure. */
bool aw_node_open(aw_nodes *nodes, aw_node *node);

/* A copy of an opened container in which the child at `index` is `value`, or is gone if that is
 * NULL. These three take over the reference to `value`. */
aw_node *aw_node_replace(aw_nodes *nodes, const aw_node *container, size_t index, aw_node *value);

/* A copy of an opened array with `value` before the item at `index`. */
aw_node *aw_node_insert(aw_nodes *nodes, const aw_node *array, size_t index, aw_node *value);

/* A copy of an opened object in which `key` has `value`. */
aw_node *aw_node_put(aw_nodes *nodes, const aw_node *object, aw_str key, aw_node *value);

/* Numbers are compared by value, and members in any order. */
bool aw_node_equal(aw_nodes *nodes, aw_node *a, aw_node *b);

/* Appends its compact text, with members in the order of their arrival. */
void aw_node_print(aw_heap *heap, const aw_node *node, aw_buf *out);

#endif
