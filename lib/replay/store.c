/* Finds the tape that answers a request. */
#include "replay/store.h"

#include "base/error.h"
#include "base/reserved.h"

#include <unistd.h>

typedef struct {
    aw_store *store;
    const aw_request_info *request;
    const aw_secrets *secrets;
    aw_error *error;
    aw_match_key sent;
    aw_redacted_request redacted; /* Made only if no tape has the request as it was sent. */
    aw_series *series;
} search;

bool aw_store_redact(aw_store *store, const aw_request_info *request, const aw_secrets *secrets,
                     aw_redacted_request *redacted)
{
    aw_secrets *all = aw_secrets_new(&store->heap.allocator);
    aw_secrets *redactor = aw_secrets_new(&store->heap.allocator);
    aw_str target = aw_str_from(request->path);
    const char *query = strchr(request->path, '?');
    aw_str body = request->body.data ? request->body : AW_STR("");
    aw_str shown;

    *redacted = (aw_redacted_request){*request, all, .redactor = redactor};
    if (!all || !redactor || aw_secrets_include(all, secrets) ||
        aw_secrets_add_query(all, aw_str_from(query ? query + 1 : "")) ||
        aw_secrets_add_body(all, body) || aw_secrets_include(redactor, all) ||
        aw_secrets_redact(redactor, target, AW_REDACT_TARGET, &shown) ||
        !aw_buf_set(&store->heap, &redacted->path, shown) ||
        aw_secrets_redact(redactor, body, AW_REDACT_BODY, &redacted->request.body)) {
        store->heap.failure = AW_ERR_NOMEM;
        return false;
    }
    redacted->request.path = redacted->path.data;
    aw_match_key_make(&store->heap, &redacted->request, store->ignored, &redacted->key);
    return !store->heap.failure;
}

void aw_redacted_release(aw_heap *heap, aw_redacted_request *redacted)
{
    aw_match_key_free(heap, &redacted->key);
    aw_buf_free(heap, &redacted->path);
    aw_secrets_free(redacted->redactor);
    aw_secrets_free(redacted->secrets);
    *redacted = (aw_redacted_request){0};
}

/* Within a series */

bool aw_entry_serves(const aw_entry *entry, const char *provider)
{
    return !provider || !entry->provider || !strcmp(provider, entry->provider);
}

aw_entry *aw_series_next(aw_series *series, const char *provider)
{
    while (series->first_unused < series->count && series->entries[series->first_unused]->is_used)
        series->first_unused++;
    for (size_t i = series->first_unused; i < series->count; i++)
        if (!series->entries[i]->is_used && aw_entry_serves(series->entries[i], provider))
            return series->entries[i];
    return NULL;
}

static aw_entry *last_of(const aw_series *series, const char *provider)
{
    for (size_t i = series->count; i--;)
        if (aw_entry_serves(series->entries[i], provider))
            return series->entries[i];
    return NULL;
}

bool aw_series_is_provisional(aw_series *series, const char *provider)
{
    const aw_entry *next = aw_series_next(series, provider);

    return next && next->is_provisional && last_of(series, provider)->is_provisional;
}

/* Finding the series, by ever dearer means */

static bool has_found(search *job, uint64_t id)
{
    const aw_map_value *place =
        aw_map_find(&job->store->heap, &job->store->series, AW_NUMBER_KEY(id));
    aw_series *series = place ? place->pointer : NULL;

    job->series =
        series && (series->is_recording || last_of(series, job->request->provider)) ? series : NULL;
    return job->series != NULL;
}

static aw_status look_by_name(search *job, uint64_t id)
{
    aw_status status = aw_store_read_named(job->store, id, job->error);

    has_found(job, id);
    return status;
}

