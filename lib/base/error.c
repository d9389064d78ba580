#include "base/error.h"

#include "base/utf8.h"

#include <stdio.h>

const char *aw_version(void)
{
    return AW_VERSION;
}

const char *aw_status_text(aw_status status)
{
    switch (status) {
    case AW_OK:
        return "ok";
    case AW_MORE:
        return "more input is needed";
    case AW_END:
        return "the input has ended";
    case AW_ERR_NOMEM:
        return "out of memory";
    case AW_ERR_LIMIT:
        return "a limit was passed";
    case AW_ERR_IO:
        return "input or output failed";
    case AW_ERR_INVALID:
        return "the input is not valid";
    case AW_ERR_USAGE:
        return "the call is not allowed";
    }
    return "unknown status";
}

void aw_make_printable(char *text, size_t len)
{
    for (size_t at = 0; at < len;) {
        unsigned char byte = (unsigned char)text[at];
        int size = byte < 0x80 ? 1 : aw_utf8_measure(text + at, text + len);
        bool c1_control = byte == 0xC2 && size == 2 && (unsigned char)text[at + 1] < 0xA0;

        if (byte == '\n' || byte == '\r' || byte == '\t')
            text[at++] = ' ';
        else if (size <= 0 || byte < ' ' || byte == 0x7F || c1_control)
            text[at++] = '?';
        else
            at += (size_t)size;
    }
}

aw_status aw_fail(aw_error *error, aw_status status, const char *format, ...)
{
    va_list values;

    if (!error)
        return status;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    aw_make_printable(error->message, strlen(error->message));
    return status;
}

aw_status aw_fail_with(aw_error *error, aw_status status)
{
    return aw_fail(error, status, "%s", aw_status_text(status));
}
