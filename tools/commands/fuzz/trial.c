/* Runs the command on one variant, and judges what it did. */
#include "base/system.h"
#include "common/varying.h"
#include "fuzz.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Time for a client to take one piece before the next comes; and to get ready for the first. */
#define PAUSE (4 * MILLISECOND)
#define FIRST_PAUSE (40 * MILLISECOND)

enum { LARGEST_PIECE = 64 * 1024 };

uint64_t record_variant(int fd, const char *name, const aw_variant *variant,
                        const char *content_type)
{
    bool is_reset = variant->changes & AW_CHANGE_BIT(AW_CHANGE_RESET);
    aw_recorder *recorder;
    uint64_t us = 0;

    need_ok_for(name,
                aw_recorder_start(NULL, fd, &(aw_origin){.content_type = content_type}, &recorder));
    for (size_t at = 0, next = 0; at < variant->bytes.len;) {
        size_t end = next < variant->break_count ? variant->breaks[next] : variant->bytes.len;
        aw_str piece = {variant->bytes.data + at,
                        end - at < LARGEST_PIECE ? end - at : LARGEST_PIECE};
        need_ok_for(name, aw_recorder_add(recorder, (aw_timed_bytes){piece, us}));
        at += piece.len;
        if (at == end && next++ < variant->break_count)
            us += us ? PAUSE : FIRST_PAUSE;
    }
    /* Some clients drop what they have not yet read when a connection fails. */
    us += is_reset ? FIRST_PAUSE : 0;
    aw_ending ending = {is_reset ? AW_ENDING_BROKEN : AW_ENDING_CLOSED, .us = us};
    need_ok_for(name, aw_recorder_end(recorder, &ending));
    aw_recorder_free(recorder);
    return us;
}

void vary_subject(campaign *job, const aw_mutation_plan *plan, aw_variant *variant)
{
    /* The kind of a variant follows its seed too, and must not keep step with the subject. */
    size_t count = job->subject_count;
    const subject *picked = &job->subjects[(plan->seed % count + plan->seed / count) % count];

    if (picked != job->current) {
        aw_mutator_free(job->mutator);
        job->mutator = new_mutator(job->args, picked->path, buffer_text(&picked->stream));
        job->current = picked;
    }
    make_variant(job->mutator, plan, variant);
}

static void consume_over_http(const campaign *job, const aw_variant *variant, trial *result)
{
    stand_in *server = &result->server;
    uint64_t pauses_us = 0;

    job->http->clear(server);
    *server = (stand_in){job->tapes, job->ignored, .reply = variant ? open_temporary() : -1};
    if (variant) {
        server->usual = &job->clean.server;
        server->replaced = job->tapes ? job->current->path : NULL;
        pauses_us =
            record_variant(server->reply, "a temporary file", variant, job->current->content_type);
    }
    job->http->start(server);
    consume(job->args->after_dashes, aw_str_from(""), job->timeout_us + pauses_us, &result->run);
    job->http->stop(server);
    result->run.has_read = server->exchange_count > 0;
}

/* A test runner tells how long it took, as in "0.52s", "(12 ms)" or "duration_ms 3.5". */
static uint64_t hash_but_for_times(aw_str text)
{
    uint64_t hash = 0;

    for (size_t at = 0, len; at < text.len; at += len) {
        const char *word = text.data + at;
        for (len = 0;
             at + len < text.len && (isdigit((unsigned char)word[len]) || word[len] == '.');)
            len++;
        char after[5] = "";
        memcpy(after, word + len, text.len - at - len < 4 ? text.len - at - len : 4);
        const char *unit = after + (after[0] == ' ');
        unit += unit[0] == 'm';
        bool is_time = len && ((unit[0] == 's' && !isalnum((unsigned char)unit[1])) ||
                               (at >= 5 && memmem(word - 5, 5, "_ms", 3)));
        len += !len;
        hash = is_time ? hash : hash_on(hash, (aw_str){word, len});
    }
    return hash;
}

