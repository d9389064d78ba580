/* What to tell a person about a reply other than 2xx. */
#ifndef AW_HTTP_MESSAGE_H
#define AW_HTTP_MESSAGE_H

#include "http/request.h"

/* Stars out whatever a server's `message` echoes of the headers, credentials and query of
 * `request`. It may also cut a long one, and empties it if memory runs out. */
void aw_hide_secrets(aw_heap *heap, const aw_request *request, char *message);

/* Fills `error` with the status and the server's message, less the secrets of `request`, which may
 * be NULL. Returns AW_ERR_IO or AW_ERR_NOMEM. */
aw_status aw_fail_refused(aw_heap *heap, const aw_request *request, int status, aw_str body,
                          aw_error *error);

#endif