/* Another process may have recorded the request since the folder was listed. */
static aw_status look_for_new_files(search *job)
{
    aw_store *store = job->store;
    const aw_match_key *key = &job->redacted.key;
    aw_status status = AW_OK;
    aw_buf stem = {0};
    aw_buf name = {0};

    aw_store_stem(store, key, &stem);
    for (uint32_t ordinal = 1; status == AW_OK; ordinal++) {
        const char *file = aw_store_name(store, &stem, ordinal, &name);
        aw_entry *entry = file && access(file, F_OK) == 0 ? aw_store_entry_of(store, file) : NULL;
        if (!entry)
            break;
        status = aw_store_read_again(store, entry, job->error);
    }
    aw_buf_free(&store->heap, &stem);
    aw_buf_free(&store->heap, &name);
    has_found(job, key->id);
    return status;
}

typedef bool (*entry_filter)(const aw_entry *entry, uint64_t wanted);

typedef struct {
    const aw_entry *entry;
    aw_distance distance;
} candidate;

static bool is_nearer(candidate a, candidate b)
{
    if (a.distance.places != b.distance.places)
        return a.distance.places < b.distance.places;
    if (a.distance.bytes != b.distance.bytes)
        return a.distance.bytes < b.distance.bytes;
    return strcmp(a.entry->file, b.entry->file) < 0;
}

static aw_status measure(search *job, candidate *one, aw_buf *first)
{
    aw_heap *heap = &job->store->heap;
    aw_match_key taped;
    aw_status status = aw_store_read_key(job->store, one->entry, &taped, job->error);

    one->distance =
        aw_match_compare(heap, &taped, one->entry->is_scrubbed, &job->redacted.key, first);
    aw_match_key_free(heap, &taped);
    return status;
}

static aw_status find_nearest(search *job, entry_filter accepts, uint64_t wanted,
                              candidate *nearest)
{
    aw_status status = AW_OK;

    for (const aw_series *series = job->store->newest_series; series && status == AW_OK;
         series = series->next) {
        candidate one = {.entry = series->count ? series->entries[0] : NULL};
        if (!one.entry || !accepts(one.entry, wanted))
            continue;
        status = measure(job, &one, NULL);
        if (!nearest->entry || is_nearer(one, *nearest))
            *nearest = one;
    }
    return status;
}

/* One that this run has recorded has its secrets hidden just as this request's are. */
static bool is_scrubbed_alike(const aw_entry *entry, uint64_t shape)
{
    return entry->is_scrubbed && entry->shape == shape && !entry->series->is_recording;
}

/* A run that is offline may have a stand-in for a secret, and not know it for one. */
static aw_status look_behind_scrubbing(search *job)
{
    candidate nearest = {0};
    aw_status status =
        find_nearest(job, is_scrubbed_alike, aw_match_shape(&job->redacted.key), &nearest);

    if (status != AW_OK || !nearest.entry || nearest.distance.places)
        return status;
    aw_map_value *alias =
        aw_map_put(&job->store->heap, &job->store->series, AW_NUMBER_KEY(job->sent.id));
    if (alias)
        alias->pointer = nearest.entry->series;
    has_found(job, job->sent.id);
    return AW_OK;
}

static aw_status find_series(search *job)
{
    aw_status status = look_by_name(job, job->sent.id);

    if (status != AW_OK || job->series)
        return status;
    if (!job->redacted.secrets &&
        !aw_store_redact(job->store, job->request, job->secrets, &job->redacted))
        return AW_ERR_NOMEM;
    uint64_t id = job->redacted.key.id;
    if ((status = look_by_name(job, id)) != AW_OK || job->series ||
        (status = aw_store_read_all(job->store, job->error)) != AW_OK ||
        has_found(job, job->sent.id) || has_found(job, id) ||
        (status = look_for_new_files(job)) != AW_OK || job->series)
        return status;
    return job->store->has_scrubbed ? look_behind_scrubbing(job) : AW_OK;
}

/* A miss */

static bool has_route(const aw_entry *entry, uint64_t route)
{
    return !route || entry->route == route;
}

