/* Under libFuzzer no Check test is running, so a failed assertion of the tests' helpers comes here.
 */
#include "fuzz.h"

#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes the name. */
void __wrap__ck_assert_failed(const char *file, int line, const char *expression,
                              const char *format, ...);

AW_PRINTF(4, 5)
void __wrap__ck_assert_failed(const char *file, int line, const char *expression,
                              const char *format, ...)
{
    va_list values;

    va_start(values, format);
    if (format)
        vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    fail_property(file, line, expression);
}
/* NOLINTEND(bugprone-reserved-identifier) */
