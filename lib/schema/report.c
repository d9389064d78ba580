/* Violations as JSON, and as feedback for a model. */
#include "base/error.h"
#include "base/str.h"

#include <agentwire/schema.h>

void aw_violations_write(aw_json *json, const char *key, const aw_violation *violations,
                         size_t count)
{
    aw_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        aw_json_begin_object(json, NULL);
        aw_json_string(json, "instanceLocation", violations[i].instance_location);
        aw_json_string(json, "keywordLocation", violations[i].keyword_location);
        aw_json_string(json, "error", violations[i].message);
        aw_json_int(json, "offset", (int64_t)violations[i].offset);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

typedef struct {
    char *out;
    size_t size;
    size_t len;
} page;

/* Text from a document must not break a line or drive a terminal. */
static void put(page *p, aw_str text, bool foreign)
{
    size_t room = p->len + 1 < p->size ? p->size - p->len - 1 : 0;
    size_t fitting = text.len < room ? text.len : room;

    if (fitting && text.data) {
        memcpy(p->out + p->len, text.data, fitting);
        if (foreign)
            aw_make_printable(p->out + p->len, fitting);
    }
    p->len += text.len;
}

size_t aw_violations_feedback(char *out, size_t size, aw_str tool, const aw_violation *violations,
                              size_t count)
{
    page p = {out, size, 0};

    put(&p, tool.data ? AW_STR("The arguments of your call to ") : AW_STR("Your answer"), false);
    put(&p, tool, true);
    put(&p, tool.data ? AW_STR(" are not valid:\n") : AW_STR(" is not valid:\n"), false);
    for (size_t i = 0; i < count; i++) {
        put(&p, AW_STR("- "), false);
        put(&p, violations[i].instance_location, true);
        put(&p, violations[i].instance_location.len ? AW_STR(": ") : AW_NO_STR, false);
        put(&p, violations[i].message, true);
        put(&p, AW_STR("\n"), false);
    }
    put(&p, tool.data ? AW_STR("Call ") : AW_STR("Answer"), false);
    put(&p, tool, true);
    put(&p,
        tool.data ? AW_STR(" again with all of its arguments, corrected.\n")
                  : AW_STR(" again with only the corrected JSON.\n"),
        false);
    if (size)
        out[p.len < size ? p.len : size - 1] = '\0';
    return p.len;
}
