#include "frame/input.h"

enum { SMALL_FEED = 2048, LARGEST_PIECE = 64 * 1024, LARGEST_KEPT = 4 * 1024 * 1024 };

void aw_input_copy(aw_input *input, aw_str bytes)
{
    aw_buf_append(input->heap, &input->backlog, bytes);
}

bool aw_input_refill(aw_input *input)
{
    if (input->source.len)
        return true;
    aw_buf_recycle(input->heap, &input->inbox, LARGEST_KEPT);
    if (!input->backlog.len)
        return false;
    aw_buf emptied = input->inbox;
    input->inbox = input->backlog;
    input->backlog = emptied;
    input->source = aw_buf_view(&input->inbox);
    return true;
}

/* Enough of the source to finish the record in the carry, as a rule, and little more. */
static aw_str next_piece(aw_str source)
{
    aw_str piece = {source.data, aw_least(source.len, LARGEST_PIECE)};
    const char *end = piece.len > SMALL_FEED ? memchr(piece.data, '\n', piece.len) : NULL;

    if (!end)
        return piece;
    while (end < aw_str_end(piece) && (*end == '\n' || *end == '\r'))
        end++;
    return aw_str_between(piece.data, end);
}

/* Returns how many bytes that are no longer needed stand before the window. */
static size_t move_window_to_carry(aw_input *input)
{
    aw_buf *carry = &input->carry;

    if (!input->in_carry || !input->window.len) {
        aw_buf_recycle(input->heap, carry, LARGEST_KEPT);
        if (input->window.len)
            aw_buf_append(input->heap, carry, input->window);
        input->in_carry = true;
        return 0;
    }
    size_t dead = carry->len - input->window.len;
    if (dead < input->window.len)
        return dead;
    aw_buf_drop_front(carry, dead);
    return 0;
}

bool aw_input_extend(aw_input *input)
{
    if (!aw_input_refill(input))
        return false;
    if (!input->window.len && input->source.len > SMALL_FEED) {
        /* The last bytes stay behind, to serve as the padding. */
        input->window = (aw_str){input->source.data, input->source.len - AW_PAD};
        input->source = aw_str_skip(input->source, input->window.len);
        input->in_carry = false;
        return true;
    }
    aw_str piece = next_piece(input->source);
    size_t dead = move_window_to_carry(input);
    if (!aw_buf_append(input->heap, &input->carry, piece))
        return false;
    input->window = aw_str_skip(aw_buf_view(&input->carry), dead);
    input->source = aw_str_skip(input->source, piece.len);
    return true;
}

void aw_input_free(aw_input *input)
{
    aw_buf_free(input->heap, &input->carry);
    aw_buf_free(input->heap, &input->inbox);
    aw_buf_free(input->heap, &input->backlog);
}
