#include "http/signing.h"

#define UNRESERVED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

/* AWS signs a path as it was sent, percent-encoded once more, in every service but S3. Before 8.14,
 * libcurl leaves that out, and so cannot sign for a model whose id has a colon. */
static bool must_encode_path(const aw_request *request, const char *path)
{
    return curl_version_info(CURLVERSION_NOW)->version_num < 0x080E00 &&
           !strstr(request->signing.scope.data, ":s3") && path[strspn(path, UNRESERVED "/")];
}

/* The URL up to its path, for curl_free(); NULL if memory ran out. */
static char *root_of(CURLU *url)
{
    char *root = NULL;

    if (!curl_url_set(url, CURLUPART_URL, "/", 0) && !curl_url_get(url, CURLUPART_URL, &root, 0))
        root[strlen(root) - 1] = '\0';
    return root;
}

/* libcurl signs the path of its URL, and sends the target. The URL is set as a whole, since
 * CURLUPART_PATH would put its escapes in lower case. */
static bool set_encoded_path(aw_heap *heap, CURL *easy, CURLU *url, const char *path)
{
    aw_buf encoded = {0}, target = {0};
    char *query = NULL;
    bool is_set = curl_url_get(url, CURLUPART_QUERY, &query, 0) != CURLUE_OUT_OF_MEMORY;
    char *root = root_of(url);

    aw_buf_append(heap, &encoded, aw_str_from(root));
    for (const char *at = path; *at; at++)
        aw_buf_printf(heap, &encoded, strchr(UNRESERVED "/", *at) ? "%c" : "%%%02X",
                      (unsigned char)*at);
    aw_buf_append(heap, &target, aw_str_from(path));
    if (query) {
        aw_buf_printf(heap, &encoded, "?%s", query);
        aw_buf_printf(heap, &target, "?%s", query);
    }
    is_set = is_set && root && !heap->failure &&
             !curl_url_set(url, CURLUPART_URL, aw_buf_cstring(&encoded), 0) &&
             !curl_easy_setopt(easy, CURLOPT_CURLU, url) &&
             !curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, aw_buf_cstring(&target));
    curl_free(root);
    curl_free(query);
    aw_buf_free(heap, &encoded);
    aw_buf_free(heap, &target);
    return is_set;
}

bool aw_sign(aw_request *request, CURL *easy, CURLU *url, CURLU **signed_url)
{
    char *path = NULL;
    bool is_set = !curl_easy_setopt(easy, CURLOPT_AWS_SIGV4, request->signing.scope.data) &&
                  !curl_easy_setopt(easy, CURLOPT_USERNAME, request->signing.key_id.data) &&
                  !curl_easy_setopt(easy, CURLOPT_PASSWORD, request->signing.secret.data) &&
                  !curl_url_get(url, CURLUPART_PATH, &path, 0);

    if (is_set && must_encode_path(request, path))
        is_set = (*signed_url = curl_url_dup(url)) &&
                 set_encoded_path(&request->heap, easy, *signed_url, path);
    curl_free(path);
    return is_set;
}
