/* Knows the files in a store's folder, and reads each no sooner and no further than is needed. */
#include "replay/store.h"

#include "base/error.h"
#include "json/escape.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#define EXTENSION ".jsonl"

enum { LARGEST_HELD_BODY = 1024 * 1024, MOST_HELD_BYTES = 64 * 1024 * 1024 };

/* Names */

bool aw_store_stem(aw_store *store, const aw_match_key *key, aw_buf *stem)
{
    aw_buf_printf(&store->heap, stem, "%s/", store->folder);
    aw_match_describe(&store->heap, key, stem);
    aw_buf_printf(&store->heap, stem, "%0*" PRIx64, AW_NAME_DIGITS, aw_id_in_name(key->id));
    return !store->heap.failure;
}

const char *aw_store_name(aw_store *store, const aw_buf *stem, uint32_t ordinal, aw_buf *file)
{
    aw_buf_set(&store->heap, file, aw_buf_view(stem));
    if (ordinal > 1)
        aw_buf_printf(&store->heap, file, "_%" PRIu32, ordinal);
    aw_buf_append(&store->heap, file, AW_STR(EXTENSION));
    return store->heap.failure ? NULL : aw_buf_cstring(file);
}

/* Gives its id; 0 for a name that a person chose, which may have an ordinal all the same. */
static uint64_t parse_name(const char *file, uint32_t *ordinal)
{
    const char *name = strrchr(file, '/') + 1;
    const char *end = name + strlen(name) - strlen(EXTENSION);
    const char *mark = memrchr(name, '_', (size_t)(end - name));
    uint64_t number = 1;
    uint64_t id = 0;

    if (mark && end - mark < 10 && aw_str_to_count(aw_str_between(mark + 1, end), &number))
        end = mark;
    *ordinal = end == mark ? (uint32_t)number : 1;
    if (end - name < AW_NAME_DIGITS)
        return 0;
    for (const char *at = end - AW_NAME_DIGITS; at < end; at++) {
        if (aw_hex_value(*at) < 0)
            return 0;
        id = id << 4 | (uint64_t)aw_hex_value(*at);
    }
    return id;
}

/* Entries and their series */

static const char *keep(aw_store *store, const char *text)
{
    return aw_arena_copy(&store->heap, &store->arena, aw_str_from(text)).data;
}

/* `id` is the one in its name, or 0 if a person chose that. */
static aw_entry *add_entry(aw_store *store, const char *file, uint64_t id, uint32_t ordinal)
{
    aw_entry *entry = aw_arena_alloc(&store->heap, &store->arena, sizeof *entry);
    aw_map_value *place = aw_map_put(&store->heap, &store->named, AW_NUMBER_KEY(id));

    if (!entry || !place || !(entry->file = keep(store, file)) ||
        !AW_RESERVE(&store->heap, store->entries, store->capacity, store->count + 1))
        return NULL;
    entry->ordinal = ordinal;
    entry->namesake = place->pointer;
    return place->pointer = store->entries[store->count++] = entry;
}

static aw_entry *first_named(aw_store *store, uint64_t id)
{
    const aw_map_value *place = aw_map_find(&store->heap, &store->named, AW_NUMBER_KEY(id));

    return place ? place->pointer : NULL;
}

aw_entry *aw_store_entry_of(aw_store *store, const char *file)
{
    uint32_t ordinal;
    uint64_t id = parse_name(file, &ordinal);

    for (aw_entry *entry = first_named(store, id); entry; entry = entry->namesake)
        if (entry->ordinal == ordinal && !strcmp(entry->file, file))
            return entry;
    return add_entry(store, file, id, ordinal);
}

aw_series *aw_store_series(aw_store *store, uint64_t id)
{
    aw_map_value *place = aw_map_put(&store->heap, &store->series, AW_NUMBER_KEY(id));

    if (!place || place->pointer)
        return place ? place->pointer : NULL;
    aw_series *made = aw_arena_alloc(&store->heap, &store->arena, sizeof *made);
    if (made) {
        made->next = store->newest_series;
        store->newest_series = place->pointer = made;
    }
    return made;
}