finding run_trial(const campaign *job, const aw_variant *variant, trial *result)
{
    finding harm = {0};

    free_contents(&result->given);
    if (variant)
        read_contents(variant->bytes, job->current->held.dialect, &result->given);
    if (job->http)
        consume_over_http(job, variant, result);
    else if (variant)
        consume(job->args->after_dashes, variant->bytes, job->timeout_us, &result->run);
    if (job->tapes && !result->run.out.is_cut)
        result->run.out.hash = hash_but_for_times(buffer_text(&result->run.out.start));
    if (result->run.timed_out)
        harm.kind = HANG;
    else if (find_crash(&result->run, has_option(job->args, "signals-only"), &harm.crash))
        harm.kind = CRASH;
    return harm;
}

const char *first_miss(const trial *result)
{
    for (size_t i = 0; i < result->server.exchange_count; i++)
        if (result->server.exchanges[i].miss)
            return result->server.exchanges[i].miss;
    return NULL;
}

static bool was_turned_away(const trial *result)
{
    for (size_t i = 0; i < result->server.exchange_count; i++)
        if (result->server.exchanges[i].miss && !result->server.exchanges[i].tape)
            return true;
    return false;
}

bool same_output(const trial *a, const trial *b)
{
    return a->run.out.hash == b->run.out.hash;
}

/* The calls */

/* The clean run of a folder of tapes is the original of each. */
static const contents *contents_of(const campaign *job, const trial *original)
{
    return original == &job->clean && job->current ? &job->current->held : &original->given;
}

static bool holds(const contents *held, const printed_call *printed)
{
    for (size_t i = 0; i < held->call_count; i++)
        if (is_same_call(printed, &held->calls[i]))
            return true;
    return false;
}

static bool is_on_another_tape(const campaign *job, const printed_call *printed)
{
    for (size_t i = 0; i < job->subject_count; i++)
        if (&job->subjects[i] != job->current && holds(&job->subjects[i].held, printed))
            return true;
    return false;
}

/* Each call of a stream justifies one line for each time that the stream was served. */
typedef struct {
    const contents *held;
    size_t *uses;
    size_t most_uses;
    size_t next; /* Calls are usually printed in their order. */
} ledger;

static ledger open_ledger(const contents *held, const trial *result)
{
    size_t servings = 0;

    for (size_t i = 0; i < result->server.exchange_count; i++)
        servings += result->server.exchanges[i].was_replaced;
    return (ledger){held, need(calloc(held->call_count + 1, sizeof(size_t))),
                    servings ? servings : 1, 0};
}

static bool use_call(ledger *calls, const printed_call *printed)
{
    size_t count = calls->held->call_count;

    for (size_t i = 0; i < count; i++) {
        size_t at = (calls->next + i) % count;
        if (calls->uses[at] < calls->most_uses && is_same_call(printed, &calls->held->calls[at])) {
            calls->uses[at]++;
            calls->next = at + 1;
            return true;
        }
    }
    return false;
}

/* Without a last line of which we have only a part. */
static aw_str whole_lines(const consumption *run)
{
    aw_str text = buffer_text(&run->out.start);

    while ((run->out.is_cut || run->timed_out) && text.len && text.data[text.len - 1] != '\n')
        text.len--;
    return text;
}

aw_str wrong_call_in(const campaign *job, const trial *original, const trial *result)
{
    const contents *given = &result->given;
    ledger whole = open_ledger(given, result);
    ledger meant = open_ledger(contents_of(job, original), result);
    /* Our reader also refuses a call that damage nearby only may have touched. To get that one
     * right is no fault. To run one whose end never came is, even if nothing of it is missing. */
    bool may_be_intact = !given->is_truncated && (!given->cut_count || given->has_late_text);
    aw_str output = whole_lines(&result->run);
    aw_str wrong = aw_str_from(NULL);

    for (printed_call printed = {0}; take_printed_call(&output, &printed);) {
        bool was_meant = use_call(&meant, &printed) && may_be_intact;
        if (!wrong.data && !use_call(&whole, &printed) && !was_meant &&
            !is_on_another_tape(job, &printed))
            wrong = printed.line;
    }
    free(whole.uses);
    free(meant.uses);
    return wrong;
}

size_t count_printed_calls(const trial *result)
{
    aw_str output = whole_lines(&result->run);
    size_t count = 0;

    for (printed_call printed = {0}; take_printed_call(&output, &printed);)
        count++;
    return count;
}

/* The verdict */

bool was_refused(const campaign *job, const trial *result)
{
    return result->run.exit_status != job->clean.run.exit_status ||
           (job->prints_calls && count_printed_calls(result) < count_printed_calls(&job->clean));
}

