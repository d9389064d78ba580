/* How the official clients of the model providers are told where their server is. */
#ifndef AGENTWIRE_PROVIDER_H
#define AGENTWIRE_PROVIDER_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

/* It is in static storage, and may gain members at its end. */
typedef struct aw_provider_info {
    const char *name;
    const char *url_variable; /* In the environment. */
    const char *default_url;  /* What stands for that if it is unset. */
    const char *version_path; /* The start of every path that the variable includes, or "". */
    bool takes_bare_host;     /* The variable may lack the scheme and the port. */
    /* A client may refuse to start unless one of these is set. NULL follows the last. */
    const char *key_variables[3];
} aw_provider_info;

/* NULL past the last. */
AW_API const aw_provider_info *aw_provider_at(size_t index);

AW_END_DECLS

#endif
