#include "dialect/encoder.h"

#include "base/hash.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdio.h>

size_t aw_encoder_frame(aw_encoder *encoder, const aw_record *record)
{
    size_t start = encoder->output.len;
    const aw_framing_methods *framing = aw_framings[encoder->framing];

    if (AW_UNLIKELY(framing->fit)) {
        aw_fit fit = framing->fit(encoder->heap, &encoder->output, record, &encoder->fitter);
        encoder->losses[AW_LOSS_FIELD] += fit == AW_FITS_IN_PART;
        encoder->losses[AW_LOSS_OTHER] += fit == AW_FITS_NOWHERE;
        return start;
    }
    aw_span text = framing->wrap(encoder->heap, &encoder->output, record);
    if (encoder->heap->failure)
        encoder->output.len = start;
    return text.start;
}

void aw_encoder_done(aw_encoder *encoder)
{
    if (aw_framing_at(encoder->framing)->has_events)
        aw_encoder_frame(encoder, &(aw_record){.text = AW_STR("[DONE]")});
}

aw_json *aw_encoder_begin(aw_encoder *encoder, const char *type)
{
    encoder->type = type;
    aw_json_begin_object(encoder->json, NULL);
    if (type)
        aw_json_cstring(encoder->json, "type", type);
    return encoder->json;
}

void aw_encoder_end(aw_encoder *encoder)
{
    aw_record record = {.event = aw_str_from(encoder->names_events ? encoder->type : NULL)};

    aw_json_end_object(encoder->json);
    aw_json_separator(encoder->json, "");
    if (aw_json_output(encoder->json, &record.text) == AW_OK)
        encoder->hole += aw_encoder_frame(encoder, &record);
    aw_json_clear(encoder->json);
}

void aw_encoder_text(aw_encoder *encoder, const char *key, aw_str text)
{
    aw_str so_far;

    aw_json_string(encoder->json, key, text.data ? text : AW_STR(""));
    if (text.data)
        return;
    aw_json_output(encoder->json, &so_far);
    encoder->hole = so_far.len - AW_STR("\"\"").len;
}

uint64_t aw_steady_hash(aw_str text)
{
    return aw_hash(0x9E3779B97F4A7C15, text);
}

aw_str aw_encoder_make_id(aw_encoder *encoder, const char *prefix, char room[AW_MADE_ID_SIZE])
{
    uint64_t hash = aw_steady_hash(aw_buf_view(&encoder->response_id));

    snprintf(room, AW_MADE_ID_SIZE, "%s_%012" PRIx64 "_%" PRIu64, prefix, hash >> 16,
             encoder->made_ids++);
    return aw_str_from(room);
}

bool aw_encoder_take_usage(aw_encoder *encoder, aw_usage *usage)
{
    *usage = encoder->usage;
    encoder->usage = (aw_usage){0};
    return usage->input_tokens || usage->output_tokens || usage->reasoning_tokens ||
           usage->cache_read_tokens || usage->cache_write_tokens;
}

void aw_json_count(aw_json *json, const char *key, uint64_t count)
{
    const uint64_t most = (1ULL << 53) - 1;

    aw_json_int(json, key, (int64_t)(count < most ? count : most));
}
