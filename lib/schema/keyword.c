#include "schema/keyword.h"

#include "base/str.h"

#include <stdlib.h>

typedef enum {
    OTHER,
    TEXT,
    FLAG,
    LIST,
    MAP,
    SCHEMA,
    SCHEMA_LIST,
    SCHEMA_OR_LIST,
    SCHEMA_MAP
} shape;

enum {
    EVERY = (1 << (AW_DRAFT_2020_12 + 1)) - 1,
    ONLY_4 = 1 << AW_DRAFT_4,
    ONLY_2019 = 1 << AW_DRAFT_2019_09,
    ONLY_2020 = 1 << AW_DRAFT_2020_12,
    FROM_2019 = ONLY_2019 | ONLY_2020,
    FROM_7 = FROM_2019 | 1 << AW_DRAFT_7,
    FROM_6 = FROM_7 | 1 << AW_DRAFT_6,
};

typedef struct {
    const char *name;
    shape shape;
    unsigned drafts;
    unsigned vocabulary;
} row;

static const row rows[AW_KW_COUNT] = {
    {"$anchor", TEXT, FROM_2019, AW_VOCAB_CORE},
    {"$defs", SCHEMA_MAP, EVERY, AW_VOCAB_CORE},
    {"$dynamicAnchor", TEXT, ONLY_2020, AW_VOCAB_CORE},
    {"$dynamicRef", TEXT, ONLY_2020, AW_VOCAB_CORE},
    {"$id", TEXT, FROM_6, AW_VOCAB_CORE},
    {"$recursiveAnchor", FLAG, ONLY_2019, AW_VOCAB_CORE},
    {"$recursiveRef", TEXT, ONLY_2019, AW_VOCAB_CORE},
    {"$ref", TEXT, EVERY, AW_VOCAB_CORE},
    {"additionalItems", SCHEMA, EVERY, AW_VOCAB_APPLICATOR},
    {"additionalProperties", SCHEMA, EVERY, AW_VOCAB_APPLICATOR},
    {"allOf", SCHEMA_LIST, EVERY, AW_VOCAB_APPLICATOR},
    {"anyOf", SCHEMA_LIST, EVERY, AW_VOCAB_APPLICATOR},
    {"const", OTHER, FROM_6, AW_VOCAB_VALIDATION},
    {"contains", SCHEMA, FROM_6, AW_VOCAB_APPLICATOR},
    {"definitions", SCHEMA_MAP, EVERY, AW_VOCAB_CORE},
    {"dependencies", SCHEMA_MAP, EVERY, AW_VOCAB_APPLICATOR},
    {"dependentRequired", MAP, FROM_2019, AW_VOCAB_VALIDATION},
    {"dependentSchemas", SCHEMA_MAP, FROM_2019, AW_VOCAB_APPLICATOR},
    {"else", SCHEMA, FROM_7, AW_VOCAB_APPLICATOR},
    {"enum", LIST, EVERY, AW_VOCAB_VALIDATION},
    {"exclusiveMaximum", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"exclusiveMinimum", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"format", TEXT, EVERY, AW_VOCAB_FORMAT},
    {"id", TEXT, ONLY_4, AW_VOCAB_CORE},
    {"if", SCHEMA, FROM_7, AW_VOCAB_APPLICATOR},
    {"items", SCHEMA_OR_LIST, EVERY, AW_VOCAB_APPLICATOR},
    {"maxContains", OTHER, FROM_2019, AW_VOCAB_VALIDATION},
    {"maxItems", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"maxLength", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"maxProperties", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"maximum", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"minContains", OTHER, FROM_2019, AW_VOCAB_VALIDATION},
    {"minItems", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"minLength", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"minProperties", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"minimum", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"multipleOf", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"not", SCHEMA, EVERY, AW_VOCAB_APPLICATOR},
    {"nullable", FLAG, EVERY, AW_VOCAB_EMITTERS},
    {"oneOf", SCHEMA_LIST, EVERY, AW_VOCAB_APPLICATOR},
    {"pattern", TEXT, EVERY, AW_VOCAB_VALIDATION},
    {"patternProperties", SCHEMA_MAP, EVERY, AW_VOCAB_APPLICATOR},
    {"prefixItems", SCHEMA_LIST, ONLY_2020, AW_VOCAB_APPLICATOR},
    {"properties", SCHEMA_MAP, EVERY, AW_VOCAB_APPLICATOR},
    {"propertyNames", SCHEMA, FROM_6, AW_VOCAB_APPLICATOR},
    {"required", LIST, EVERY, AW_VOCAB_VALIDATION},
    {"then", SCHEMA, FROM_7, AW_VOCAB_APPLICATOR},
    {"type", OTHER, EVERY, AW_VOCAB_VALIDATION},
    {"unevaluatedItems", SCHEMA, FROM_2019, AW_VOCAB_UNEVALUATED},
    {"unevaluatedProperties", SCHEMA, FROM_2019, AW_VOCAB_UNEVALUATED},
    {"uniqueItems", FLAG, EVERY, AW_VOCAB_VALIDATION},
};

