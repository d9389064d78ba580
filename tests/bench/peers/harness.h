/* Byte strings, files and the clock, for benchmark drivers. Compiles as C11 (with POSIX 2008) and
 * as C++. A driver has nothing to recover for, so every failure ends the process. */
#ifndef PEERS_HARNESS_H
#define PEERS_HARNESS_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Readable bytes after the end of every buffer, as simdjson requires. */
enum { PADDING = 128 };

typedef struct {
    const char *p;
    size_t n;
} slice;

typedef struct {
    char *p;
    size_t n, cap;
} buffer;

__attribute__((noreturn, cold)) static inline void die(const char *why)
{
    fprintf(stderr, "error: %s\n", why);
    exit(2);
}

static inline slice slice_of(const char *p, size_t n)
{
    slice s = {p, n};
    return s;
}

static inline slice view(const buffer *b)
{
    return slice_of(b->p, b->n);
}

static inline bool same(slice a, slice b)
{
    return a.n == b.n && memcmp(a.p, b.p, b.n) == 0;
}

#define IS(s, literal) same(s, slice_of(literal, sizeof(literal) - 1))

/* Makes room for n more bytes, and PADDING beyond them. */
static inline void reserve(buffer *b, size_t n)
{
    if (b->n + n + PADDING <= b->cap)
        return;
    b->cap = 2 * (b->n + n + PADDING);
    b->p = (char *)realloc(b->p, b->cap);
    if (!b->p)
        die("out of memory");
}

static inline void append(buffer *b, slice s)
{
    reserve(b, s.n);
    if (s.n)
        memcpy(b->p + b->n, s.p, s.n);
    b->n += s.n;
}

static inline void assign(buffer *b, slice s)
{
    b->n = 0;
    append(b, s);
}

/* The whole file, followed by PADDING zero bytes. */
static inline buffer load(const char *path)
{
    const size_t step = 1 << 20;
    buffer b = {NULL, 0, 0};
    FILE *file = fopen(path, "rb");

    while (file && !feof(file) && !ferror(file)) {
        reserve(&b, step);
        b.n += fread(b.p + b.n, 1, step, file);
    }
    if (!b.p || ferror(file)) {
        perror(path);
        exit(2);
    }
    fclose(file);
    memset(b.p + b.n, 0, PADDING);
    return b;
}

static inline int repeat_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end || count < 1 || count > INT_MAX)
        die("--repeat takes a positive number");
    return (int)count;
}

static inline double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
