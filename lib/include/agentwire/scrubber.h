/* Stars out secrets in a stream of any dialect and framing, which still reads afterwards.
 *
 * A secret may be escaped, URL-encoded, or split over pieces and over deltas. A piece that may hold
 * the start of one is held back until later pieces decide. One thread at a time may use a scrubber.
 */
#ifndef AGENTWIRE_SCRUBBER_H
#define AGENTWIRE_SCRUBBER_H

#include <agentwire/recording.h>

AW_BEGIN_DECLS

typedef struct aw_scrubber aw_scrubber;

/* `secrets` must outlast it, unchanged. */
AW_API aw_scrubber *aw_scrubber_new(const aw_allocator *allocator, const aw_secrets *secrets);

AW_API void aw_scrubber_free(aw_scrubber *scrubber);

/* Copies the next piece in. */
AW_API void aw_scrubber_add(aw_scrubber *scrubber, aw_timed_bytes piece);

/* Says that no more will come. */
AW_API void aw_scrubber_finish(aw_scrubber *scrubber);

/* Takes the next piece, which is never empty and lasts until the next call. The pieces and times
 * are those that were added, except that a binary framing comes a frame at a time.
 *
 * Returns AW_OK; AW_MORE (add or finish first); AW_END; or a failure that every later call repeats:
 * AW_ERR_NOMEM, or AW_ERR_LIMIT if a pattern takes too many steps. */
AW_API aw_status aw_scrubber_next(aw_scrubber *scrubber, aw_timed_bytes *piece);

/* How often a secret has been hidden. */
AW_API uint64_t aw_scrubber_hidden_count(const aw_scrubber *scrubber);

AW_END_DECLS

#endif
