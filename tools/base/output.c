#include "output.h"

#include "usage/command.h"
#include "input/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool to_terminal;
static bool messages_to_terminal;

bool is_terminal(const FILE *to)
{
    return to == stdout ? to_terminal : to == stderr && messages_to_terminal;
}

void start_output(void)
{
    static char results[64 * 1024];
    static char messages[4096];

    signal(SIGPIPE, SIG_IGN);
    to_terminal = isatty(STDOUT_FILENO);
    messages_to_terminal = isatty(STDERR_FILENO);
    setvbuf(stdout, results, to_terminal ? _IOLBF : _IOFBF, sizeof results);
    setvbuf(stderr, messages, _IOLBF, sizeof messages);
}

__attribute__((noreturn)) static void stop_writing(void)
{
    int cause = errno;

    yield_terminal(stderr);
    if (cause == EPIPE)
        _exit(EXIT_FINE);
    complain("cannot write the output: %s", strerror(cause));
    _exit(EXIT_TROUBLE);
}

void print_bytes(aw_str bytes)
{
    if (to_terminal)
        write_safely(stdout, bytes);
    else if (bytes.len && fwrite_unlocked(bytes.data, 1, bytes.len, stdout) != bytes.len)
        stop_writing();
}

void flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        stop_writing();
}

int finish_output(int status)
{
    yield_terminal(stderr);
    flush_output();
    return status;
}

aw_str finish_json_line(aw_json *json)
{
    aw_str line;

    aw_json_separator(json, "\n");
    aw_status status = aw_json_output(json, &line);
    if (status != AW_OK)
        die("%s", aw_status_text(status));
    return line;
}

void print_json_line(aw_json *json)
{
    print_bytes(finish_json_line(json));
    aw_json_clear(json);
}

static size_t count_harmless(const unsigned char *bytes, size_t len)
{
    size_t i = 0;

    while (i < len && bytes[i] >= ' ' && bytes[i] != 0x7F && bytes[i] != 0xC2)
        i++;
    return i;
}

void write_safely(FILE *to, aw_str text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;

    yield_terminal(to);
    for (size_t i = 0; i < text.len; i++) {
        i += fwrite_unlocked(bytes + i, 1, count_harmless(bytes + i, text.len - i), to);
        if (i == text.len)
            return;
        int next = i + 1 < text.len ? bytes[i + 1] : EOF;
        if (bytes[i] == '\r' && next == '\n')
            continue;
        /* DEL and the C1 controls are legal in JSON, so they are spelled as JSON would. */
        if (bytes[i] == 0xC2 && next >= 0x80 && next < 0xA0)
            fprintf(to, "\\u%04x", bytes[++i]);
        else if (bytes[i] == 0x7F)
            fputs("\\u007f", to);
        else if (bytes[i] == 0xC2 &&
                 next == EOF) /* The next write could make a C1 control of it. */
            fputs("\\xc2", to);
        else if (bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t')
            fprintf(to, "^%c", bytes[i] ^ 0x40);
        else
            putc_unlocked(bytes[i], to);
    }
}

bool wants_colour(FILE *to)
{
    if (!is_terminal(to))
        return false;
    const char *no_colour = getenv("NO_COLOR");
    return !no_colour || !*no_colour;
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values)
{
    char message[2048];

    vsnprintf(message, sizeof message, format, values);
    yield_terminal(stderr);
    fputs("agentwire: ", stderr);
    write_safely(stderr, aw_str_from(message));
    fputc('\n', stderr);
}

void complain(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    say(format, values);
    va_end(values);
}

void die(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    say(format, values);
    va_end(values);
    exit(EXIT_TROUBLE);
}

void *need(void *pointer)
{
    if (!pointer)
        die("out of memory");
    return pointer;
}
