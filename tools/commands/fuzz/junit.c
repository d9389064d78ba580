/* The results as JUnit XML, which CI servers show. */
#include "base/path.h"
#include "fuzz.h"

#include <errno.h>
#include <string.h>

/* The length of the character at `at`, or 0 if it is not UTF-8 or XML has no room for it. */
static size_t character_len(const unsigned char *at)
{
    size_t len = *at < 0x80 ? 1 : *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    uint32_t point = *at & 0xFFU >> (len > 1 ? len + 1 : 1);

    for (size_t i = 1; i < len; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (at[i] & 0x3FU);
    }
    bool fits = len == 4   ? *at < 0xF5 && point >= 0x10000 && point <= 0x10FFFF
                : len == 3 ? point >= 0x800 && point >> 11 != 0x1B && point < 0xFFFE
                           : point >= ' ' || point == '\n' || point == '\t';
    return fits ? len : 0;
}

static void write_escaped(FILE *to, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t len = character_len(at);
        if (!len)
            fprintf(to, "\\x%02x", *at);
        else if (strchr("<>&\"", *at))
            fprintf(to, "&#%d;", *at);
        else
            fwrite(at, 1, len, to);
        at += len ? len : 1;
    }
}

static void write_attribute(FILE *to, const char *name, const char *value)
{
    fprintf(to, " %s=\"", name);
    write_escaped(to, value);
    putc('"', to);
}

void write_junit(FILE *file, const arguments *args, const test_case *cases, size_t count)
{
    const char *suite = input_name(args->operands[0]);
    size_t failures = 0;

    if (!file)
        return;
    for (size_t i = 0; i < count; i++)
        failures += cases[i].report != NULL;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite", file);
    write_attribute(file, "name", suite);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\">\n", count, failures);
    for (const test_case *next = cases; next < cases + count; next++) {
        fputs("<testcase", file);
        write_attribute(file, "classname", suite);
        write_attribute(file, "name", next->name);
        putc('>', file);
        if (next->report) {
            fputs("<failure", file);
            write_attribute(file, "message", next->name);
            putc('>', file);
            write_escaped(file, next->report);
            fputs("</failure>", file);
        }
        fputs("</testcase>\n", file);
    }
    fputs("</testsuite>\n</testsuites>\n", file);
    if (ferror(file) || fclose(file) != 0)
        die("%s: %s", option_value(args, "junit"), strerror(errno));
}
