/* What the targets of the binary framings share. */
#ifndef FUZZ_SUPPORT_BINARY_H
#define FUZZ_SUPPORT_BINARY_H

#include "frame/framing.h"

/* Appends a frame around `bytes`, with right lengths and checksums. */
typedef void raw_framer(aw_buf *stream, aw_str bytes);

/* Makes a frame of each section of `input`, so that no length or checksum stops the fuzzer. One
 * that starts with a brace is a record for the framing to wrap, and any other goes to `frame_raw`.
 */
aw_buf *frame_sections(aw_str input, aw_framing framing, raw_framer *frame_raw);

/* The events are the same however the bytes are cut, and keep their promises. A legal variant has
 * the same calls, and so has a copy that lost nothing. */
void check_binary_stream(aw_str stream, uint64_t *dice);

/* Changes, drops or adds one byte, and returns where. */
size_t damage_byte(aw_buf *stream, uint64_t *dice);

bool reads_as_broken(aw_str stream);

#endif
