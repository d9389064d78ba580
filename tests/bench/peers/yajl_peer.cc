// The baseline: yajl's callbacks, checking UTF-8. yajl has no schema validator, so TOOLS brings in
// RapidJSON's.
#include <yajl/yajl_parse.h>

#include "collector.h"
#include "schema_rapidjson.h"

static Tools tools;

struct Reader {
    collector c;
    yajl_handle parser;
    slice record;
};

static Reader *reader_of(void *context)
{
    return static_cast<Reader *>(context);
}

static const unsigned char *bytes_of(slice s)
{
    return reinterpret_cast<const unsigned char *>(s.p);
}

static slice to_slice(const unsigned char *p, size_t n)
{
    return slice_of(reinterpret_cast<const char *>(p), n);
}

// Just past the token that yajl is reporting.
static const char *position(const Reader *reader)
{
    return reader->record.p + yajl_get_bytes_consumed(reader->parser);
}

static bool check_arguments(job *j, slice name, slice text)
{
    if (j->tools.p)
        return tools.valid(name, text);
    yajl_handle parser = yajl_alloc(nullptr, nullptr, nullptr);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    const bool whole = yajl_parse(parser, bytes_of(text), text.n) == yajl_status_ok &&
                       yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return whole;
}

// Taking numbers as text spares yajl from converting those that nobody needs.
static int on_number(void *context, const char *text, size_t)
{
    collector *c = &reader_of(context)->c;
    if (c->next == INDEX)
        c->e.index = strtol(text, nullptr, 10);
    return 1;
}

static int on_string(void *context, const unsigned char *p, size_t n)
{
    collect_string(&reader_of(context)->c, to_slice(p, n));
    return 1;
}

static int on_key(void *context, const unsigned char *p, size_t n)
{
    collect_key(&reader_of(context)->c, to_slice(p, n));
    return 1;
}

static int on_open(void *context)
{
    Reader *reader = reader_of(context);
    collect_open(&reader->c, position(reader) - 1);
    return 1;
}

static int on_close(void *context)
{
    Reader *reader = reader_of(context);
    collect_close(&reader->c, position(reader));
    return 1;
}

static void pass(job *j)
{
    static const yajl_callbacks callbacks = {nullptr,   nullptr,   nullptr, nullptr,
                                             on_number, on_string, on_open, on_key,
                                             on_close,  on_open,   on_close};
    static Reader reader;
    reader.c.format = j->format;
    reader.parser = yajl_alloc(&callbacks, nullptr, &reader);
    yajl_config(reader.parser, yajl_allow_multiple_values, 1);
    for (const char *at = j->input.p; next_record(j, &at, &reader.record);) {
        collect_start(&reader.c);
        if (yajl_parse(reader.parser, bytes_of(reader.record), reader.record.n) != yajl_status_ok ||
            reader.c.depth)
            die("bad record");
        reader.c.e.input_checked = !j->tools.p;
        apply(j, &reader.c.e);
    }
    yajl_free(reader.parser);
}

int main(int argc, char **argv)
{
    static job j;
    configure(&j, argc, argv);
    require_known_format(&j);
    if (j.tools.p)
        tools.load(view(&j.tools));
    return measure(&j, pass);
}
