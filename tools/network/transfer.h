/* One request to an upstream, whose reply is pulled as fast as it can be passed on. */
#ifndef TOOLS_NETWORK_TRANSFER_H
#define TOOLS_NETWORK_TRANSFER_H

#include "server.h"

#include <curl/curl.h>

/* Set the first two members, and zero the rest. */
typedef struct {
    const char *ca_file;
    bool avoids_proxy;

    int status; /* 0 until all of the head has come. */
    aw_header *headers;
    size_t header_count;
    buffer body; /* Decoded. The owner drops what it has passed on. */
    bool has_ended;
    const char *failure; /* NULL unless it has ended badly. */

    CURLM *multi;
    CURL *easy;
    struct curl_slist *sent_headers;
    buffer sent_body;
    size_t header_capacity;
    bool is_paused;
    char detail[CURL_ERROR_SIZE];
} transfer;

/* Sends `served` to `url`, and takes over its body. A redirect is not followed. */
void start_transfer(transfer *job, served_request *served, const char *url);

/* Goes on until the head has come, or after that until there is some body; or until the end.
 * Returns false sooner if the socket `client`, which may be -1, hangs up or now_us() reaches `due`.
 */
bool advance_transfer(transfer *job, int client, uint64_t due);

/* The value of one of the reply's headers, or NULL. */
const char *reply_header(const transfer *job, const char *name);

/* Frees the body of the request, if all of it has gone out. */
void drop_sent_body(transfer *job);

/* Ends the request if it still runs. The head stays until free_transfer(). */
void stop_transfer(transfer *job);
void free_transfer(transfer *job);

#endif
