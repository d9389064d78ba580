/* The files of schemas/, which the build embeds. */
#include "base/str.h"

#include <agentwire/lint.h>

aw_str aw_builtin_schema(const char *name)
{
#define SCHEMA(file_name, ...)                             \
    if (!strcmp(name, file_name)) {                        \
        static const unsigned char text[] = {__VA_ARGS__}; \
        return (aw_str){(const char *)text, sizeof text};  \
    }
#include "schemas.def"
#undef SCHEMA
    return AW_NO_STR;
}
