/* JSON Schema: compiling a schema, and validating a document while it arrives. */
#ifndef AGENTWIRE_SCHEMA_H
#define AGENTWIRE_SCHEMA_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

/* A compiled schema. It never changes, so threads may share it. */
typedef struct aw_schema aw_schema;
typedef struct aw_schema_options aw_schema_options;

typedef enum aw_verdict {
    AW_VERDICT_PENDING, /* The text so far could still go either way. */
    AW_VERDICT_VALID,
    AW_VERDICT_INVALID,
    AW_VERDICT_UNDECIDED, /* A limit was hit before the answer was known. */
    AW_VERDICT_MALFORMED, /* The text is not one JSON value. */
} aw_verdict;

/* One way in which a document fails. Each text is followed by a NUL. */
typedef struct aw_violation {
    aw_str instance_location; /* A JSON Pointer into the document. */
    aw_str keyword_location;  /* A JSON Pointer into the schema. */
    aw_str message;           /* Such as: "refund" is not one of "billing", "bug", "other" */
    uint64_t offset;          /* The byte of the document at which it became certain. */
} aw_violation;

/* Compiles a schema from its JSON text, or from a file. `options` may be NULL.
 *
 * Returns AW_OK, after which the caller frees `*schema` with aw_schema_free();
 * AW_ERR_INVALID or AW_ERR_IO, with the cause in `error`; or AW_ERR_NOMEM. */
AW_API aw_status aw_schema_compile(aw_str text, const aw_schema_options *options,
                                   aw_schema **schema, aw_error *error);
AW_API aw_status aw_schema_load(const char *path, const aw_schema_options *options,
                                aw_schema **schema, aw_error *error);

/* Accepts NULL. */
AW_API void aw_schema_free(aw_schema *schema);

AW_END_DECLS

#endif
