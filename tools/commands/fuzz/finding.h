/* What fuzz has found wrong with a consumer, and the report of it. */
#ifndef TOOLS_FUZZ_FINDING_H
#define TOOLS_FUZZ_FINDING_H

#include "consumer.h"
#include "usage/command.h"

typedef enum { NOTHING_FOUND, CRASH, HANG, OTHER_STATUS, OTHER_OUTPUT } finding_kind;

typedef struct {
    finding_kind kind;
    int signal;       /* Of a crash, if one caused it. */
    const char *sign; /* Otherwise the words by which a runtime announced it. */
} finding;

/* A crash or a hang, if the run was one. */
finding find_harm(const consumption *run, bool signals_only);

typedef struct {
    const arguments *args;
    const char *path;
    uint64_t seed;
    finding found;
    aw_variant variant; /* With no changes if the stream fails as it is. */
    size_t unshrunk_len;
    const consumption *expected; /* On the variant's original. */
    const consumption *actual;
} finding_report;

/* Saves the variant, and its original if the two were compared. Then prints what was found, and
 * how to see it again. */
void report_finding(const finding_report *report);

#endif
