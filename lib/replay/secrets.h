/* What a set of secrets holds. */
#ifndef AW_REPLAY_SECRETS_H
#define AW_REPLAY_SECRETS_H

#include "replay/patterns.h"

#include <agentwire/secrets.h>

enum { AW_TELLING_RUN = 8 }; /* Less of a secret than this is as likely to be any other text. */

struct aw_secrets {
    aw_heap heap;
    aw_buf texts; /* Each is followed by a NUL. */
    size_t count;
    aw_patterns patterns;
    aw_buf redacted; /* The last result of aw_secrets_redact(). */
};

/* The secret after `last`, or the first if that is absent; absent past the last. */
aw_str aw_secrets_next(const aw_secrets *secrets, aw_str last);

/* Text that is a secret or its start, with any escapes of JSON and of URLs. */
typedef struct aw_echo {
    size_t end;     /* In the text. */
    size_t matched; /* Bytes of the secret. */
    bool is_whole;
    bool is_telling; /* Whole, or more than a prefix that all keys share. */
    bool is_open;    /* More text could go on with it. */
} aw_echo;

aw_echo aw_echo_at(aw_str secret, aw_str text, size_t start);

/* The first place from `at` on where that is worth asking; past the text if there is none. */
static inline size_t aw_next_echo_start(aw_str secret, aw_str text, size_t at)
{
    AW_ASSUME(secret.data);
    while (at < text.len && text.data[at] != *secret.data && text.data[at] != '%' &&
           text.data[at] != '\\')
        at++;
    return at;
}

/* Whether any is in `text`, patterns aside. */
bool aw_secrets_are_in(const aw_secrets *secrets, aw_str text);

#endif
