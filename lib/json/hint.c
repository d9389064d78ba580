#include "json/hint.h"

#include "base/compiler.h"

static const struct {
    const char *start;
    const char *hint;
} habits[] = {
    {"```", "; JSON has no Markdown code fence"},
    {"//", "; JSON has no comments"},
    {"/*", "; JSON has no comments"},
    {"#", "; JSON has no comments"},
    {"'", "; JSON has no single quotes"},
    {"NaN", "; JSON has no NaN"},
    {"Infinity", "; JSON has no Infinity"},
    {"True", "; JSON spells it true"},
    {"False", "; JSON spells it false"},
    {"None", "; JSON spells it null"},
};

const char *aw_json_hint(aw_str before, aw_str rest)
{
    if (rest.len && (rest.data[0] == '}' || rest.data[0] == ']') &&
        aw_str_ends_with(aw_str_trim(before), AW_STR(",")))
        return "; JSON allows no comma after the last item";
    for (size_t i = 0; i < AW_COUNT(habits); i++)
        if (aw_str_starts_with(rest, aw_str_from(habits[i].start)))
            return habits[i].hint;
    return "";
}
