#include "coding.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_OR_ZLIB_WINDOW = 32 + MAX_WBITS };

static bool inflate_body(aw_str body, buffer *to)
{
    z_stream stream = {.next_in = (const Bytef *)body.data, .avail_in = (uInt)body.len};
    int result = inflateInit2(&stream, GZIP_OR_ZLIB_WINDOW);
    char room[16 * 1024];

    while (result == Z_OK && to->len <= AW_LONGEST_REQUEST) {
        stream.next_out = (Bytef *)room;
        stream.avail_out = sizeof room;
        result = inflate(&stream, Z_NO_FLUSH);
        buffer_add(to, (aw_str){room, sizeof room - stream.avail_out});
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && !stream.avail_in && to->len <= AW_LONGEST_REQUEST;
}

void decode_body(aw_str body, buffer *to)
{
    const Bytef *bytes = (const Bytef *)body.data;
    char summary[80];

    if (inflate_body(body, to))
        return;
    snprintf(summary, sizeof summary, "%zu encoded bytes with the checksums %08lx %08lx", body.len,
             crc32_z(0, bytes, body.len), adler32_z(1, bytes, body.len));
    to->len = 0;
    buffer_add(to, aw_str_from(summary));
}
