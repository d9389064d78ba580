/* Scrubbing changes no stream that lacks the secrets, does not depend on how a stream is cut, and
 * leaves JSON as JSON. */
#include "fuzz.h"

#include <agentwire/scrubber.h>

static aw_str scrub(const aw_secrets *secrets, aw_str stream, size_t step, uint64_t *hidden)
{
    aw_scrubber *scrubber = aw_scrubber_new(NULL, secrets);
    aw_buf *out = scratch();
    aw_timed_bytes piece;
    aw_status status;

    while ((status = aw_scrubber_next(scrubber, &piece)) != AW_END) {
        require(status >= 0);
        if (status == AW_OK) {
            aw_buf_append(test_heap(), out, piece.bytes);
        } else if (stream.len) {
            piece.bytes = (aw_str){stream.data, aw_least(step, stream.len)};
            aw_scrubber_add(scrubber, piece);
            stream = aw_str_skip(stream, piece.bytes.len);
        } else {
            aw_scrubber_finish(scrubber);
        }
    }
    *hidden = aw_scrubber_hidden_count(scrubber);
    aw_scrubber_free(scrubber);
    return aw_buf_view(out);
}

static bool is_json(aw_str text)
{
    aw_value *value = NULL;
    aw_status status = aw_value_parse(NULL, text, &value, NULL);

    aw_value_free(value);
    return status == AW_OK;
}

static aw_str without_space(aw_str text)
{
    aw_buf *out = scratch();

    for (size_t i = 0; i < text.len; i++)
        if (!aw_is_space(text.data[i]))
            aw_buf_push(test_heap(), out, text.data[i]);
    return aw_buf_view(out);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    static const char *const patterns[] = {"[a-f]\\w{3}|\\d+", "(?<=e)\\S+$", "[^ a]{7}",
                                           "\\x{e9}."};
    aw_secrets *secrets = aw_secrets_new(NULL);
    aw_str stream = expand(input);
    size_t start = draw(dice, stream.len + 1);
    uint64_t hidden;
    aw_str shown;

    aw_secrets_add_exact(secrets, AW_STR("s3cret/with a gap"));
    aw_secrets_add(secrets, (aw_str){stream.data + start, aw_least(stream.len - start, 20)});
    if (draw(dice, 2))
        aw_secrets_add_pattern(secrets, aw_str_from(patterns[draw(dice, AW_COUNT(patterns))]),
                               NULL);
    aw_str whole = scrub(secrets, stream, SIZE_MAX, &hidden);
    aw_str cut = scrub(secrets, stream, draw_step(dice), &hidden);
    if (!hidden)
        require_same("nothing hidden, nothing changed", stream, cut);
    /* A frame that is wrapped anew may lose the white space that came with it. */
    require_same("cuts do not matter", without_space(whole), without_space(cut));
    require(aw_secrets_redact(secrets, stream, AW_REDACT_BODY, &shown) == AW_OK);
    require(is_json(shown) || !is_json(stream));
    aw_secrets_free(secrets);
}
