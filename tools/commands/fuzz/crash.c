/* Tells a crash from a refusal, and one crash from another, by what runtimes print. */
#include "consumer.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { FRAMES = 8 };

static bool has_any(aw_str text, const char *const *words)
{
    for (; *words; words++)
        if (memmem(text.data, text.len, *words, strlen(*words)))
            return true;
    return false;
}

#define HAS(text, ...) has_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* These runtimes report an uncaught fault and then exit with an ordinary status. Python's unittest
 * prints the same words for a test that fails, and then its verdict. */
static bool announces_crash(aw_str errors)
{
    return HAS(errors, "Traceback (most recent call last)", "\nNode.js v", "\ngoroutine ",
               " panicked at ", "Exception in thread ", "Unhandled exception",
               "Sanitizer: ", ": runtime error: ") &&
           !HAS(errors, "\nFAILED (");
}

/* Node's own frames depend on how the reads fell. */
static bool is_frame(aw_str line)
{
    return HAS(line, "  File \"", "   at ", "\tat ", ".go:", " panicked at ",
               "SUMMARY: ", ": runtime error: ", "Assertion ") &&
           !HAS(line, "node:internal");
}

/* Only a frame's file and line are the same in every run: not its folder, nor an address. */
static uint64_t hash_frame(uint64_t hash, aw_str line)
{
    const char *start = line.data + line.len;

    while (start > line.data && start[-1] != '/')
        start--;
    const char *end = start;
    while (end < line.data + line.len && !(end > start && end[-1] == '0' && *end == 'x'))
        end++;
    return hash_on(hash, (aw_str){start, (size_t)(end - start)});
}

/* The word that a line such as "KeyError: 'id'" starts with; or absent. */
static aw_str error_named_in(aw_str line)
{
    aw_str word = {line.data, 0};

    while (word.len < line.len && (isalnum((unsigned char)line.data[word.len]) ||
                                   line.data[word.len] == '.' || line.data[word.len] == '_'))
        word.len++;
    return HAS(word, "Error", "Exception") ? word : aw_str_from(NULL);
}

bool find_crash(const consumption *run, bool signals_only, crash *found)
{
    aw_str errors = buffer_text(&run->err.start);
    /* A shell that wraps the program passes its signal on as a status. */
    int passed_on = run->exit_status - 128;
    bool is_signal = run->signal || passed_on == SIGSEGV || passed_on == SIGABRT ||
                     passed_on == SIGBUS || passed_on == SIGFPE || passed_on == SIGILL ||
                     passed_on == SIGKILL;
    size_t frames = 0;

    if (!is_signal && (signals_only || !run->exit_status || !announces_crash(errors)))
        return false;
    *found = (crash){.signal = is_signal ? passed_on : 0};
    for (aw_str line; take_line(&errors, &line);) {
        aw_str error = error_named_in(line);
        if (error.data)
            snprintf(found->error, sizeof found->error, "%.*s", (int)error.len, error.data);
        else if (frames < FRAMES && is_frame(line) && ++frames)
            found->trace = hash_frame(found->trace, line);
    }
    return true;
}
