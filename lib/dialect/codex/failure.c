/* A rollout's results have no flag for a failure. Only their text tells, in a form that changes
 * with the version. */
#include "dialect/codex/codex.h"

/* Whether `label` in `text` is followed by an exit code other than 0. */
static bool has_bad_code(aw_str text, const char *label)
{
    for (; text.len; text = aw_str_skip(text, 1))
        if (text.data[0] == label[0] && aw_str_take(&text, label))
            return text.len &&
                   (text.data[0] == '-' || (aw_is_digit(text.data[0]) && text.data[0] != '0'));
    return false;
}

/* The header ends where the command's own output starts, which could say anything. */
static aw_str header_of(aw_str text)
{
    for (size_t at = 0; at < text.len; at++)
        if (text.data[at] == '\n' && aw_str_starts_with(aw_str_skip(text, at), AW_STR("\nOutput:")))
            return (aw_str){text.data, at};
    return text;
}

bool aw_codex_tells_of_failure(aw_decoder *decoder, aw_token *output)
{
    enum { LONGEST_METADATA = 96 };
    static const char *const refusals[] = {
        "Script failed",       "aborted by user",       "apply_patch verification failed",
        "exec_command failed", "write_stdin failed",    "failed to parse function arguments",
        "unsupported call",    "exec command rejected", "patch rejected",
        "execution error",     "failed in sandbox",
    };
    aw_token *first = aw_tape_first_item(output);
    aw_token *string = first ? aw_tape_get(first, "text") : output;
    aw_word room;
    aw_str start = aw_log_start_of(string, &room);

    if (aw_str_starts_with(start, AW_STR("Exit code: ")))
        return has_bad_code(header_of(start), "Exit code: ");
    if (aw_str_starts_with(start, AW_STR("Chunk ID: ")) ||
        aw_str_starts_with(start, AW_STR("Wall time: ")) ||
        aw_str_starts_with(start, AW_STR("Command: ")))
        return has_bad_code(header_of(start), "\nProcess exited with code ");
    if (aw_str_starts_with(start, AW_STR("{\"output\":"))) {
        aw_str text = aw_text_of(decoder, string);
        return has_bad_code(aw_str_skip(text, text.len - aw_least(text.len, LONGEST_METADATA)),
                            "\"metadata\":{\"exit_code\":");
    }
    for (size_t i = 0; i < AW_COUNT(refusals); i++)
        if (aw_str_starts_with(start, aw_str_from(refusals[i])))
            return true;
    return false;
}
