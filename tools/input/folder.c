#include "folder.h"

#include "base/buffer.h"
#include "base/message.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

typedef struct {
    input_list *files;
    input_list folders; /* Those that wait to be opened. */
    input_list links;   /* These wait for all else, so that a file goes by its own name. */
    void *seen;         /* A tree of identities. */
    struct stat outputs[2];
} walk;

/* The list takes `path`. */
static void add(input_list *list, char *path, bool in_folder)
{
    list->items = with_room(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (listed_input){path, in_folder};
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const listed_input *)a)->path, ((const listed_input *)b)->path);
}

static void sort_from(input_list *list, size_t first)
{
    if (first < list->count)
        qsort(list->items + first, list->count - first, sizeof *list->items, compare_paths);
}

static int compare_identities(const void *a, const void *b)
{
    const file_identity *first = a, *second = b;

    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}

static bool see_first_time(walk *w, const struct stat *about)
{
    file_identity *identity = need(malloc(sizeof *identity));

    *identity = (file_identity){about->st_dev, about->st_ino};
    if (*(file_identity **)need(tsearch(identity, &w->seen, compare_identities)) == identity)
        return true;
    free(identity);
    return false;
}

/* To read one's own output would never end. */
static bool is_output(const walk *w, const struct stat *about)
{
    for (size_t i = 0; i < 2; i++)
        if (w->outputs[i].st_dev == about->st_dev && w->outputs[i].st_ino == about->st_ino)
            return true;
    return false;
}

/* Takes `path`. */
static void place(walk *w, char *path, const struct stat *about, bool is_linked)
{
    bool is_new = see_first_time(w, about);

    if (S_ISDIR(about->st_mode) && is_new) {
        add(&w->folders, path, true);
    } else if (S_ISREG(about->st_mode) && (is_new || !is_linked) && !is_output(w, about)) {
        add(w->files, path, true);
    } else {
        w->files->special_files += !S_ISDIR(about->st_mode) && !S_ISREG(about->st_mode);
        free(path);
    }
}

static void take_member(walk *w, const char *folder, const char *name)
{
    char *path;
    struct stat about;

    if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        die("out of memory");
    if (lstat(path, &about) != 0)
        add(w->files, path, true);
    else if (S_ISLNK(about.st_mode))
        add(&w->links, path, true);
    else
        place(w, path, &about, false);
}

static void open_folders(walk *w)
{
    size_t first_link = w->links.count;

    while (w->folders.count) {
        char *path = w->folders.items[--w->folders.count].path;
        DIR *folder = opendir(path);

        for (const struct dirent *member; folder && (errno = 0, member = readdir(folder));)
            if (strcmp(member->d_name, ".") != 0 && strcmp(member->d_name, "..") != 0)
                take_member(w, path, member->d_name);
        if (errno)
            add(w->files, path, true);
        else
            free(path);
        if (folder)
            closedir(folder);
    }
    sort_from(&w->links, first_link);
}

static void follow_link(walk *w, char *path)
{
    struct stat about;

    if (stat(path, &about) == 0) {
        place(w, path, &about, true);
    } else if (errno == ENOENT || errno == ELOOP || errno == ENOTDIR) {
        w->files->special_files++;
        free(path);
    } else {
        add(w->files, path, true);
    }
}

void list_operand(input_list *list, const char *operand)
{
    walk w = {.files = list};
    size_t first = list->count;
    struct stat about;

    if (is_stdin(operand) || is_url(operand) || stat(operand, &about) != 0 ||
        !S_ISDIR(about.st_mode)) {
        add(list, need(strdup(operand)), false);
        return;
    }
    list->has_folder = true;
    fstat(STDOUT_FILENO, &w.outputs[0]);
    fstat(STDERR_FILENO, &w.outputs[1]);
    place(&w, need(strdup(operand)), &about, false);
    open_folders(&w);
    for (size_t i = 0; i < w.links.count; i++) {
        follow_link(&w, w.links.items[i].path);
        open_folders(&w);
    }
    sort_from(list, first);
    tdestroy(w.seen, free);
    free(w.folders.items);
    free(w.links.items);
}

input_list list_operands(const arguments *args)
{
    input_list list = {0};

    for (size_t i = 0; i < args->operand_count; i++)
        list_operand(&list, args->operands[i]);
    if (!args->operand_count)
        list_operand(&list, "-");
    return list;
}

void free_input_list(input_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
}
