/* Amazon's event stream: a prelude of two lengths and their CRC, headers, a payload, and a CRC of
 * all that. What record a message stands for is left to the framings that are built on it. */
#ifndef AW_FRAME_EVENTSTREAM_H
#define AW_FRAME_EVENTSTREAM_H

#include "frame/framing.h"

#define AW_EVENTSTREAM_TYPE "application/vnd.amazon.eventstream"

typedef enum aw_envelope_kind {
    AW_ENVELOPE_EVENT,
    AW_ENVELOPE_EXCEPTION,
    AW_ENVELOPE_ERROR, /* Its payload is plain text, which travels in a header. */
} aw_envelope_kind;

typedef struct aw_envelope {
    aw_envelope_kind kind;
    aw_str name; /* Of the event or the exception, or the error's code. */
    aw_str payload;
} aw_envelope;

aw_sniffed aw_eventstream_sniff(aw_str start);

/* Calls `unwrap` for a frame whose prelude holds. */
aw_framed aw_eventstream_split(aw_framer *framer, aw_frame *frame, aw_unwrap *unwrap);

/* For `unwrap`, and returns as that does. */
const char *aw_eventstream_open(aw_str bytes, aw_envelope *envelope);

/* Returns where the payload went. */
aw_span aw_eventstream_wrap(aw_heap *heap, aw_buf *out, const aw_envelope *envelope);

/* Methods of a framing. */
void aw_eventstream_state_length(char *frame, uint64_t len);
void aw_eventstream_spoil_checksum(char *frame, size_t len, uint64_t choice);

#endif