static aw_status explain_miss(search *job, aw_stored_reply *reply)
{
    const aw_request_info *request = &job->redacted.request;
    aw_heap *heap = &job->store->heap;
    candidate nearest = {0};
    aw_buf first = {0};

    if (!job->redacted.secrets &&
        !aw_store_redact(job->store, job->request, job->secrets, &job->redacted))
        return AW_ERR_NOMEM;
    aw_status status = find_nearest(job, has_route, aw_match_route(&job->redacted.key), &nearest);
    if (status == AW_OK && !nearest.entry)
        status = find_nearest(job, has_route, 0, &nearest);
    if (status == AW_OK && nearest.entry)
        status = measure(job, &nearest, &first);
    int path_len = (int)aw_least(strcspn(request->path, "?"), 80);
    if (status == AW_OK && nearest.entry) {
        reply->file = nearest.entry->file;
        status = aw_fail(job->error, AW_END,
                         "no tape for %.16s %.*s; the nearest is %s, which differs %s",
                         request->method, path_len, request->path, strrchr(reply->file, '/') + 1,
                         first.len ? aw_buf_cstring(&first) : "in its provider");
    } else if (status == AW_OK) {
        status = aw_fail(job->error, AW_END, "no tape for %.16s %.*s; there is none in %s",
                         request->method, path_len, request->path, job->store->folder);
    }
    aw_buf_free(heap, &first);
    return status;
}

/* The whole search */

static bool invites_retry(const aw_stored_reply *reply)
{
    return reply->status == 408 || reply->status == 429 || reply->status >= 500;
}

static aw_status answer(search *job, bool can_record, aw_stored_reply *reply)
{
    aw_status status;
    aw_entry *entry;

    do {
        if ((status = find_series(job)) != AW_OK)
            return status;
        aw_series *series = job->series;
        entry = series ? aw_series_next(series, job->request->provider) : NULL;
        if (!entry && series && !(can_record && series->is_recording))
            entry = last_of(series, job->request->provider);
        if (!entry)
            return can_record ? AW_MORE : explain_miss(job, reply);
    } while ((status = aw_store_read_reply(job->store, entry, job->error)) == AW_MORE);
    if (status != AW_OK)
        return status;
    if (can_record &&
        (entry->is_used ? invites_retry(entry->reply)
                        : aw_series_is_provisional(job->series, job->request->provider)))
        return AW_MORE;
    *reply = *entry->reply;
    reply->is_repeat = entry->is_used;
    entry->is_used = true;
    job->store->request_count++;
    return AW_OK;
}

static aw_status run_search(search job, bool can_record, aw_stored_reply *reply)
{
    aw_heap *heap = &job.store->heap;

    *reply = (aw_stored_reply){0};
    if (!job.request->method || !job.request->path || aw_uses_reserved(job.request->reserved))
        return aw_fail(job.error, AW_ERR_USAGE, "a request needs a method and a path");
    aw_match_key_make(heap, job.request, job.store->ignored, &job.sent);
    aw_status status = heap->failure ? heap->failure : answer(&job, can_record, reply);
    aw_match_key_free(heap, &job.sent);
    aw_redacted_release(heap, &job.redacted);
    return heap->failure ? aw_fail_with(job.error, heap->failure) : status;
}

aw_status aw_store_find(aw_store *store, const aw_request_info *request, const aw_secrets *secrets,
                        aw_stored_reply *reply, aw_error *error)
{
    return run_search((search){store, request, secrets, .error = error}, false, reply);
}

aw_status aw_store_try(aw_store *store, const aw_request_info *request, const aw_secrets *secrets,
                       aw_stored_reply *reply, aw_error *error)
{
    return run_search((search){store, request, secrets, .error = error}, true, reply);
}

void aw_store_rewind(aw_store *store)
{
    for (aw_series *series = store->newest_series; series; series = series->next) {
        series->first_unused = 0;
        for (size_t i = 0; i < series->count; i++)
            series->entries[i]->is_used = false;
    }
}

/* A damaged one is not used either. */
const char *aw_store_next_unused(aw_store *store, size_t *cursor)
{
    while (*cursor < store->count) {
        aw_entry *entry = store->entries[(*cursor)++];
        if (!entry->is_used && (aw_store_read(store, entry, NULL) != AW_OK || entry->series) &&
            access(entry->file, F_OK) == 0)
            return entry->file;
    }
    return NULL;
}