/* Ordinals are equal where requests differed when they were recorded, in what is now ignored. */
static bool comes_before(const aw_entry *a, const aw_entry *b)
{
    if (a->ordinal != b->ordinal)
        return a->ordinal < b->ordinal;
    return a->order != b->order ? a->order < b->order : strcmp(a->file, b->file) < 0;
}

static void join_series(aw_store *store, aw_entry *entry, uint64_t id)
{
    aw_series *series = aw_store_series(store, id);

    if (!series || !AW_RESERVE(&store->heap, series->entries, series->capacity, series->count + 1))
        return;
    size_t at = series->count++;
    for (; at && comes_before(entry, series->entries[at - 1]); at--)
        series->entries[at] = series->entries[at - 1];
    series->entries[at] = entry;
    series->first_unused = aw_least(series->first_unused, at);
    if (entry->ordinal > series->last_ordinal)
        series->last_ordinal = entry->ordinal;
    entry->series = series;
}

static void leave_series(aw_entry *entry)
{
    aw_series *series = entry->series;
    size_t kept = 0;

    for (size_t i = 0; i < series->count; i++)
        if (series->entries[i] != entry)
            series->entries[kept++] = series->entries[i];
    series->count = kept;
    series->first_unused = 0;
    if (!kept && !series->is_recording)
        series->last_ordinal = 0;
}

/* Reading */

typedef struct {
    int fd;
    struct stat about;
    aw_unpacker *unpacker;
    const aw_origin *origin; /* NULL if the file is gone, or is a recording but no tape. */
    aw_timed_bytes piece;
    aw_status status;
    aw_error cause;
} open_tape;

static void read_on(open_tape *tape)
{
    tape->status = aw_unpacker_read(tape->unpacker, tape->fd, &tape->piece, &tape->cause);
}

