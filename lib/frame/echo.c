#include "frame/echo.h"

#include "json/string.h"

enum { ROOM = 1024, ANCHOR = 32, SHORTEST = 256, MOST_MISSES = 8 };

static void swap_with_carry(aw_echo *echo, aw_input *input)
{
    aw_buf carry = input->carry;

    input->carry = echo->text;
    echo->text = carry;
}

bool aw_echo_remember(aw_echo *echo, aw_input *input, const aw_token *string)
{
    echo->len = 0;
    if (string->len < SHORTEST)
        return false;
    if (!input->in_carry && input->carry.capacity > echo->text.capacity)
        swap_with_carry(echo, input); /* One large buffer is enough. */
    echo->text.len = 0;
    if (input->in_carry && input->carry.len > ROOM && string->text == input->carry.data + ROOM &&
        input->window.len < string->len) {
        /* It is in place already, so move what follows the record instead. */
        if (!aw_buf_append(input->heap, &echo->text, input->window))
            return false;
        swap_with_carry(echo, input);
        input->window = aw_buf_view(&input->carry);
    } else if (aw_buf_reserve(input->heap, &echo->text, ROOM + (size_t)string->len)) {
        memcpy(echo->text.data + ROOM, string->text, string->len);
    } else {
        return false;
    }
    echo->len = string->len;
    echo->token_flags = string->flags;
    echo->misses = 0;
    return true;
}

size_t aw_echo_find(aw_echo *echo, const aw_input *input, size_t from)
{
    const char *window = input->window.data;
    size_t len = aw_least(input->window.len, ROOM);

    /* A carry's unmatched rest would have to be copied. */
    if (!echo->len || (input->in_carry && input->window.len > 4 * echo->len + ROOM))
        return 0;
    for (size_t at = from; at + AW_VEC_SIZE + ANCHOR < len; at += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(window + at);
        unsigned breaks = aw_vec_mask(aw_vec_within(bytes, '\n', '\r'));
        unsigned quotes = aw_vec_mask(aw_vec_is(bytes, '"')) & (breaks - 1) & ~breaks;
        for (; quotes; quotes &= quotes - 1) {
            size_t start = at + aw_first_bit(quotes) + 1;
            if (window[start] == echo->text.data[ROOM] &&
                !memcmp(window + start, echo->text.data + ROOM, ANCHOR))
                return start;
        }
        if (breaks)
            break;
    }
    if (++echo->misses > MOST_MISSES)
        echo->len = 0;
    return 0;
}

/* Takes what matches off `bytes`. Returns whether the comparison is over. */
static bool compare(aw_echo *echo, aw_str *bytes)
{
    size_t left = echo->len - echo->matched;
    size_t same = aw_common_prefix(bytes->data, echo->text.data + ROOM + echo->matched,
                                   aw_least(bytes->len, left));

    echo->matched += same;
    *bytes = aw_str_skip(*bytes, same);
    return bytes->len || same == left;
}

/* `rest` follows the part that matched. */
static void become_carry(aw_echo *echo, aw_input *input, aw_str rest)
{
    echo->text.len = ROOM + echo->matched;
    aw_buf_append(input->heap, &echo->text, rest);
    swap_with_carry(echo, input);
    input->in_carry = true;
    input->window = aw_str_skip(aw_buf_view(&input->carry), ROOM - echo->head);
    echo->matched = aw_string_boundary(input->carry.data + ROOM, echo->matched);
    echo->following = false;
    echo->len = 0;
}

void aw_echo_stop(aw_echo *echo, aw_input *input)
{
    if (echo->following)
        become_carry(echo, input, AW_STR(""));
}

void aw_echo_start(aw_echo *echo, aw_input *input, size_t head)
{
    aw_str rest = aw_str_skip(input->window, head);

    memcpy(echo->text.data + ROOM - head, input->window.data, head);
    echo->head = head;
    echo->matched = 0;
    echo->following = true;
    if (!input->in_carry)
        input->source = aw_str_between(rest.data, aw_str_end(input->source));
    else if (compare(echo, &rest))
        become_carry(echo, input, rest);
}

bool aw_echo_follow(aw_echo *echo, aw_input *input)
{
    while (echo->following && aw_input_refill(input))
        if (compare(echo, &input->source))
            aw_echo_stop(echo, input);
    if (input->finished)
        aw_echo_stop(echo, input);
    return !echo->following;
}