static int compare_with_row(const void *name, const void *candidate)
{
    return strcmp(name, ((const row *)candidate)->name);
}

void aw_keywords_read(const aw_value *schema, aw_flavor flavor, aw_keywords *keywords)
{
    const aw_value **of = keywords->of;

    *keywords = (aw_keywords){0};
    if (aw_value_type(schema) != AW_TYPE_OBJECT)
        return;
    for (size_t i = 0; i < aw_value_count(schema); i++) {
        const aw_value *member = aw_value_at(schema, i);
        aw_str key = aw_value_key(member);
        const row *found = bsearch(key.data, rows, AW_KW_COUNT, sizeof *rows, compare_with_row);
        if (found && strlen(found->name) == key.len && found->drafts >> flavor.draft & 1 &&
            found->vocabulary & flavor.vocabularies)
            of[found - rows] = member;
    }
    /* These drafts ignore whatever stands beside a $ref. */
    if (flavor.draft <= AW_DRAFT_7 && of[AW_KW_REF])
        *keywords = (aw_keywords){{[AW_KW_REF] = of[AW_KW_REF],
                                   [AW_KW_DEFS] = of[AW_KW_DEFS],
                                   [AW_KW_DEFINITIONS] = of[AW_KW_DEFINITIONS]}};
}

const char *aw_keyword_name(aw_keyword keyword)
{
    return rows[keyword].name;
}

const char *aw_keyword_wants(aw_keyword keyword, const aw_value *value)
{
    aw_type type = aw_value_type(value);

    switch (rows[keyword].shape) {
    case TEXT:
        return type == AW_TYPE_STRING ? NULL : "a string";
    case FLAG:
        return type == AW_TYPE_BOOLEAN ? NULL : "true or false";
    case LIST:
        return type == AW_TYPE_ARRAY ? NULL : "an array";
    case SCHEMA_LIST:
        return type == AW_TYPE_ARRAY ? NULL : "an array of schemas";
    case MAP:
    case SCHEMA_MAP:
        return type == AW_TYPE_OBJECT ? NULL : "an object";
    case SCHEMA:
        return type == AW_TYPE_OBJECT || type == AW_TYPE_BOOLEAN ? NULL : "a schema";
    default:
        return NULL;
    }
}

const aw_value *aw_keyword_subschema(aw_keyword keyword, const aw_value *value, size_t index)
{
    shape held = rows[keyword].shape;

    if (held < SCHEMA)
        return NULL;
    if (held == SCHEMA || (held == SCHEMA_OR_LIST && aw_value_type(value) != AW_TYPE_ARRAY))
        return index == 0 ? value : NULL;
    return aw_value_at(value, index);
}
