/* What must not be stored or shown: the credentials of a request, and whatever else you name.
 *
 * Threads may share a set that no longer changes. scrubber.h hides its secrets in a stream. */
#ifndef AGENTWIRE_SECRETS_H
#define AGENTWIRE_SECRETS_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

typedef struct aw_secrets aw_secrets;

/* An empty set. */
AW_API aw_secrets *aw_secrets_new(const aw_allocator *allocator);

AW_API void aw_secrets_free(aw_secrets *secrets);

/* Adds a copy of `text` and of each word in it, or of each value in a list such as "a=B; c=D".
 * Any of under five bytes is left out. Returns AW_OK or AW_ERR_NOMEM, and a failure sticks. */
AW_API aw_status aw_secrets_add(aw_secrets *secrets, aw_str text);

/* The same for a header's value, if its name or its shape is that of a credential. A placeholder of
 * under eight letters, such as "dummy", is none. */
AW_API aw_status aw_secrets_add_header(aw_secrets *secrets, aw_str name, aw_str value);

/* The same for the credentials in a URL's query, as it was sent and without the "?"; and for those
 * in a request's body, JSON or a form, outside its conversation. */
AW_API aw_status aw_secrets_add_query(aw_secrets *secrets, aw_str query);
AW_API aw_status aw_secrets_add_body(aw_secrets *secrets, aw_str body);

/* Adds `text` as a whole, however short it is, and any word in it that is as long as a key. */
AW_API aw_status aw_secrets_add_exact(aw_secrets *secrets, aw_str text);

/* Adds whatever a PCRE2 regular expression matches.
 *
 * Returns AW_OK; AW_ERR_INVALID, with the cause in `error`; or AW_ERR_NOMEM. */
AW_API aw_status aw_secrets_add_pattern(aw_secrets *secrets, aw_str pattern, aw_error *error);

/* Adds all that `other` has. That may be NULL, and must outlast `secrets`. */
AW_API aw_status aw_secrets_include(aw_secrets *secrets, const aw_secrets *other);

AW_API size_t aw_secrets_count(const aw_secrets *secrets);

/* Stars out each secret in a message for a person, and pieces of eight bytes or more, since a
 * message may quote only a part. Returns false, having starred it all, if it could not search. */
AW_API bool aw_secrets_hide(const aw_secrets *secrets, char *message, size_t len);

#define AW_REDACTED "*****"

typedef enum aw_redaction {
    AW_REDACT_BODY,   /* Of a request. Its conversation loses only the secrets of the set. */
    AW_REDACT_TARGET, /* A request's path and query. */
    AW_REDACT_LOGGED, /* A body that is only to be read: whatever looks like a credential goes. */
} aw_redaction;

/* Gives part of a request as it may be stored. JSON stays JSON.
 *
 * Each secret, each value of a field that is named like a credential, and each longer row of stars
 * becomes AW_REDACTED. Two requests are therefore equal afterwards if they differ only in their
 * secrets, or if one quotes a reply that was scrubbed. With AW_REDACT_LOGGED, such a value becomes
 * "[redacted]", and a secret keeps its length.
 *
 * `*shown` lasts until this is next called on `secrets`. Returns AW_OK, or
 * fails as aw_scrubber_next() does. */
AW_API aw_status aw_secrets_redact(aw_secrets *secrets, aw_str text, aw_redaction how,
                                   aw_str *shown);

/* Whether a header of this name, such as X-Api-Key, holds a credential. */
AW_API bool aw_is_credential_header(aw_str name);

/* The same for a member of a body or a field of a form: api_key does, and max_tokens does not. */
AW_API bool aw_is_credential_field(aw_str name);

AW_END_DECLS

#endif
