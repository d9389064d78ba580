/* Adds tapes to a store's folder. */
#include "replay/store.h"

#include "base/error.h"
#include "base/file.h"
#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/sendfile.h>
#include <unistd.h>

struct aw_store_draft {
    aw_store *store;
    aw_series *series;
    aw_entry *replaced;
    bool replaces;
    uint32_t ordinal;
    aw_buf stem;
    aw_secrets *secrets;
    int fd; /* Of a file with no name, so that a recorder that is killed leaves nothing. */
    aw_recorder *recorder;
};

static aw_status fail_on(aw_error *error, const char *file)
{
    return aw_fail(error, AW_ERR_IO, "%s: %s", file, strerror(errno));
}

/* Files */

static void make_folders(aw_heap *heap, const char *folder)
{
    aw_buf path = {0};

    if (!aw_buf_printf(heap, &path, "%s/", folder))
        return;
    aw_buf_cstring(&path);
    for (char *slash = path.data; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.data, 0777);
    }
    aw_buf_free(heap, &path);
}

/* Unlike mkstemp(), this leaves the permissions to the umask. Gives -1 on failure. */
static int create_hidden(aw_store *store, aw_buf *file)
{
    if (!aw_buf_printf(&store->heap, file, "%s/.new-%016" PRIx64, store->folder,
                       aw_random_next(&store->random)))
        return -1;
    return open(aw_buf_cstring(file), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool copy_file(int from, int to)
{
    off_t offset = 0;
    ssize_t count;

    while ((count = sendfile(to, from, &offset, INT32_MAX / 2)) > 0 ||
           (count < 0 && errno == EINTR))
        continue;
    return count == 0;
}

/* Fails with EEXIST if the name is taken. NFS lacks the flag, and has links instead. */
static bool rename_to_new(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    return errno != EEXIST && link(from, to) == 0 && unlink(from) == 0;
}

/* The header */

/* Any other may be a secret, or would change each time that the tape is recorded. */
static bool is_kept(const char *name)
{
    static const char *const names[] = {"allow",
                                        "content-disposition",
                                        "content-range",
                                        "location",
                                        "retry-after",
                                        "retry-after-ms",
                                        "x-amzn-errortype",
                                        "x-should-retry",
                                        "x-vercel-ai-ui-message-stream"};

    for (size_t i = 0; i < AW_COUNT(names); i++)
        if (!strcasecmp(name, names[i]))
            return true;
    return !strncasecmp(name, "access-control-", strlen("access-control-"));
}

static const char *hidden(aw_store_draft *draft, aw_arena *texts, aw_str text)
{
    aw_str copy = aw_arena_copy(&draft->store->heap, texts, text);

    if (copy.data && !aw_secrets_hide(draft->secrets, (char *)copy.data, copy.len))
        draft->store->heap.failure = AW_ERR_NOMEM;
    return copy.data;
}

/* The query of a redirect may be a credential of its own, as that of a signed URL is. */
static aw_str without_credentials(aw_store_draft *draft, aw_header header, char *room, size_t size)
{
    const char *query = strchr(header.value, '?');
    bool is_location = !strcasecmp(header.name, "location");

    if (is_location && query)
        aw_secrets_add_query(draft->secrets, aw_str_from(query + 1));
    if (!is_location || *header.value == '/')
        return aw_str_from(header.value);
    aw_url_label(header.value, room, size);
    return aw_str_from(room);
}

static void keep_headers(aw_store_draft *draft, aw_arena *texts, aw_exchange_info *exchange)
{
    aw_heap *heap = &draft->store->heap;
    aw_header *kept = aw_arena_take(heap, texts, exchange->header_count * sizeof *kept);
    size_t count = 0;
    char room[2048];

    for (size_t i = 0; kept && i < exchange->header_count; i++) {
        aw_header header = exchange->headers[i];
        if (!is_kept(header.name))
            continue;
        char *name = (char *)aw_arena_copy(heap, texts, aw_str_from(header.name)).data;
        for (char *at = name; at && *at; at++)
            *at |= 0x20;
        kept[count++] = (aw_header){
            name, hidden(draft, texts, without_credentials(draft, header, room, sizeof room))};
    }
    exchange->headers = kept;
    exchange->header_count = count;
}

static aw_status write_header(aw_store_draft *draft, aw_origin origin, aw_exchange_info exchange)
{
    aw_store *store = draft->store;
    aw_arena texts = {0};

    keep_headers(draft, &texts, &exchange);
    exchange.request.content_type =
        hidden(draft, &texts, aw_str_from(exchange.request.content_type));
    origin.content_type = hidden(draft, &texts, aw_str_from(origin.content_type));
    origin.exchange = &exchange;
    aw_status status = store->heap.failure ? store->heap.failure
                                           : aw_recorder_start(&store->heap.allocator, draft->fd,
                                                               &origin, &draft->recorder);
    aw_arena_free(&store->heap, &texts);
    if (status == AW_OK)
        aw_recorder_hide(draft->recorder, draft->secrets);
    return status;
}

/* Drafts */

/* Its place is settled now, since replies need not end in the order in which they began. */
static void take_place(aw_store_draft *draft, const aw_match_key *key, const char *provider)
{
    aw_store *store = draft->store;

    /* A damaged one is replaced, or passed over. An edit, or a part that is now ignored, may have
     * left the request's tape under any name. */
    aw_store_read_named(store, key->id, NULL);
    if (draft->replaces)
        aw_store_read_all(store, NULL);
    if (!aw_store_stem(store, key, &draft->stem) ||
        !(draft->series = aw_store_series(store, key->id)))
        return;
    draft->series->is_recording = true;
    if (draft->replaces || aw_series_is_provisional(draft->series, provider))
        draft->replaced = aw_series_next(draft->series, provider);
    if (draft->replaced)
        draft->replaced->is_used = true;
    else
        draft->ordinal = ++draft->series->last_ordinal;
}

static aw_status start_draft(aw_store_draft *draft, const aw_origin *origin,
                             const aw_secrets *secrets)
{
    aw_store *store = draft->store;
    aw_exchange_info exchange = *origin->exchange;
    aw_redacted_request redacted;
    aw_match_key sent;
    aw_buf file = {0};

    make_folders(&store->heap, store->folder);
    if ((draft->fd = create_hidden(store, &file)) >= 0)
        unlink(file.data);
    aw_buf_free(&store->heap, &file);
    if (draft->fd < 0)
        return store->heap.failure ? store->heap.failure : AW_ERR_IO;
    aw_match_key_make(&store->heap, &exchange.request, store->ignored, &sent);
    if (aw_store_redact(store, &exchange.request, secrets, &redacted))
        take_place(draft, &redacted.key, exchange.request.provider);
    draft->secrets = redacted.secrets;
    redacted.secrets = NULL;
    exchange.request = redacted.request;
    exchange.is_scrubbed = sent.id != redacted.key.id;
    exchange.order = ++store->request_count;
    aw_status status =
        store->heap.failure ? store->heap.failure : write_header(draft, *origin, exchange);
    aw_match_key_free(&store->heap, &sent);
    aw_redacted_release(&store->heap, &redacted);
    return status;
}

aw_status aw_store_begin(aw_store *store, const aw_origin *origin, const aw_secrets *secrets,
                         bool replaces, aw_store_draft **draft, aw_error *error)
{
    *draft = NULL;
    if (!origin->exchange || !origin->exchange->request.method || !origin->exchange->request.path)
        return aw_fail(error, AW_ERR_USAGE, "a request needs a method and a path");
    aw_store_draft *made = aw_alloc(&store->heap, sizeof *made);
    if (!made)
        return aw_fail_with(error, AW_ERR_NOMEM);
    *made = (aw_store_draft){.store = store, .replaces = replaces};
    aw_status status = start_draft(made, origin, secrets);
    if (status == AW_OK) {
        *draft = made;
        return AW_OK;
    }
    status = status == AW_ERR_IO ? fail_on(error, store->folder) : aw_fail_with(error, status);
    aw_store_discard(made);
    return status;
}

aw_recorder *aw_store_draft_recorder(const aw_store_draft *draft)
{
    return draft->recorder;
}

int aw_store_draft_descriptor(const aw_store_draft *draft)
{
    return draft->fd;
}

const char *aw_store_draft_replaced(const aw_store_draft *draft)
{
    return draft->replaced && !draft->replaced->is_provisional ? draft->replaced->file : NULL;
}

static void free_draft(aw_store_draft *draft)
{
    aw_recorder_free(draft->recorder);
    aw_secrets_free(draft->secrets);
    if (draft->fd >= 0)
        close(draft->fd);
    aw_buf_free(&draft->store->heap, &draft->stem);
    aw_free(&draft->store->heap, draft);
}

void aw_store_discard(aw_store_draft *draft)
{
    if (!draft)
        return;
    if (draft->series) {
        draft->series->has_lost_draft = true;
        draft->series->last_ordinal -=
            !draft->replaced && draft->series->last_ordinal == draft->ordinal;
    }
    if (draft->replaced && draft->replaced->series) {
        draft->replaced->is_used = false;
        draft->replaced->series->first_unused = 0;
    }
    free_draft(draft);
}

/* Gives the tape's name, or NULL. Another process may have taken the one that was meant for it. */
static const char *give_name(aw_store_draft *draft, const char *hidden_file, aw_buf *name)
{
    for (;; draft->ordinal = ++draft->series->last_ordinal) {
        const char *file = draft->replaced
                               ? draft->replaced->file
                               : aw_store_name(draft->store, &draft->stem, draft->ordinal, name);
        const aw_entry *entry = file ? aw_store_entry_of(draft->store, file) : NULL;
        if (!entry)
            return NULL;
        /* One that is in a series has been edited into the tape of another request. */
        bool overwrites = draft->replaced || (draft->replaces && !entry->series);
        if (overwrites ? rename(hidden_file, file) == 0 : rename_to_new(hidden_file, file))
            return file;
        if (overwrites || errno != EEXIST)
            return NULL;
    }
}

static aw_entry *publish(aw_store_draft *draft)
{
    aw_store *store = draft->store;
    aw_buf hidden_file = {0};
    aw_buf name = {0};
    int fd = create_hidden(store, &hidden_file);
    /* Without the sync, a crash could leave an old tape's name with nothing in it. */
    bool is_written = fd >= 0 && copy_file(draft->fd, fd) && (!draft->replaced || fsync(fd) == 0);

    is_written = fd >= 0 && close(fd) == 0 && is_written;
    const char *file = is_written ? give_name(draft, hidden_file.data, &name) : NULL;
    int cause = errno;
    aw_entry *entry = file ? aw_store_entry_of(store, file) : NULL;
    if (!file && fd >= 0)
        unlink(hidden_file.data);
    aw_buf_free(&store->heap, &hidden_file);
    aw_buf_free(&store->heap, &name);
    errno = cause;
    return entry;
}

aw_status aw_store_commit(aw_store_draft *draft, const char **file, aw_error *error)
{
    aw_store *store = draft->store;
    aw_entry *entry = publish(draft);

    if (!entry) {
        aw_status status = store->heap.failure ? aw_fail_with(error, store->heap.failure)
                                               : fail_on(error, store->folder);
        aw_store_discard(draft);
        return status;
    }
    draft->series->has_replaced |= draft->replaced != NULL;
    free_draft(draft);
    entry->is_used = true;
    *file = entry->file;
    return aw_store_read_again(store, entry, error);
}

static bool write_with_mark(int fd, aw_str tape)
{
    const char *header_end = tape.len ? memmem(tape.data, tape.len, "}\n", 2) : NULL;
    size_t len = header_end ? (size_t)(header_end - tape.data) : 0;
    FILE *to = fdopen(fd, "w");

    if (!to) {
        close(fd);
        return false;
    }
    fwrite(tape.data, 1, len, to);
    fputs(header_end ? ",\"provisional\":true" : "", to);
    fwrite(tape.data + len, 1, tape.len - len, to);
    bool is_written = !ferror(to);
    return fclose(to) == 0 && is_written;
}

aw_status aw_store_make_provisional(aw_store *store, const char *file, aw_error *error)
{
    aw_buf tape = {0};
    aw_buf hidden_file = {0};
    aw_status status = aw_read_file(&store->heap, file, &tape, error);
    int fd = status == AW_OK ? create_hidden(store, &hidden_file) : -1;

    if (status == AW_OK &&
        (fd < 0 || !write_with_mark(fd, aw_buf_view(&tape)) || rename(hidden_file.data, file) != 0))
        status = fail_on(error, file);
    if (status != AW_OK && fd >= 0)
        unlink(hidden_file.data);
    aw_buf_free(&store->heap, &tape);
    aw_buf_free(&store->heap, &hidden_file);
    return store->heap.failure ? aw_fail_with(error, store->heap.failure) : status;
}

/* A newer one is the work of another process that shares the folder. */
static bool is_from_before(const aw_store *store, const aw_entry *entry)
{
    struct timespec then = entry->changed;

    return aw_entry_is_current(entry) &&
           (then.tv_sec != store->opened.tv_sec ? then.tv_sec < store->opened.tv_sec
                                                : then.tv_nsec < store->opened.tv_nsec);
}

/* An error does not make up for the retry that followed it. */
static bool was_recorded_anew(const aw_entry *entry)
{
    const aw_series *series = entry->series;

    for (size_t i = 0; series->has_replaced && !series->has_lost_draft && i < series->count; i++) {
        const aw_entry *other = series->entries[i];
        if (other->is_used && aw_entry_serves(entry, other->provider) &&
            (other->status < 400 || other->status == entry->status || entry->is_provisional))
            return true;
    }
    return false;
}

aw_status aw_store_prune(aw_store *store, aw_error *error)
{
    for (size_t i = 0; i < store->count; i++) {
        const aw_entry *entry = store->entries[i];
        if (entry->series && !entry->is_used && was_recorded_anew(entry) &&
            is_from_before(store, entry) && unlink(entry->file) != 0 && errno != ENOENT)
            return fail_on(error, entry->file);
    }
    return AW_OK;
}
