#include "replay/exchange.h"

#include "base/base64.h"
#include "base/reserved.h"
#include "base/utf8.h"
#include "replay/format.h"
#include "json/value.h"

aw_value *aw_request_value(aw_heap *heap, aw_str body)
{
    aw_value *value = NULL;

    if (body.len)
        aw_value_build(heap, body, AW_DEEPEST_REQUEST, &value, NULL);
    return value;
}

/* A tape's text goes into HTTP headers, where a line break would start another. */
static bool is_one_line(const char *text)
{
    return text && !strpbrk(text, "\r\n");
}

static bool is_header(aw_header header)
{
    return header.name && *header.name && !strpbrk(header.name, " \t\r\n:") &&
           is_one_line(header.value);
}

static const char *fault_in(const aw_exchange_info *exchange)
{
    if (!exchange->request.method || !exchange->request.path)
        return "has a request without a method or a path";
    if (exchange->status < 200 || exchange->status > 999)
        return "has no status from 200 to 999";
    for (size_t i = 0; i < exchange->header_count; i++)
        if (!is_header(exchange->headers[i]))
            return "has a header that HTTP does not allow";
    return NULL;
}

/* Such text at most doubles when it is escaped. */
static bool is_text(aw_str bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        if ((uint8_t)bytes.data[i] < ' ' && !aw_is_space(bytes.data[i]))
            return false;
    return aw_utf8_is_valid(bytes);
}

static void write_body(aw_heap *heap, aw_json *json, aw_str body)
{
    aw_value *value = aw_request_value(heap, body);
    aw_buf encoded = {0};

    if (value)
        aw_json_raw(json, "body", aw_value_json(value));
    else if (is_text(body))
        aw_json_string(json, "body_text", body);
    else if (aw_base64_encode(heap, &encoded, body))
        aw_json_string(json, "body_base64", aw_buf_view(&encoded));
    aw_buf_free(heap, &encoded);
    aw_free(heap, value);
}

aw_status aw_exchange_write(aw_heap *heap, aw_json *json, const aw_exchange_info *exchange)
{
    const aw_request_info *request = &exchange->request;

    if (fault_in(exchange) || aw_uses_reserved(exchange->reserved) ||
        aw_uses_reserved(request->reserved))
        return AW_ERR_USAGE;
    if (request->body.len > AW_LONGEST_REQUEST)
        return AW_ERR_LIMIT;
    aw_json_int(json, "status", exchange->status);
    if (exchange->header_count) {
        aw_json_begin_object(json, "headers");
        for (size_t i = 0; i < exchange->header_count; i++)
            aw_json_cstring(json, exchange->headers[i].name, exchange->headers[i].value);
        aw_json_end_object(json);
    }
    if (exchange->order)
        aw_json_int(json, "order", exchange->order);
    if (exchange->is_paced)
        aw_json_bool(json, "paced", true);
    if (exchange->is_provisional)
        aw_json_bool(json, "provisional", true);
    aw_json_begin_object(json, "request");
    aw_json_cstring(json, "method", request->method);
    aw_json_cstring(json, "path", request->path);
    aw_json_optional(json, "provider", aw_str_from(request->provider));
    aw_json_optional(json, "content_type", aw_str_from(request->content_type));
    if (exchange->is_scrubbed)
        aw_json_bool(json, "scrubbed", true);
    if (request->body.len)
        write_body(heap, json, request->body);
    aw_json_end_object(json);
    return AW_OK;
}

static bool read_body(aw_heap *heap, const aw_value *request, aw_read_exchange *exchange)
{
    const aw_value *text = aw_value_get(request, "body_text");
    const aw_value *base64 = aw_value_get(request, "body_base64");
    aw_str *body = &exchange->info.request.body;

    *body = text ? aw_value_text(text) : aw_value_json(aw_value_get(request, "body"));
    if (base64 && aw_base64_decode(heap, &exchange->body, aw_value_text(base64)))
        *body = aw_buf_view(&exchange->body);
    return !(text || base64) ||
           (aw_value_type(base64 ? base64 : text) == AW_TYPE_STRING && body->data);
}

static int64_t count_at(const aw_value *object, const char *key, int64_t most)
{
    int64_t count;

    return aw_value_int(aw_value_get(object, key), &count) && count > 0 && count <= most ? count
                                                                                         : 0;
}

const char *aw_exchange_read(aw_heap *heap, const aw_value *header, aw_read_exchange *exchange)
{
    const aw_value *request = aw_value_get(header, "request");
    const aw_value *headers = aw_value_get(header, "headers");
    const char *type = aw_value_string(aw_value_get(header, "content_type"));
    size_t count = aw_value_count(headers);

    if (count && !(exchange->headers = aw_alloc(heap, count * sizeof(aw_header))))
        count = 0;
    for (size_t i = 0; i < count; i++) {
        const aw_value *one = aw_value_at(headers, i);
        exchange->headers[i] = (aw_header){aw_value_key(one).data, aw_value_string(one)};
    }
    exchange->info = (aw_exchange_info){
        .request = {.method = aw_value_string(aw_value_get(request, "method")),
                    .path = aw_value_string(aw_value_get(request, "path")),
                    .content_type = aw_value_string(aw_value_get(request, "content_type")),
                    .provider = aw_value_string(aw_value_get(request, "provider"))},
        .status = aw_value_get(header, "status") ? (int)count_at(header, "status", 999) : 200,
        .headers = exchange->headers,
        .header_count = count,
        .order = (uint32_t)count_at(header, "order", UINT32_MAX),
        .is_scrubbed = aw_value_is_true(aw_value_get(request, "scrubbed")),
        .is_paced = aw_value_is_true(aw_value_get(header, "paced")),
        .is_provisional = aw_value_is_true(aw_value_get(header, "provisional")),
    };
    if (type && !is_one_line(type))
        return "has a content type that HTTP does not allow";
    return read_body(heap, request, exchange) ? fault_in(&exchange->info)
                                              : "has a request whose body cannot be read";
}

void aw_exchange_release(aw_heap *heap, aw_read_exchange *exchange)
{
    aw_free(heap, exchange->headers);
    aw_buf_free(heap, &exchange->body);
}
