#include "schema/uri.h"

#include "base/arena.h"
#include "json/escape.h"

#include <uriparser/Uri.h>

/* uriparser may recurse once a character. */
enum { LONGEST_PARSED = 2048 };

/* An arena, since uriparser can leak when an allocation fails. */
typedef struct {
    aw_heap *heap;
    aw_arena arena;
    UriMemoryManager backend;
    UriMemoryManager whole;
} uri_memory;

static void *allocate(UriMemoryManager *backend, size_t size)
{
    uri_memory *memory = backend->userData;

    return aw_arena_take(memory->heap, &memory->arena, size);
}

static void release(UriMemoryManager *backend, void *block)
{
    (void)backend;
    (void)block;
}

static UriMemoryManager *memory_on(aw_heap *heap, uri_memory *memory)
{
    *memory =
        (uri_memory){heap, .backend = {.malloc = allocate, .free = release, .userData = memory}};
    uriCompleteMemoryManager(&memory->whole, &memory->backend);
    return &memory->whole;
}

static bool parse(UriUriA *uri, aw_str text, UriMemoryManager *memory)
{
    return uriParseSingleUriExMmA(uri, text.data, aw_str_end(text), NULL, memory) == URI_SUCCESS;
}

static bool is_plain(char byte, const char *marks)
{
    return aw_is_alphanumeric(byte) || (byte && strchr(marks, byte));
}

static bool is_escape(aw_str text, size_t at)
{
    return text.data[at] == '%' && at + 2 < text.len && aw_hex_value(text.data[at + 1]) >= 0 &&
           aw_hex_value(text.data[at + 2]) >= 0;
}

/* Checks and cuts off the end of a long URI, such as a data: one. That far in, it is in a path, a
 * query or a fragment, where only the characters matter. */
static bool check_long_tail(aw_str *text)
{
    size_t cut = LONGEST_PARSED;

    if (text->len <= cut)
        return true;
    if (text->data[cut - 1] == '%' || text->data[cut - 2] == '%')
        cut -= text->data[cut - 2] == '%' ? 2 : 1;
    bool in_fragment = memchr(text->data, '#', cut) != NULL;
    for (size_t i = cut; i < text->len; i++) {
        if (text->data[i] == '#' && !in_fragment)
            in_fragment = true;
        else if (!is_plain(text->data[i], "-._~!$&'()*+,;=:@/?") && !is_escape(*text, i))
            return false;
    }
    text->len = cut;
    return true;
}

bool aw_uri_is_valid(aw_heap *heap, aw_str text, bool absolute)
{
    uri_memory storage;
    UriMemoryManager *memory = memory_on(heap, &storage);
    UriUriA uri;

    bool valid =
        check_long_tail(&text) && parse(&uri, text, memory) && (!absolute || uri.scheme.first);
    aw_arena_free(heap, &storage.arena);
    return valid;
}

aw_str aw_uri_take_fragment(aw_str *uri)
{
    const char *end = aw_str_end(*uri);
    const char *mark = memchr(uri->data, '#', uri->len);

    if (!mark)
        return AW_STR("");
    *uri = aw_str_between(uri->data, mark);
    return aw_str_between(mark + 1, end);
}

static bool write_uri(aw_heap *heap, const UriUriA *uri, aw_buf *out)
{
    int len;

    out->len = 0;
    if (uriToStringCharsRequiredA(uri, &len) || !aw_buf_reserve(heap, out, (size_t)len + 1) ||
        uriToStringA(out->data, uri, len + 1, NULL))
        return false;
    out->len = (size_t)len;
    return true;
}

bool aw_uri_resolve(aw_heap *heap, aw_str base, aw_str reference, aw_buf *out)
{
    uri_memory storage;
    UriMemoryManager *memory = memory_on(heap, &storage);
    UriUriA parsed_base = {0};
    UriUriA parsed_reference = {0};
    UriUriA joined = {0};
    aw_buf escaped = {0};

    aw_uri_append_escaped(heap, &escaped, reference, "-._~!$&'()*+,;=:@/?[]%");
    bool resolved =
        base.len + escaped.len <= 2 * LONGEST_PARSED && parse(&parsed_base, base, memory) &&
        parse(&parsed_reference, aw_buf_view(&escaped), memory) &&
        !uriAddBaseUriExMmA(&joined, &parsed_reference, &parsed_base, URI_RESOLVE_STRICTLY,
                            memory) &&
        !uriNormalizeSyntaxExMmA(&joined, (unsigned)-1, memory) && write_uri(heap, &joined, out);
    aw_arena_free(heap, &storage.arena);
    aw_buf_free(heap, &escaped);
    return resolved && !heap->failure;
}

void aw_uri_append_escaped(aw_heap *heap, aw_buf *out, aw_str text, const char *kept)
{
    for (size_t i = 0; i < text.len; i++) {
        if (is_plain(text.data[i], kept))
            aw_buf_push(heap, out, text.data[i]);
        else
            aw_buf_printf(heap, out, "%%%02X", (unsigned char)text.data[i]);
    }
}

void aw_uri_append_unescaped(aw_heap *heap, aw_buf *out, aw_str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.data[i];
        if (is_escape(text, i)) {
            byte = (char)(aw_hex_value(text.data[i + 1]) * 16 + aw_hex_value(text.data[i + 2]));
            i += 2;
        }
        aw_buf_push(heap, out, byte);
    }
}
