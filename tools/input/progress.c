#include "progress.h"

#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Work is long once it has taken this long, on this much. */
enum { QUIET_MS = 500, MEGABYTE = 1000 * 1000, LEAST_TOTAL = 16 * MEGABYTE };

static struct {
    char *const *unmeasured;
    input_list unmeasured_files;
    uint64_t total;
    _Atomic uint64_t *read; /* By every job. NULL if there is no terminal. */
    uint64_t due_us;
} progress;

void start_progress(char *const *paths)
{
    static char *const only_stdin[] = {"-", NULL};

    if (!can_draw_status())
        return;
    progress.unmeasured = *paths ? paths : only_stdin;
    progress.read = shared_memory(sizeof *progress.read);
    progress.due_us = now_us() + QUIET_MS * MILLISECOND;
}

void add_folders_to_progress(const input_list *list)
{
    progress.unmeasured_files = *list;
}

static void measure(const char *path)
{
    struct stat about;

    if (stat_input(path, &about) && S_ISREG(about.st_mode))
        progress.total += (uint64_t)about.st_size;
}

static void measure_inputs(void)
{
    input_list *files = &progress.unmeasured_files;

    while (*progress.unmeasured)
        measure(*progress.unmeasured++);
    for (; files->count; files->count--)
        if (files->items[files->count - 1].in_folder)
            measure(files->items[files->count - 1].path);
}

void add_progress(uint64_t bytes)
{
    if (progress.read)
        *progress.read += bytes;
    if (!can_draw_status() || now_us() < progress.due_us)
        return;
    progress.due_us = now_us() + PROGRESS_MS * MILLISECOND;
    measure_inputs();
    if (progress.total < LEAST_TOTAL)
        return;
    uint64_t done = *progress.read;

    done = done < progress.total ? done : progress.total;
    draw_status("agentwire: %" PRIu64 " of %" PRIu64 " MB, %" PRIu64 "%%", done / MEGABYTE,
                progress.total / MEGABYTE, 100 * done / progress.total);
}
