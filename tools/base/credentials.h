/* The credentials of the requests that this process makes, which stderr never shows. */
#ifndef TOOLS_BASE_CREDENTIALS_H
#define TOOLS_BASE_CREDENTIALS_H

#include <agentwire.h>

/* The set to add them to. From the first call on, all that goes to stderr is searched for them. */
aw_secrets *guard_credentials(void);

/* The same set; NULL while it is empty. */
const aw_secrets *known_credentials(void);

/* Exits if `status` is a failure of a scrubber, or of a recorder that has one. */
void need_scrubbed(const char *name, aw_status status);

#endif
