#include "event/time.h"

#include "json/number.h"
#include "json/tape.h"

aw_time aw_time_from_number(double number)
{
    double scale = number >= 1e17                   ? 1e-3
                   : number >= 1e14                 ? 1
                   : number >= 1e9 && number < 1e11 ? 1e6
                                                    : 1e3;

    if (number < 0 || number * scale >= 1e18)
        return (aw_time){0};
    return (aw_time){(uint64_t)(number * scale + 0.5), true};
}

/* Whether `text` starts like `shape`, in which 0 is any digit and ? any byte. */
AW_INLINE bool has_shape(aw_str text, aw_str shape)
{
    if (text.len < shape.len)
        return false;
#pragma GCC unroll 20
    for (size_t i = 0; i < shape.len; i++)
        if (shape.data[i] == '0' ? !aw_is_digit(text.data[i])
                                 : shape.data[i] != '?' && shape.data[i] != text.data[i])
            return false;
    return true;
}

static int64_t two_digits(const char *at)
{
    return (at[0] - '0') * 10 + (at[1] - '0');
}

/* In years that start in March, so that a leap day is the last. */
static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    year -= month <= 2;
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
           day - 719469;
}

/* Of "+01:00", "-0530" or "+01"; 0 for anything else. */
static int64_t offset_in_minutes(aw_str zone)
{
    if (!has_shape(zone, AW_STR("?00")) || (zone.data[0] != '+' && zone.data[0] != '-'))
        return 0;
    int64_t minutes = two_digits(zone.data + 1) * 60;
    if (has_shape(zone, AW_STR("?00:00")))
        minutes += two_digits(zone.data + 4);
    else if (has_shape(zone, AW_STR("?0000")))
        minutes += two_digits(zone.data + 3);
    return zone.data[0] == '-' ? -minutes : minutes;
}

aw_time aw_time_from_text(aw_str text)
{
    const aw_str shape = AW_STR("0000-00-00?00:00:00");
    const char *at = text.data;
    size_t end = shape.len;
    int64_t fraction = 0;

    if (!has_shape(text, shape))
        return (aw_time){0};
    int64_t month = two_digits(at + 5), day = two_digits(at + 8), hour = two_digits(at + 11);
    int64_t minute = two_digits(at + 14), second = two_digits(at + 17);
    if (end < text.len && at[end] == '.')
        for (int64_t unit = 100000; ++end < text.len && aw_is_digit(at[end]); unit /= 10)
            fraction += unit * (at[end] - '0');
    int64_t days = days_since_1970(two_digits(at) * 100 + two_digits(at + 2), month, day);
    int64_t minutes = (days * 24 + hour) * 60 + minute - offset_in_minutes(aw_str_skip(text, end));
    if (!month || month > 12 || !day || day > 31 || hour > 23 || minute > 59 || second > 60 ||
        minutes < 0)
        return (aw_time){0};
    return (aw_time){(uint64_t)((minutes * 60 + second) * 1000000 + fraction), true};
}

aw_time aw_time_of(const aw_token *value)
{
    int64_t whole;
    double number;
    aw_word room;

    if (value && value->kind == AW_TOKEN_STRING)
        return aw_time_from_text(aw_tape_word(value, &room));
    if (!value || value->kind != AW_TOKEN_NUMBER)
        return (aw_time){0};
    if (aw_number_to_int(aw_token_raw(value), &whole))
        return aw_time_from_number((double)whole);
    return aw_number_to_double(value->text, &number) ? aw_time_from_number(number) : (aw_time){0};
}
