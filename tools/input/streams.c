#include "streams.h"

#include "base/path.h"
#include "base/system.h"
#include "follow.h"
#include "har.h"
#include "input.h"
#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file is no stream if this much of it is something else. One record may be longer. */
enum { LONGEST_SEARCH = 1024 * 1024, DEFAULT_MAX_MEMORY = 1024 * 1024 * 1024 };

#define EVERY_ENTRY UINT64_MAX

typedef struct {
    const arguments *args;
    stream_visitor visit;
    void *context;
    stream_counts *counts;
    const char *archive; /* The name of the HAR file that is being read. */
    uint64_t chosen;     /* The index of its only entry to visit, or EVERY_ENTRY. */
    bool takes_whole;
    int status;
} tour;

typedef struct {
    aw_reader *reader;
    bool is_told; /* With --from, it takes a run to show that the dialect fits. */
    bool is_known;
    bool has_strays;
    uint64_t bytes;
} probe;

static bool take_probe_events(probe *p)
{
    const aw_event *event;
    aw_status status = AW_MORE;

    while (!p->is_known && (status = aw_reader_next(p->reader, &event)) == AW_OK) {
        p->is_known = event->kind == (p->is_told ? AW_EVENT_RUN_START : AW_EVENT_RECORD);
        p->has_strays = true;
    }
    return !p->is_known && status == AW_MORE && !(p->has_strays && p->bytes > LONGEST_SEARCH);
}

static bool take_probe_bytes(void *context, aw_str bytes)
{
    probe *p = context;

    p->bytes += bytes.len;
    aw_reader_lend(p->reader, bytes.data, bytes.len);
    return take_probe_events(p);
}

/* A document or a program may quote records, even on lines of their own, which nothing in its
 * content tells from a log with other output around the stream. */
static bool only_quotes(const opened_input *input)
{
    static const char suffixes[] =
        ".md.mdx.markdown.rst.adoc.org.tex.html.htm.xml.svg.yaml.yml.toml.diff.patch.snap"
        ".c.h.cc.cpp.cxx.hpp.def.cs.dart.ex.exs.go.java.kt.lua.nim.php.pl.py.pyc.rb.rs.scala.swift"
        ".zig.js.jsx.cjs.mjs.ts.tsx.mts.vue.svelte.sh.bash.zsh.ps1.sql.";
    const char *suffix = strrchr(input->name, '.');
    char sought[16];

    return suffix && snprintf(sought, sizeof sought, "%s.", suffix) < (int)sizeof sought &&
           strcasestr(suffixes, sought) && !starts_bare(buffer_text(&input->start));
}

static bool has_stream(const tour *t, opened_input *input)
{
    aw_options *options = need(aw_options_new(NULL));
    const char *dialect = option_value(t->args, "from");
    probe p = {.is_told = dialect && aw_options_set_dialect(options, dialect) == AW_OK};

    aw_options_set_events(options, AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_RECORD) |
                                       AW_WANT(AW_EVENT_RUN_START));
    p.reader = need(aw_reader_new(options));
    input->is_peeked_at = true;
    bool has_fault = read_input(NULL, NULL, input->name, take_probe_bytes, &p) != EXIT_FINE;
    input->is_peeked_at = false;
    if (!p.is_known) {
        aw_reader_finish(p.reader);
        take_probe_events(&p);
    }
    aw_reader_free(p.reader);
    aw_options_free(options);
    /* A damaged recording is to be reported, unlike some other log that mixes prefixes. */
    return p.is_known || (has_fault && starts_bare(buffer_text(&input->start)));
}

static void visit(tour *t, const char *name)
{
    t->counts->streams++;
    t->status = worse_status(t->status, t->visit(t->context, name));
}

static void fail_on(tour *t, const char *name, const char *cause)
{
    complain("%s: %s", name, cause);
    t->status = EXIT_TROUBLE;
}

