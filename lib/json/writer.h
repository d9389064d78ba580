/* The JSON writer, for parts of the library that keep one on their own heap. */
#ifndef AW_JSON_WRITER_H
#define AW_JSON_WRITER_H

#include "json/spell.h"

#include <agentwire/json_writer.h>

/* NULL on failure. Free it with aw_json_free(), before the heap goes. */
aw_json *aw_json_new_on(aw_heap *heap);

#endif
