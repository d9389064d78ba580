#include "terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool stdout_is_terminal;
static bool stderr_is_terminal;
static enum { STATUS_BARRED, STATUS_CLEAR, STATUS_DRAWN } status_line;

void detect_terminals(void)
{
    stdout_is_terminal = isatty(STDOUT_FILENO);
    stderr_is_terminal = isatty(STDERR_FILENO);
    status_line = stderr_is_terminal ? STATUS_CLEAR : STATUS_BARRED;
}

bool is_terminal(const FILE *to)
{
    return to == stdout ? stdout_is_terminal : to == stderr && stderr_is_terminal;
}

bool wants_colour(const FILE *to)
{
    if (!is_terminal(to))
        return false;
    const char *no_colour = getenv("NO_COLOR");
    return !no_colour || !*no_colour;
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

void write_within_line(FILE *to, aw_str text)
{
    for (const char *end; text.len && (end = memchr(text.data, '\n', text.len));) {
        size_t len = (size_t)(end - text.data);

        write_safely(to, (aw_str){text.data, len});
        fputs("\\n", to);
        text = (aw_str){end + 1, text.len - len - 1};
    }
    write_safely(to, text);
}

bool can_draw_status(void)
{
    return status_line != STATUS_BARRED;
}

void draw_status(const char *format, ...)
{
    va_list values;

    if (!can_draw_status())
        return;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    /* The cursor goes back, so that another program of the pipeline writes over the line. */
    fputs("\033[K\r", stderr);
    fflush(stderr);
    status_line = STATUS_DRAWN;
}

void yield_terminal(const FILE *to)
{
    if (!can_draw_status() || !is_terminal(to))
        return;
    if (status_line == STATUS_DRAWN) {
        fputs("\033[K", stderr);
        fflush(stderr);
    }
    status_line = to == stdout ? STATUS_BARRED : STATUS_CLEAR;
}

void leave_status_to_parent(void)
{
    status_line = STATUS_BARRED;
}
