/* Cohere's requests. They are served, and not written. */
#include "dialect/api.h"

static const aw_provider provider = {.info = {.name = "cohere"},
                                     .write_error = aw_write_bare_error};

const aw_api aw_cohere_api = {.info = {"cohere", &provider.info}, .path = "/v2/chat"};
