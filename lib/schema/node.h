/* A compiled schema: a graph of nodes, with every reference resolved.
 *
 * A subschema has one node for each dynamic scope that reaches it, so evaluation knows no scopes.
 * Each anyOf, oneOf, not, if and dependency is a node of its own under its subschema's. */
#ifndef AW_SCHEMA_NODE_H
#define AW_SCHEMA_NODE_H

#include "base/hash.h"
#include "schema/constants.h"
#include "schema/keyword.h"
#include "schema/options.h"
#include "schema/regex.h"
#include "json/decimal.h"

/* Sets of kinds of value have bit N for aw_token_kind N. */
enum {
    AW_KINDS = AW_TOKEN_OBJECT + 1,
    AW_ALL_KINDS = (1 << AW_KINDS) - 1,
    AW_NULLS = 1 << AW_TOKEN_NULL,
    AW_BOOLEANS = 1 << AW_TOKEN_FALSE | 1 << AW_TOKEN_TRUE,
    AW_NUMBERS = 1 << AW_TOKEN_NUMBER,
    AW_STRINGS = 1 << AW_TOKEN_STRING,
    AW_ARRAYS = 1 << AW_TOKEN_ARRAY,
    AW_OBJECTS = 1 << AW_TOKEN_OBJECT,
    AW_FRACTIONS = 1 << AW_KINDS, /* In `outright` alone: numbers with a point or an exponent. */
};

/* How a node combines its children, which apply to the same value as it does. */
typedef enum aw_op { AW_OP_ALL, AW_OP_ANY, AW_OP_ONE, AW_OP_NOT, AW_OP_IF } aw_op;
enum { AW_IF, AW_THEN, AW_ELSE };

typedef enum aw_integers { AW_ANY_NUMBER, AW_INTEGER_BY_VALUE, AW_INTEGER_AS_WRITTEN } aw_integers;

/* All that a node asks of a string. */
typedef enum aw_string_rule { AW_SEVERAL_RULES, AW_JUST_LENGTH, AW_JUST_CONSTANTS } aw_string_rule;

typedef struct aw_schema_node aw_schema_node;

typedef struct aw_range {
    uint64_t min;
    uint64_t max;
} aw_range;

/* A bound or a multipleOf. */
typedef struct aw_number_rule {
    aw_keyword keyword;
    aw_decimal operand;
    aw_str text;
} aw_number_rule;

enum { AW_SCALE_DIGITS = 6, AW_WHOLE_DIGITS = 12, AW_MAX_NUMBER_RULES = 5 };

typedef struct aw_number_rules {
    /* The same rules for short numbers, counted in millionths. */
    uint32_t safe_lengths; /* Bit N, or 16 + N if negative: all with N whole digits pass. */
    int64_t lowest;
    int64_t highest;
    int64_t step; /* 1 if there is none, and 0 if it cannot be put this way. */

    size_t count;
    aw_number_rule rules[AW_MAX_NUMBER_RULES];
} aw_number_rules;

typedef struct aw_format {
    const char *name;
    const char *example;
    bool (*accepts)(aw_str text);
    aw_truth (*accepts_on)(aw_heap *heap, aw_str text); /* Instead, if it needs memory. */
} aw_format;

/* A name in `properties` or `required`. */
typedef struct aw_property {
    aw_str name;                /* Padded. */
    const aw_schema_node *node; /* NULL if it is only required. */
    uint64_t bit;               /* Within its word of a set of properties. */
    bool required;
} aw_property;

typedef struct aw_pattern_property {
    aw_regex *regex;
    const aw_schema_node *node;
} aw_pattern_property;

typedef struct aw_object_rules {
    aw_property *properties; /* As written, then one that no key matches. */
    uint32_t count;
    uint32_t slot_mask;
    uint32_t *slots; /* A hash table of positions in `properties`, plus one. */
    uint64_t seed;
    uint64_t lengths; /* Bit N if a name has N bytes, modulo 64. */
    uint64_t *required;
    uint32_t required_count;
    aw_range size;
    const aw_schema_node *additional;
    const aw_schema_node *names;
    const aw_schema_node *unevaluated;
    aw_pattern_property *patterns;
    size_t pattern_count;
    bool listed_only; /* Nothing is left to check once every listed property was seen. */
} aw_object_rules;

typedef struct aw_array_rules {
    const aw_schema_node **prefix;
    size_t prefix_count;
    const aw_schema_node *rest;
    aw_range size;
    const aw_schema_node *contains;
    aw_range matches;
    const aw_schema_node *unevaluated;
    bool contains_evaluates; /* Whether unevaluatedItems passes over what it matched. */
    bool unique;
} aw_array_rules;