/* It reads up to the first piece. */
static void start_tape(aw_store *store, const char *file, open_tape *tape)
{
    /* A FIFO must not hold up the opening. */
    *tape = (open_tape){.fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (tape->fd < 0 || fstat(tape->fd, &tape->about) != 0) {
        if (errno != ENOENT)
            tape->status = aw_fail(&tape->cause, AW_ERR_IO, "%s", strerror(errno));
        return;
    }
    if (!S_ISREG(tape->about.st_mode))
        return;
    if (!(tape->unpacker = aw_unpacker_new(&store->heap.allocator))) {
        tape->status = AW_ERR_NOMEM;
        return;
    }
    read_on(tape);
    const aw_origin *origin = aw_unpacker_origin(tape->unpacker);
    if (tape->status < 0)
        return;
    if (origin && origin->exchange)
        tape->origin = origin;
    else if (!origin || (tape->status == AW_END && !aw_unpacker_ending(tape->unpacker)->kind))
        tape->status = aw_fail(&tape->cause, AW_ERR_INVALID, "it does not start as a tape does");
}

static aw_status close_tape(aw_store *store, const char *file, open_tape *tape, aw_error *error)
{
    aw_unpacker_free(tape->unpacker);
    if (tape->fd >= 0)
        close(tape->fd);
    if (tape->status == AW_ERR_NOMEM)
        store->heap.failure = AW_ERR_NOMEM;
    if (store->heap.failure)
        return aw_fail_with(error, store->heap.failure);
    return tape->status < 0 ? aw_fail(error, tape->status, "%s: %s", file, tape->cause.message)
                            : AW_OK;
}

aw_status aw_store_read(aw_store *store, aw_entry *entry, aw_error *error)
{
    open_tape tape;
    aw_match_key key;

    if (entry->is_read)
        return AW_OK;
    start_tape(store, entry->file, &tape);
    if (tape.origin) {
        const aw_exchange_info *exchange = tape.origin->exchange;
        aw_match_key_make(&store->heap, &exchange->request, store->ignored, &key);
        entry->provider = keep(store, exchange->request.provider);
        entry->order = exchange->order;
        entry->is_scrubbed = exchange->is_scrubbed;
        entry->is_provisional = exchange->is_provisional;
        entry->status = exchange->status;
        store->has_scrubbed |= entry->is_scrubbed;
        entry->route = aw_match_route(&key);
        entry->shape = entry->is_scrubbed ? aw_match_shape(&key) : 0;
        entry->changed = tape.about.st_ctim;
        join_series(store, entry, key.id);
        aw_match_key_free(&store->heap, &key);
    }
    entry->is_read = tape.status >= 0;
    return close_tape(store, entry->file, &tape, error);
}

aw_status aw_store_read_again(aw_store *store, aw_entry *entry, aw_error *error)
{
    if (entry->series)
        leave_series(entry);
    *entry = (aw_entry){entry->file, entry->namesake, entry->ordinal, .is_used = entry->is_used};
    aw_status status = aw_store_read(store, entry, error);
    store->is_all_read &= status == AW_OK;
    return status;
}

aw_status aw_store_read_named(aw_store *store, uint64_t id, aw_error *error)
{
    aw_entry *first = first_named(store, aw_id_in_name(id));
    aw_status status = AW_OK;

    for (aw_entry *entry = first; entry && !entry->are_namesakes_read; entry = entry->namesake) {
        aw_status latest = aw_store_read(store, entry, status ? NULL : error);
        status = status ? status : latest;
    }
    if (first && status == AW_OK)
        first->are_namesakes_read = true;
    return status;
}

aw_status aw_store_read_all(aw_store *store, aw_error *error)
{
    aw_status status = AW_OK;

    for (size_t i = 0; !store->is_all_read && i < store->count; i++) {
        aw_status latest = aw_store_read(store, store->entries[i], status ? NULL : error);
        status = status ? status : latest;
    }
    store->is_all_read = status == AW_OK;
    return status;
}

aw_status aw_store_read_key(aw_store *store, const aw_entry *entry, aw_match_key *key,
                            aw_error *error)
{
    open_tape tape;

    *key = (aw_match_key){0};
    start_tape(store, entry->file, &tape);
    if (tape.origin)
        aw_match_key_make(&store->heap, &tape.origin->exchange->request, store->ignored, key);
    return close_tape(store, entry->file, &tape, error);
}

static const aw_header *keep_headers(aw_store *store, const aw_exchange_info *exchange)
{
    aw_header *kept =
        aw_arena_take(&store->heap, &store->arena, exchange->header_count * sizeof *kept);

    for (size_t i = 0; kept && i < exchange->header_count; i++)
        kept[i] = (aw_header){keep(store, exchange->headers[i].name),
                              keep(store, exchange->headers[i].value)};
    return kept;
}

static const aw_stored_reply *take_reply(aw_store *store, const char *file, open_tape *tape)
{
    size_t room = aw_least(LARGEST_HELD_BODY, MOST_HELD_BYTES - store->held_bytes);
    const aw_exchange_info *exchange = tape->origin->exchange;
    const aw_ending *ending = aw_unpacker_ending(tape->unpacker);
    aw_stored_reply *reply = NULL;
    aw_buf body = {0};
    uint64_t size = 0;

    for (; tape->status == AW_OK; read_on(tape))
        if ((size += tape->piece.bytes.len) <= room)
            aw_buf_append(&store->heap, &body, tape->piece.bytes);
    if (tape->status == AW_END && ending->kind == AW_ENDING_UNKNOWN)
        tape->status = aw_fail(&tape->cause, AW_ERR_INVALID, "the tape is cut off before its end");
    if (tape->status == AW_END &&
        (reply = aw_arena_take(&store->heap, &store->arena, sizeof *reply))) {
        aw_str held = size <= room ? aw_buf_view(&body) : AW_NO_STR;
        *reply = (aw_stored_reply){
            .file = file,
            .status = exchange->status,
            .content_type = keep(store, tape->origin->content_type),
            .headers = keep_headers(store, exchange),
            .header_count = exchange->header_count,
            .body = aw_arena_copy(&store->heap, &store->arena, held),
            .size = size,
            .ending = {ending->kind, ending->us, .error = keep(store, ending->error)},
            .is_paced = exchange->is_paced,
        };
        store->held_bytes += held.len;
    }
    aw_buf_free(&store->heap, &body);
    return reply;
}

bool aw_entry_is_current(const aw_entry *entry)
{
    struct stat about;

    return stat(entry->file, &about) == 0 && about.st_ctim.tv_sec == entry->changed.tv_sec &&
           about.st_ctim.tv_nsec == entry->changed.tv_nsec;
}

aw_status aw_store_read_reply(aw_store *store, aw_entry *entry, aw_error *error)
{
    bool is_current = aw_entry_is_current(entry);
    aw_status status = AW_OK;
    open_tape tape;

    if (is_current && !entry->reply) {
        start_tape(store, entry->file, &tape);
        entry->reply = tape.origin ? take_reply(store, entry->file, &tape) : NULL;
        status = close_tape(store, entry->file, &tape, error);
    }
    if (status != AW_OK || (is_current && entry->reply))
        return status;
    status = aw_store_read_again(store, entry, error);
    return status == AW_OK ? AW_MORE : status;
}

/* Opening */

static aw_status list_file(aw_store *store, const char *file, aw_error *error)
{
    uint32_t ordinal;
    uint64_t id = parse_name(file, &ordinal);
    aw_entry *entry = add_entry(store, file, id, ordinal);

    if (!entry)
        return aw_fail_with(error, AW_ERR_NOMEM);
    return id ? AW_OK : aw_store_read(store, entry, error);
}

static aw_status list_folder(aw_store *store, aw_error *error)
{
    DIR *folder = opendir(store->folder);
    aw_status status = AW_OK;
    aw_buf file = {0};

    if (!folder)
        return errno == ENOENT
                   ? AW_OK
                   : aw_fail(error, AW_ERR_IO, "%s: %s", store->folder, strerror(errno));
    aw_buf_printf(&store->heap, &file, "%s/", store->folder);
    size_t prefix = file.len;
    for (const struct dirent *found; status == AW_OK && (found = readdir(folder));) {
        aw_str name = aw_str_from(found->d_name);
        file.len = prefix;
        if (*name.data != '.' && aw_str_ends_with(name, AW_STR(EXTENSION)))
            status = aw_buf_append(&store->heap, &file, name)
                         ? list_file(store, aw_buf_cstring(&file), error)
                         : aw_fail_with(error, AW_ERR_NOMEM);
    }
    aw_buf_free(&store->heap, &file);
    closedir(folder);
    return status;
}

static aw_status set_up(aw_store *store, const char *folder, const char *const *ignored,
                        aw_error *error)
{
    aw_str path = aw_str_from(folder);
    size_t count = 0;

    if (!path.len)
        return aw_fail(error, AW_ERR_USAGE, "the folder of tapes has no name");
    for (; ignored && ignored[count]; count++)
        if (!aw_match_can_ignore(ignored[count]))
            return aw_fail(error, AW_ERR_USAGE,
                           "\"%s\" is neither a JSON Pointer, such as /user, nor ?NAME",
                           ignored[count]);
    while (path.len > 1 && path.data[path.len - 1] == '/')
        path.len--;
    store->folder = aw_arena_copy(&store->heap, &store->arena, path).data;
    store->ignored = aw_arena_alloc(&store->heap, &store->arena, (count + 1) * sizeof *ignored);
    for (size_t i = 0; store->ignored && i < count; i++)
        store->ignored[i] = keep(store, ignored[i]);
    store->random = store->heap.seed;
    clock_gettime(CLOCK_REALTIME, &store->opened);
    aw_status status = store->heap.failure ? AW_OK : list_folder(store, error);
    return store->heap.failure ? aw_fail_with(error, store->heap.failure) : status;
}

aw_status aw_store_open(const aw_allocator *allocator, const char *folder,
                        const char *const *ignored, aw_store **store, aw_error *error)
{
    aw_store *made = aw_heap_new_owner(allocator, sizeof *made);
    aw_status status =
        made ? set_up(made, folder, ignored, error) : aw_fail_with(error, AW_ERR_NOMEM);

    *store = status == AW_OK ? made : NULL;
    if (status != AW_OK)
        aw_store_free(made);
    return status;
}

void aw_store_free(aw_store *store)
{
    if (!store)
        return;
    for (aw_series *series = store->newest_series; series; series = series->next)
        aw_free(&store->heap, series->entries);
    aw_free(&store->heap, store->entries);
    aw_map_free(&store->heap, &store->named);
    aw_map_free(&store->heap, &store->series);
    aw_arena_free(&store->heap, &store->arena);
    aw_heap_free_owner(&store->heap);
}