static void take_entry(void *context, const har_entry *entry)
{
    tour *t = context;
    char *name;

    if (t->chosen != EVERY_ENTRY && t->chosen != entry->index)
        return;
    if (asprintf(&name, "%s#%" PRIu64, t->archive, entry->index) < 0)
        die("out of memory");
    opened_input response = {name, -1, .is_response = true, .is_part = t->chosen == EVERY_ENTRY};
    buffer_add(&response.start, entry->body);
    buffer_add(&response.request, entry->request_body);
    opened_input *archive = use_opened(&response);
    if (entry->lacks_events)
        complain("%s: warning: the events of this response were not saved", name);
    if (entry->fault)
        fail_on(t, name, entry->fault);
    else if (!response.is_part || has_stream(t, &response))
        visit(t, name);
    else
        t->counts->responses++;
    use_opened(archive);
    close_opened(&response);
    free(name);
}

static void visit_archive(tour *t, const char *path)
{
    /* An entry is held as text, as a value, and as its body. */
    har_splitter splitter = {take_entry, t,
                             .largest_entry =
                                 option_count(t->args, "max-memory", DEFAULT_MAX_MEMORY) / 4};

    t->archive = input_name(path);
    int status = read_text_input(NULL, path, split_har, &splitter);
    t->status = worse_status(t->status, status);
    if (!end_har(&splitter) && status == EXIT_FINE)
        fail_on(t, t->archive, "the HAR file is cut short");
    else if (t->chosen != EVERY_ENTRY && t->chosen >= splitter.count)
        fail_on(t, t->archive, "it has no entry of that number; the first is 0");
    t->counts->files += !splitter.count && t->status == EXIT_FINE;
}

static void visit_opened(tour *t, opened_input *input)
{
    har_sniffer sniffer = {0};

    input->is_peeked_at = true;
    bool has_fault = read_text_input(NULL, input->name, sniff_har, &sniffer) != EXIT_FINE;
    input->is_peeked_at = false;
    if (sniffer.verdict == HAR_YES)
        visit_archive(t, input->name);
    else if (t->chosen != EVERY_ENTRY)
        fail_on(t, input->name, "only a HAR file has numbered entries");
    else if (!input->is_part || has_fault || (!only_quotes(input) && has_stream(t, input)))
        visit(t, input->name);
    else
        t->counts->files++;
}

/* If `name` is a file's, followed by #NUMBER: opens that, and cuts the number off. */
static int open_archive_of(char *name, uint64_t *chosen)
{
    char *mark = strrchr(name, '#');

    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return -1;
    *mark = '\0';
    int fd = open_input(name);
    if (fd < 0)
        *mark = '#';
    else
        *chosen = strtoull(mark + 1, NULL, 10) & INT64_MAX;
    return fd;
}

static void visit_file(tour *t, const listed_input *listed)
{
    char *name = need(strdup(listed->path));
    /* A file in a folder may have been replaced by a pipe since it was listed. */
    int fd = listed->in_folder ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : open_input(name);

    if (fd < 0 && errno == ENOENT && !listed->in_folder && !t->takes_whole)
        fd = open_archive_of(name, &t->chosen);
    opened_input input = {t->chosen == EVERY_ENTRY ? listed->path : name, fd,
                          .cause = fd < 0 ? errno : 0, .is_part = listed->in_folder,
                          .opened_us = now_us()};
    opened_input *outer = use_opened(&input);
    if (fd < 0 || t->takes_whole || has_option(t->args, "follow"))
        visit(t, input.name);
    else
        visit_opened(t, &input);
    use_opened(outer);
    close_opened(&input);
    free(name);
}

static int visit_input(tour t, const listed_input *input)
{
    t.chosen = EVERY_ENTRY;
    if (is_url(input->path))
        visit(&t, input->path);
    else
        do
            visit_file(&t, input);
        while (is_started_anew(input->path));
    return t.status;
}

