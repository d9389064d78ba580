/* Has libcurl sign a request with AWS's Signature Version 4. */
#ifndef AW_HTTP_SIGNING_H
#define AW_HTTP_SIGNING_H

#include "http/request.h"

#include <curl/curl.h>

/* Takes a handle that is ready to send `request` to `url`. It may give the handle another URL,
 * which it leaves in `*signed_url` for the caller to free after the transfer. False if memory ran
 * out. */
bool aw_sign(aw_request *request, CURL *easy, CURLU *url, CURLU **signed_url);

#endif
