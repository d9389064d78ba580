#include "base/spelling.h"

#include "base/compiler.h"

enum { LONGEST_COMPARED = 64 };

static bool same_letter(char a, char b)
{
    return a == b || (aw_is_alphanumeric(a) && aw_is_alphanumeric(b) && (a | 0x20) == (b | 0x20));
}

unsigned aw_edit_distance(aw_str key, aw_str name)
{
    uint64_t rows[3][LONGEST_COMPARED + 1] = {{0}};

    key.len = aw_least(key.len, LONGEST_COMPARED);
    name.len = aw_least(name.len, LONGEST_COMPARED);
    for (unsigned i = 0; i <= key.len; i++) {
        uint64_t *row = rows[i % 3];
        const uint64_t *above = rows[(i + 2) % 3];
        for (unsigned k = 0; k <= name.len; k++) {
            if (!i || !k) {
                row[k] = i + k;
                continue;
            }
            row[k] = aw_least(aw_least(above[k], row[k - 1]) + 1,
                              above[k - 1] + !same_letter(key.data[i - 1], name.data[k - 1]));
            if (i > 1 && k > 1 && same_letter(key.data[i - 1], name.data[k - 2]) &&
                same_letter(key.data[i - 2], name.data[k - 1]))
                row[k] = aw_least(row[k], rows[(i + 1) % 3][k - 2] + 1);
        }
    }
    return (unsigned)rows[key.len % 3][name.len];
}

unsigned aw_misspelling(aw_str key, aw_str name)
{
    size_t longer = key.len > name.len ? key.len : name.len;

    if (longer > LONGEST_COMPARED || 3 * (2 * longer - key.len - name.len) > longer)
        return AW_NOT_NEAR;
    unsigned edits = aw_edit_distance(key, name);
    return edits <= longer / 3 ? edits : AW_NOT_NEAR;
}

const char *aw_nearest_name(aw_str word, const char *const *names)
{
    const char *nearest = NULL;
    unsigned fewest = AW_NOT_NEAR;

    for (; *names; names++) {
        unsigned edits = aw_misspelling(word, aw_str_from(*names));
        if (edits < fewest) {
            fewest = edits;
            nearest = *names;
        }
    }
    return nearest;
}

/* The next letter or digit in lower case, or -1. */
static int take_letter(aw_str *name)
{
    while (name->len) {
        int byte = (unsigned char)name->data[0];
        *name = aw_str_skip(*name, 1);
        if (byte != '_' && byte != '-')
            return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
    }
    return -1;
}

int aw_name_initial(aw_str name)
{
    return take_letter(&name);
}

bool aw_names_resemble(aw_str a, aw_str b)
{
    if (aw_str_equal(a, b))
        return true;
    for (int letter; (letter = take_letter(&a)) == take_letter(&b);)
        if (letter < 0)
            return true;
    return false;
}