static finding_kind judge_calls(const campaign *job, const aw_variant *variant,
                                const trial *original, const trial *result, const char *flaw)
{
    /* To leave out a call is one way to refuse a quirk. These leave each call as it was, though, so
     * a program that runs one and not another has mixed them up. */
    const aw_change_set confusing = AW_CHANGE_BIT(AW_CHANGE_INDEX_REUSED) |
                                    AW_CHANGE_BIT(AW_CHANGE_ID_SHARED) |
                                    AW_CHANGE_BIT(AW_CHANGE_FINISH_EARLY);
    size_t count = count_printed_calls(result);

    if (wrong_call_in(job, original, result).data)
        return WRONG_CALL;
    bool needs_all = variant->legal ||
                     (variant->changes & confusing && count && !flaw && !result->given.is_broken);
    bool is_silent = result->run.exit_status == original->run.exit_status &&
                     result->run.err.start.len <= original->run.err.start.len;
    return needs_all && is_silent && count < count_printed_calls(original) ? LOST_CALL
                                                                           : NOTHING_FOUND;
}

static bool mentions(const trial *result, const held_call *call)
{
    aw_str output = buffer_text(&result->run.out.start);

    return output.len && call->name.len &&
           memmem(output.data, output.len, call->name.data, call->name.len);
}

/* Whether a quirk leaves the program no reason for its other output. */
static bool is_unexplained(const aw_variant *variant, const contents *before, const trial *original,
                           const trial *result)
{
    /* These change a value that it may well print. Then only a call that is gone counts. */
    const aw_change_set visible =
        AW_CHANGE_BIT(AW_CHANGE_INDEX_MISSING) | AW_CHANGE_BIT(AW_CHANGE_INDEX_FROM_ONE) |
        AW_CHANGE_BIT(AW_CHANGE_ARGUMENTS_OBJECT) | AW_CHANGE_BIT(AW_CHANGE_FINISH_STOP) |
        AW_CHANGE_BIT(AW_CHANGE_NO_FINISH);

    if (!(variant->changes & AW_QUIRKS) || result->given.is_broken ||
        result->given.digest != before->digest)
        return false;
    for (size_t i = 0; i < before->call_count; i++)
        if (mentions(original, &before->calls[i]) && !mentions(result, &before->calls[i]))
            return true;
    return !(variant->changes & visible);
}

finding try_variant(const campaign *job, const aw_variant *variant, const trial *original,
                    trial *result)
{
    finding harm = run_trial(job, variant, result);
    const contents *before = contents_of(job, original);
    const contents *given = &result->given;
    const char *flaw = flaw_of(given, before);

    /* A program may well ask again after a fault. That we have no answer is not its failing. */
    if (harm.kind == CRASH && !harm.crash.signal && !variant->legal && was_turned_away(result))
        return (finding){0};
    if (harm.kind)
        return harm;
    if (variant->changes & AW_CHANGE_BIT(AW_CHANGE_SERVER_ERROR) && given->has_failed &&
        !before->has_failed)
        flaw = "an error ends it";
    finding_kind kind =
        job->prints_calls ? judge_calls(job, variant, original, result, flaw) : NOTHING_FOUND;
    if (kind)
        return (finding){kind, .flaw = flaw};
    if (result->run.exit_status != original->run.exit_status)
        return (finding){.kind = variant->legal ? OTHER_STATUS : NOTHING_FOUND};

    /* What a program sends next is output too. */
    bool differs = (job->is_steady && !same_output(result, original)) || first_miss(result);
    if (!differs || (job->prints_calls && !variant->legal))
        return (finding){0};
    if (flaw)
        return (finding){ACCEPTED, .flaw = flaw};
    bool means_the_same = variant->legal || is_unexplained(variant, before, original, result);
    return (finding){.kind = means_the_same ? OTHER_OUTPUT : NOTHING_FOUND};
}

bool same_finding(const finding *a, const finding *b)
{
    return a->kind == b->kind && a->flaw == b->flaw && a->crash.signal == b->crash.signal &&
           a->crash.trace == b->crash.trace && !strcmp(a->crash.error, b->crash.error);
}

void free_trial(const campaign *job, trial *result)
{
    free_consumption(&result->run);
    free_contents(&result->given);
    if (job->http)
        job->http->clear(&result->server);
}
