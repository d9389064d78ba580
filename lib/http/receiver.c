#include "http/receiver.h"

#include "base/error.h"
#include "http/message.h"

enum { LONGEST_REFUSAL = 64 * 1024 };

int aw_reply_status(CURL *easy)
{
    long status = 0;

    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    aw_receiver *receiver = context;
    aw_str bytes = {data, size * count};

    if (!aw_is_success(aw_reply_status(receiver->easy))) {
        bool kept = aw_buf_append(receiver->heap, receiver->refusal, bytes);
        return kept && receiver->refusal->len < LONGEST_REFUSAL ? bytes.len : 0;
    }
    receiver->stopped = bytes.len && !receiver->handle(receiver->context, bytes);
    return receiver->stopped ? 0 : bytes.len;
}

void aw_receiver_attach(aw_receiver *receiver)
{
    curl_easy_setopt(receiver->easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(receiver->easy, CURLOPT_WRITEDATA, receiver);
}

aw_status aw_receiver_result(const aw_receiver *receiver, const aw_request *request, CURLcode code,
                             const char *detail, aw_error *error)
{
    int status = aw_reply_status(receiver->easy);

    if (receiver->heap->failure || code == CURLE_OUT_OF_MEMORY)
        return aw_fail_with(error, AW_ERR_NOMEM);
    if (receiver->stopped)
        return AW_MORE;
    if (status >= 300)
        return aw_fail_refused(receiver->heap, request, status, aw_buf_view(receiver->refusal),
                               error);
    if (code == CURLE_PARTIAL_FILE)
        return aw_fail(error, AW_ERR_IO, "the connection closed before the reply was complete");
    if (code != CURLE_OK)
        return aw_fail(error, AW_ERR_IO, "%s", *detail ? detail : curl_easy_strerror(code));
    return aw_is_success(status) ? AW_OK : aw_fail(error, AW_ERR_IO, "HTTP %d", status);
}
