// simdjson's DOM parser on each line of the files that are named, and nothing more. One buffer and
// one parser serve them all.
#include <simdjson.h>

#include <cstdio>
#include <cstring>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

// Small enough to stay in the processor's cache.
static const size_t READ_SIZE = size_t{128} * 1024;

static simdjson::dom::parser parser;
static std::vector<char> text;
static size_t total_bytes;

static bool parse_lines(int fd)
{
    for (size_t held = 0;;) {
        if (text.size() < held + READ_SIZE + simdjson::SIMDJSON_PADDING)
            text.resize(2 * (held + READ_SIZE));
        ssize_t got = read(fd, text.data() + held, READ_SIZE);
        if (got <= 0)
            return !got && !held;
        total_bytes += got;
        const char *line = text.data(), *end = line + held + got;
        while (const char *stop = static_cast<const char *>(memchr(line, '\n', end - line))) {
            if (parser.parse(line, stop - line, false).error())
                return false;
            line = stop + 1;
        }
        held = end - line;
        memmove(text.data(), line, held);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        int fd = open(argv[i], O_RDONLY);
        if (fd < 0 || !parse_lines(fd)) {
            fprintf(stderr, "error: cannot parse %s\n", argv[i]);
            return 1;
        }
        close(fd);
    }
    printf("{\"bytes\":%zu}\n", total_bytes);
}
