/* What every native benchmark driver shares: the command line, framing, the table of open calls,
 * the digests and the clock. Compiles as C11 (with POSIX 2008) and as C++; link libcrypto.
 *
 *   driver FORMAT FILE [TOOLS] [--digest] [--repeat N] [--mode MODE]
 *
 * FORMAT is a workload's format. TOOLS turns schema validation on. Prints one JSON object, whose
 * "seconds" is the CPU time of the fastest of N passes. */
#ifndef PEERS_DRIVER_H
#define PEERS_DRIVER_H

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "harness.h"

enum { MAX_CALLS = 16 };

/* The exit status of a driver that was given a format it does not read. */
enum { EXIT_UNSUPPORTED = 3 };

/* Of the native drivers, only agentwire's reads any other, which it detects. */
typedef enum { AGUI, OPENAI, NIMINAL, OTHER_FORMAT } stream_format;

static const char *const FORMAT_NAMES[] = {"agui", "openai", "niminal"};

typedef struct {
    bool open;
    long index;
    buffer id, name, args, output;
} call;

typedef struct {
    stream_format format;
    buffer input, tools;
    const char *mode;
    bool digest;
    int repeat;
    call calls[MAX_CALLS];
    size_t completed, invalid, outputs, text_bytes;
    EVP_MD_CTX *args_hash, *outputs_hash;
    double stencil_hit_rate; /* From 0 to 1. Reported if a pass sets it. */
} job;

/* The next JSON record at or after *at. SSE events have one data line here. With CRLF the record
 * keeps its CR, which is white space to a JSON parser. */
static inline bool next_record(const job *j, const char **at, slice *record)
{
    const char *end = j->input.p + j->input.n;

    while (*at < end) {
        const char *line = *at;
        if ((unsigned char)*line <= '\r') { /* CR or LF, in one comparison */
            ++*at;
            continue;
        }
        const char *eol = (const char *)memchr(line, '\n', (size_t)(end - line));
        *at = eol = eol ? eol : end;
        if (j->format != NIMINAL) {
            if (memcmp(line, "data:", 5) != 0)
                continue;
            line += line[5] == ' ' ? 6 : 5;
        }
        *record = slice_of(line, (size_t)(eol - line));
        if (j->format != OPENAI || *line != '[') /* [DONE] is no record */
            return true;
    }
    return false;
}

static inline call *open_call(job *j, slice id, slice name, long index)
{
    for (call *c = j->calls; c < j->calls + MAX_CALLS; c++) {
        if (c->open)
            continue;
        c->open = true;
        c->index = index;
        assign(&c->id, id);
        assign(&c->name, name);
        assign(&c->args, slice_of("", 0));
        c->output.n = 0;
        return c;
    }
    die("too many open calls");
}

static inline call *call_by_id(job *j, slice id)
{
    for (call *c = j->calls; c < j->calls + MAX_CALLS; c++)
        if (c->open && same(view(&c->id), id))
            return c;
    die("unknown call id");
}

static inline call *call_by_index(job *j, long index)
{
    for (call *c = j->calls; c < j->calls + MAX_CALLS; c++)
        if (c->open && c->index == index)
            return c;
    die("unknown call index");
}

/* Adds text to the digest of `count` earlier texts, which are joined by newlines. */
static inline void join(EVP_MD_CTX *hash, size_t count, slice text)
{
    if (!EVP_DigestUpdate(hash, "\n", count ? 1 : 0) || !EVP_DigestUpdate(hash, text.p, text.n))
        die("cannot compute SHA-256");
}

/* Counts a call whose arguments are whole. */
static inline void complete(job *j, slice args, bool valid)
{
    if (j->digest)
        join(j->args_hash, j->completed, args);
    j->completed++;
    j->invalid += !valid;
}

/* Counts the streamed output of a call, if it had any. */
static inline void complete_output(job *j, slice output)
{
    if (!output.n)
        return;
    if (j->digest)
        join(j->outputs_hash, j->outputs, output);
    j->outputs++;
}

static inline void close_call(job *j, call *c)
{
    c->open = false;
    complete_output(j, view(&c->output));
}

static inline stream_format format_named(const char *name)
{
    for (size_t i = 0; i < sizeof FORMAT_NAMES / sizeof *FORMAT_NAMES; i++)
        if (strcmp(name, FORMAT_NAMES[i]) == 0)
            return (stream_format)i;
    return OTHER_FORMAT;
}

/* Reads the command line and loads the files it names. */
static inline void configure(job *j, int argc, char **argv)
{
    const char *word[3] = {NULL, NULL, NULL};
    int words = 0;

    memset(j, 0, sizeof *j);
    j->mode = "";
    j->repeat = 1;
    j->stencil_hit_rate = -1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--digest") == 0)
            j->digest = true;
        else if (strcmp(argv[i], "--repeat") == 0 && i + 1 < argc)
            j->repeat = repeat_count(argv[++i]);
        else if (strcmp(argv[i], "--mode") == 0 && i + 1 < argc)
            j->mode = argv[++i];
        else if (words++ < 3)
            word[words - 1] = argv[i];
    }
    if (words < 2 || words > 3)
        die("usage: driver FORMAT FILE [TOOLS] [--digest] [--repeat N] [--mode MODE]");
    j->format = format_named(word[0]);
    j->input = load(word[1]);
    if (word[2])
        j->tools = load(word[2]);
    j->args_hash = EVP_MD_CTX_new();
    j->outputs_hash = EVP_MD_CTX_new();
    if (!j->args_hash || !j->outputs_hash)
        die("out of memory");
}

static inline void reset_job(job *j)
{
    for (int i = 0; i < MAX_CALLS; i++)
        j->calls[i].open = false;
    j->completed = j->invalid = j->outputs = j->text_bytes = 0;
    if (!EVP_DigestInit(j->args_hash, EVP_sha256()) ||
        !EVP_DigestInit(j->outputs_hash, EVP_sha256()))
        die("cannot compute SHA-256");
}

static inline void print_digest(const char *key, EVP_MD_CTX *hash)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];

    if (!EVP_DigestFinal_ex(hash, digest, NULL))
        die("cannot compute SHA-256");
    printf(",\"%s\":\"", key);
    for (size_t i = 0; i < sizeof digest; i++)
        printf("%02x", digest[i]);
    putchar('"');
}

static inline void print_report(job *j, double seconds)
{
    printf("{\"calls\":%zu,\"invalid\":%zu,\"text_bytes\":%zu,\"seconds\":%.6f", j->completed,
           j->invalid, j->text_bytes, seconds);
    if (j->stencil_hit_rate >= 0)
        printf(",\"stencil_hit_rate\":%.4f", j->stencil_hit_rate);
    if (j->digest)
        print_digest("args_sha256", j->args_hash);
    if (j->digest && j->outputs)
        print_digest("outputs_sha256", j->outputs_hash);
    puts("}");
}

/* Runs the passes and prints the report. Returns 1 if any call was invalid. */
static inline int measure(job *j, void (*pass)(job *))
{
    double best = 0;

    for (int i = 0; i < j->repeat; i++) {
        reset_job(j);
        double start = cpu_seconds();
        pass(j);
        double took = cpu_seconds() - start;
        if (i == 0 || took < best)
            best = took;
    }
    print_report(j, best);
    return j->invalid != 0;
}

#endif
