// Real responses, one stream at a time, beside simdjson merely parsing each record.
//
//   simdjson_traffic_peer FILE...
//
// Prints one JSON object of MB/s: agentwire in three ways, and simdjson's DOM parser, which joins
// no deltas and checks no order. Each is the CPU time of the fastest of ROUNDS interleaved passes.
#include <agentwire.h>
#include <simdjson.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <fstream>
#include <sstream>
#include <vector>

enum { ROUNDS = 80 };
enum Way { WHOLE, BY_RECORD, NEW_READER, SIMDJSON, WAY_COUNT };

struct Stream {
    std::string bytes; // Padded for simdjson.
    size_t size;
    std::vector<size_t> record_ends;
};

static const char *skip_field_name(const char *line)
{
    return memcmp(line, "data:", 5) != 0 ? line : line + (line[5] == ' ' ? 6 : 5);
}

static Stream load(const char *path)
{
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    Stream s{text.str(), text.str().size(), {}};
    s.bytes.append(simdjson::SIMDJSON_PADDING, '\0');
    for (size_t at = 0; at < s.size;) {
        bool is_record = *skip_field_name(&s.bytes[at]) == '{';
        at = std::min(s.bytes.find('\n', at), s.size);
        at += strspn(&s.bytes[at], "\r\n");
        if (is_record || at == s.size)
            s.record_ends.push_back(at);
    }
    return s;
}

static size_t take_events(aw_reader *reader)
{
    size_t seen = 0;

    for (const aw_event *event; aw_reader_next(reader, &event) == AW_OK;)
        seen += 1 + event->text.len;
    return seen;
}

// Returns a count of the events and their text, in which all three ways must agree.
static size_t read_stream(const Stream &s, Way way)
{
    static aw_reader *reused = aw_reader_new(nullptr);
    aw_reader *reader = way == NEW_READER ? aw_reader_new(nullptr) : reused;
    size_t seen = 0;

    for (size_t at = 0, n = 0; at < s.size; n++) {
        size_t end = way == BY_RECORD ? s.record_ends[n] : s.size;
        aw_reader_lend(reader, &s.bytes[at], end - at);
        seen += take_events(reader);
        at = end;
    }
    aw_reader_finish(reader);
    seen += take_events(reader);
    way == NEW_READER ? aw_reader_free(reader) : aw_reader_reset(reader);
    return seen;
}

static size_t parse_records(const Stream &s)
{
    static simdjson::dom::parser parser;
    size_t seen = 0;

    for (const char *at = s.bytes.data(), *end = at + s.size; at < end;) {
        const char *eol = static_cast<const char *>(memchr(at, '\n', end - at));
        const char *record = skip_field_name(at);
        eol = eol ? eol : end;
        simdjson::dom::object object;
        if (*record == '{' && !parser.parse(record, eol - record, false).get(object))
            seen += object.size();
        at = eol + 1;
    }
    return seen;
}

static double cpu_seconds()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

int main(int argc, char **argv)
{
    std::vector<Stream> streams;
    double megabytes = 0, best[WAY_COUNT] = {1e9, 1e9, 1e9, 1e9};
    size_t seen[WAY_COUNT] = {};

    for (int i = 1; i < argc; i++) {
        streams.push_back(load(argv[i]));
        megabytes += static_cast<double>(streams.back().size) / 1e6;
    }
    for (int pass = 0; pass < WAY_COUNT * ROUNDS; pass++) {
        Way way = static_cast<Way>(pass % WAY_COUNT);
        double start = cpu_seconds();
        for (const Stream &s : streams)
            seen[way] += way == SIMDJSON ? parse_records(s) : read_stream(s, way);
        best[way] = std::min(best[way], cpu_seconds() - start);
    }
    if (!seen[SIMDJSON] || seen[WHOLE] != seen[NEW_READER] || seen[BY_RECORD] != seen[NEW_READER]) {
        fprintf(stderr, "error: there are no records, or the ways of reading them disagree\n");
        return 1;
    }
    printf("{\"whole\":%.0f,\"by_record\":%.0f,\"new_reader\":%.0f,\"simdjson\":%.0f}\n",
           megabytes / best[WHOLE], megabytes / best[BY_RECORD], megabytes / best[NEW_READER],
           megabytes / best[SIMDJSON]);
}