int visit_streams(const arguments *args, const listed_input *input, stream_visitor visitor,
                  void *context, stream_counts *counts)
{
    return visit_input((tour){args, visitor, context, counts, .takes_whole = false}, input);
}

int visit_whole(const arguments *args, const listed_input *input, stream_visitor visitor,
                void *context, stream_counts *counts)
{
    return visit_input((tour){args, visitor, context, counts, .takes_whole = true}, input);
}

static void mention_skipped(uint64_t count, const char *kind)
{
    if (count)
        complain("skipped %" PRIu64 " %s%s no known stream", count, kind,
                 count == 1 ? " that is" : "s that are");
}

int report_skipped(const stream_counts *counts)
{
    mention_skipped(counts->files, "file");
    mention_skipped(counts->responses, "response");
    if (counts->streams)
        return EXIT_FINE;
    complain("found nothing to read");
    return EXIT_WRONG;
}

int visit_to_reopen(const arguments *args, stream_visitor visitor, void *context)
{
    input_list list = list_operands(args);
    stream_counts counts = {.files = list.special_files};
    int status = EXIT_FINE;

    for (size_t i = 0; i < list.count; i++) {
        const listed_input *input = &list.items[i];
        struct stat about;
        bool is_pipe =
            is_stdin(input->path) || (stat(input->path, &about) == 0 && !S_ISREG(about.st_mode));

        counts.streams += is_pipe;
        status =
            worse_status(status, is_pipe ? visitor(context, input->path)
                                         : visit_streams(args, input, visitor, context, &counts));
    }
    free_input_list(&list);
    return worse_status(status, report_skipped(&counts));
}

typedef struct {
    stream_visitor visit;
    void *context;
    bool has_visited;
    char *names[2]; /* Of the first streams that were parts of the input. */
    opened_input first;
} only_stream;

/* The first is set aside until it is known to be alone. */
static int set_aside(void *context, const char *name)
{
    only_stream *only = context;
    opened_input *input = opened_as(name);

    if (!input || !input->is_part) {
        only->has_visited = true;
        return only->visit(only->context, name);
    }
    if (!only->names[0]) {
        only->first = *input;
        only->first.name = only->names[0] = need(strdup(name));
        *input = (opened_input){name, .fd = -1};
    } else if (!only->names[1]) {
        only->names[1] = need(strdup(name));
    }
    return EXIT_FINE;
}

int visit_only_stream(const arguments *args, const char *path, stream_visitor visitor,
                      void *context)
{
    only_stream only = {visitor, context, .first.fd = -1};
    input_list list = {0};
    stream_counts counts = {0};
    int status = EXIT_FINE;

    list_operand(&list, path);
    for (size_t i = 0; i < list.count && !only.names[1]; i++)
        status =
            worse_status(status, visit_streams(args, &list.items[i], set_aside, &only, &counts));
    if (only.names[1]) {
        complain("%s: it holds several streams, and this takes one; name it, as in %s or %s",
                 input_name(path), only.names[0], only.names[1]);
        status = EXIT_TROUBLE;
    } else if (only.names[0]) {
        opened_input *outer = use_opened(&only.first);
        status = worse_status(status, visitor(context, only.names[0]));
        use_opened(outer);
    } else if (!only.has_visited && status == EXIT_FINE) {
        complain("%s: it holds no known stream", input_name(path));
        status = EXIT_TROUBLE;
    }
    close_opened(&only.first);
    free(only.names[0]);
    free(only.names[1]);
    free_input_list(&list);
    return status;
}

typedef struct {
    const arguments *args;
    aw_bytes_handler handle;
    void *context;
} bytes_task;

static int read_bytes(void *context, const char *name)
{
    const bytes_task *task = context;

    return read_input(task->args, NULL, name, task->handle, task->context);
}

int read_only_stream(const arguments *args, const char *path, aw_bytes_handler handle,
                     void *context)
{
    return visit_only_stream(args, path, read_bytes, &(bytes_task){args, handle, context});
}
