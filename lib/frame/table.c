#include "frame/framing.h"

#define FRAMING(name) extern const aw_framing_methods aw_##name##_framing;
#include "frame/table.def"

const aw_framing_methods *const aw_framings[AW_FRAMING_COUNT] = {
#define FRAMING(name) &aw_##name##_framing,
#include "frame/table.def"
};

const aw_framing_info *aw_framing_at(size_t index)
{
    return index < AW_FRAMING_COUNT ? &aw_framings[index]->info : NULL;
}

void aw_fitter_free(aw_heap *heap, aw_fitter *fitter)
{
    aw_map_free(heap, &fitter->held);
    aw_buf_free(heap, &fitter->last_owner);
    aw_buf_free(heap, &fitter->text);
    if (fitter->tokenizer.heap)
        aw_tokenizer_free(&fitter->tokenizer);
}
