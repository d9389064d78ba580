/* What the parts of `agentwire fuzz` share. */
#ifndef TOOLS_FUZZ_FUZZ_H
#define TOOLS_FUZZ_FUZZ_H

#include "consumer.h"
#include "input/stand_in.h"
#include "oracle.h"
#include "usage/command.h"

#include <stdio.h>

/* A stream to vary: the input, or the reply on one of its tapes. */
typedef struct {
    char *path;
    buffer stream; /* Empty once the mutator of a lone subject has it. */
    char content_type[CONTENT_TYPE_SIZE];
    contents held;
} subject;

/* A run of the command. A zeroed one is ready for use, and can be used again. */
typedef struct {
    consumption run;
    contents given;  /* What the varied stream holds. */
    stand_in server; /* What it asked for over HTTP. */
} trial;

typedef enum {
    NOTHING_FOUND,
    CRASH,
    HANG,
    OTHER_STATUS,
    OTHER_OUTPUT,
    ACCEPTED,   /* A broken stream. */
    WRONG_CALL, /* These two need --calls. */
    LOST_CALL,
} finding_kind;

typedef struct {
    finding_kind kind;
    crash crash;
    const char *flaw; /* What is wrong with the stream, in static storage; or NULL. */
} finding;

/* What came of one seed. */
typedef struct {
    aw_mutation_plan plan; /* It withholds the changes that a finding does not need. */
    aw_change_set changes; /* Empty if nothing could be changed. */
    bool legal;
    bool refused; /* The exit status was not that of the stream itself, or calls were left out. */
    finding found;
} outcome;

typedef struct {
    const arguments *args;
    aw_mutation_plan plan;        /* Of the first run. */
    const stand_in_methods *http; /* NULL if the command reads stdin. */
    const char *tapes;            /* NULL unless the input is a folder. */
    const char **ignored;
    bool prints_calls;
    uint64_t timeout_us;
    uint64_t shrink_us;

    subject *subjects;
    size_t subject_count;
    const subject *current; /* The one that is being varied. */
    aw_mutator *mutator;

    trial clean;    /* On the input as it is. */
    bool is_steady; /* That gives the same output twice. */
} campaign;

/* trial.c */

/* Writes the variant as a recording, with its breaks as pauses. Returns their sum. */
uint64_t record_variant(int fd, const char *name, const aw_variant *variant,
                        const char *content_type);

/* Makes the variant of `plan`, of the subject that its seed picks. */
void vary_subject(campaign *job, const aw_mutation_plan *plan, aw_variant *variant);

/* Runs the command with `variant` in place of the current subject. It is NULL for tapes as they
 * are. Returns a crash or a hang, if the run was one. */
finding run_trial(const campaign *job, const aw_variant *variant, trial *result);

/* The same, and any other finding, given how the command took the variant's original. */
finding try_variant(const campaign *job, const aw_variant *variant, const trial *original,
                    trial *result);

/* Whether the command failed on the variant, or with --calls left out a call. */
bool was_refused(const campaign *job, const trial *result);

/* The first line of the output with a call that the stream does not justify; or absent. */
aw_str wrong_call_in(const campaign *job, const trial *original, const trial *result);

size_t count_printed_calls(const trial *result);

/* What the first request that matched no tape differs in; or NULL. */
const char *first_miss(const trial *result);

bool same_output(const trial *a, const trial *b);
bool same_finding(const finding *a, const finding *b);
void free_trial(const campaign *job, trial *result);

/* calibrate.c */

/* Loads the subjects, and runs the command on the input as it is. Exits if no variant could be
 * judged by that run. */
void calibrate(campaign *job);

void free_subject(subject *unwanted);

/* hunt.c */

enum { MOST_JOBS = 256 };

/* Returns whether to go on. */
typedef bool outcome_handler(void *context, const outcome *result);

/* Tries `runs` seeds in as many processes as `jobs`, and hands over the outcomes in order. */
void hunt(campaign *job, uint64_t runs, size_t jobs, outcome_handler *handle, void *context);

/* shrink.c */

/* A finding, with the runs that show it. */
typedef struct {
    outcome first;
    uint64_t count; /* Of the variants that have the same cause. */
    aw_variant variant;
    size_t unshrunk_len;
    bool repeats; /* If not, the trials do not show it. */
    trial original, actual;
} evidence;

/* Fills in what follows `count`. The variant lasts until the next is made. */
void shrink_finding(campaign *job, evidence *shown);

/* finding.c */

/* Saves the variant and its original. Then writes what was found, and how to see it again. */
void report_finding(FILE *to, const campaign *job, const evidence *shown);

/* Such as "hang", or "accepted a broken stream: a call is cut short". */
void write_finding_name(FILE *to, const finding *found);

/* Their names, with commas between. */
void write_changes(FILE *to, aw_change_set changes);

/* What the stream holds, and beside it the `output` of the command. */
void write_calls_beside(FILE *to, const trial *shown, aw_str output);

/* The end of what the command wrote to stderr, if anything. */
void write_errors(FILE *to, const consumption *run);

/* junit.c */

typedef struct {
    char *name;
    char *report; /* NULL if it passed. */
} test_case;

/* Closes `file`, which is that of --junit, or NULL. Exits if the writing fails. */
void write_junit(FILE *file, const arguments *args, const test_case *cases, size_t count);

#endif