/* A property whose value tells which branch of a union an object is meant for. */
typedef struct aw_tag {
    aw_str name;
    const aw_schema_node *node; /* Its constants know their branches. */
    bool required;              /* By every branch. */
} aw_tag;

/* A JSON text that holds schemas. */
typedef struct aw_document {
    aw_value *root;
    aw_str uri;       /* Absent for the first. */
    const char *path; /* For errors; may be NULL. */
    struct aw_document *next;
} aw_document;

struct aw_schema {
    const aw_schema_node *root;
    struct aw_program *program;
};

struct aw_schema_node {
    uint8_t outright; /* The scalars that pass with no look at their text. */
    uint8_t plain;    /* The containers that need this node alone, and one node a member. */
    uint8_t types;    /* The kinds that `type` allows. */
    uint8_t kinds;    /* The kinds of which some value may pass, all keywords considered. */
    uint8_t work;     /* The kinds whose contents its own keywords look at. */
    uint8_t tracks;   /* The containers for which it has an unevaluated keyword. */
    uint8_t op;
    uint8_t integers;
    bool nullable;
    uint8_t single;   /* An aw_string_rule. */
    bool just_bounds; /* `numbers` and `integers` are all that it asks of a number. */
    /* For each kind, the simplest node that means the same. Evaluation uses only these. */
    const aw_schema_node *view[AW_KINDS];

    aw_range length;
    const aw_constants *constants;
    aw_regex *pattern;
    const aw_format *format;
    const aw_number_rules *numbers;
    const aw_object_rules *object; /* Never NULL. */
    const aw_array_rules *array;   /* Never NULL. */
    const aw_schema_node **children;
    uint32_t child_count;
    uint32_t id;
    const aw_tag *tag;

    /* For messages. */
    bool is_subschema; /* Otherwise `source` is a keyword's value. */
    const aw_value *source;
    const aw_document *document;
    const aw_schema_node *parent; /* Of a `false` under an object's or array's keyword. */
    aw_str needed_by;             /* Of a list of dependent properties. */
    aw_schema handle;
};

/* What owns a compiled schema. */
typedef struct aw_program {
    aw_heap own_heap; /* Unless it lives on another's. */
    aw_heap *heap;
    aw_arena arena;
    aw_schema schema;
    aw_document *documents;
    aw_regex_set regexes;
    aw_schema_node **nodes; /* A node's id is its position plus one. */
    size_t node_count;
    size_t node_capacity;
    uint32_t limits[AW_SCHEMA_LIMITS];
} aw_program;

/* The schema `true`, with id 0. */
extern const aw_schema_node aw_anything;

static inline bool aw_has_kind(unsigned kinds, unsigned kind)
{
    return kinds >> kind & 1;
}

static inline bool aw_in_range(aw_range range, uint64_t count)
{
    return count >= range.min && count <= range.max;
}

static inline bool aw_node_is_false(const aw_schema_node *node)
{
    return !node->types && !node->nullable;
}

/* The slot that holds the padded `name`, or the empty one where it would go. */
AW_INLINE uint32_t *aw_property_slot(const aw_object_rules *rules, aw_str name)
{
    for (uint64_t at = aw_hash_padded(rules->seed, name);; at++) {
        uint32_t *slot = &rules->slots[at & rules->slot_mask];
        if (!*slot || aw_padded_equal(rules->properties[*slot - 1].name, name))
            return slot;
    }
}

/* NULL if the padded `name` is not listed. */
AW_INLINE const aw_property *aw_property_find(const aw_object_rules *rules, aw_str name)
{
    uint32_t position = rules->lengths >> name.len % 64 & 1 ? *aw_property_slot(rules, name) : 0;

    return position ? &rules->properties[position - 1] : NULL;
}

/* The node for the item at `index`; NULL if there is none. */
static inline const aw_schema_node *aw_item_node(const aw_array_rules *rules, uint64_t index)
{
    return index < rules->prefix_count ? rules->prefix[index] : rules->rest;
}

/* NULL for a format that is only an annotation. */
const aw_format *aw_format_find(aw_str name);

aw_truth aw_format_accepts(aw_heap *heap, const aw_format *format, aw_str text);

/* Appends the JSON Pointer to `value` within `document`. */
void aw_append_location(aw_heap *heap, aw_buf *out, const aw_document *document,
                        const aw_value *value);

#endif
