/* What a framing must supply. table.def lists the framings. */
#ifndef AW_FRAME_FRAMING_H
#define AW_FRAME_FRAMING_H

#include "base/map.h"
#include "frame/framer.h"

#include <agentwire/framing.h>

typedef enum aw_sniffed { AW_SNIFFED_NO, AW_SNIFFED_YES, AW_SNIFFED_TOO_LITTLE } aw_sniffed;

/* How much of a record a framing with a schema of its own could hold. */
typedef enum aw_fit { AW_FITS_WHOLE, AW_FITS_IN_PART, AW_FITS_NOWHERE } aw_fit;

/* What such a framing keeps between the records of one stream. A zeroed one is at the start. */
typedef struct aw_fitter {
    aw_map held; /* By message or call: half of a surrogate pair, until the other comes. */
    aw_buf last_owner;
    aw_buf text;
    aw_tokenizer tokenizer;
} aw_fitter;

void aw_fitter_free(aw_heap *heap, aw_fitter *fitter);

typedef struct aw_framing_methods {
    aw_framing_info info;

    /* Whether a stream that starts so is in this binary framing. NULL for a text framing: those may
     * be mixed, so the framer tells each frame by its own first bytes. */
    aw_sniffed (*sniff)(aw_str start);

    /* Takes the frame that the window starts with. In a binary framing, that is reading its header
     * and calling aw_framer_take_binary(). */
    aw_framed (*split)(aw_framer *framer, aw_frame *frame);

    /* Appends a record in its frame, and returns where in `out` its text went, in whatever form.
     * Only in a text framing may that be changed afterwards. Text that is no JSON stays unreadable.
     */
    aw_span (*wrap)(aw_heap *heap, aw_buf *out, const aw_record *record);

    /* NULL if the frames keep any JSON as it is spelt. Otherwise a writer uses it in place of
     * wrap(). It appends nothing for a record that fits nowhere. */
    aw_fit (*fit)(aw_heap *heap, aw_buf *out, const aw_record *record, aw_fitter *fitter);

    /* For faulty variants; NULL if a frame has no such thing. One makes a frame claim to be `len`
     * bytes in all, in a header that is right otherwise. In the other, `choice` picks the flaw. */
    void (*state_length)(char *frame, uint64_t len);
    void (*spoil_checksum)(char *frame, size_t len, uint64_t choice);
} aw_framing_methods;

enum {
#define FRAMING(name) aw_##name##_index,
#include "frame/table.def"
    AW_FRAMING_COUNT
};

/* The aw_framing of a row of the table. */
#define AW_FRAMING(name) ((aw_framing)aw_##name##_index)

extern const aw_framing_methods *const aw_framings[AW_FRAMING_COUNT];

static inline bool aw_framing_is_binary(aw_framing framing)
{
    return aw_framings[framing]->sniff != NULL;
}

/* Whether a stream that starts with this byte may start with a big-endian length, and no text does.
 */
static inline bool aw_may_start_length(char byte)
{
    return (uint8_t)byte < '\t' || ((uint8_t)byte >= 0x7F && byte != '\xEF');
}

static inline uint32_t aw_load_length(const char *at)
{
    const uint8_t *bytes = (const uint8_t *)at;

    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline void aw_store_length(char *at, uint64_t length)
{
    for (int i = 0; i < 4; i++)
        at[i] = (char)(length >> (24 - 8 * i));
}

#endif
