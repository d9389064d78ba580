/* The tool schemas that a Responses stream carries. */
#ifndef AW_DIALECT_OPENAI_RESPONSES_TOOLS_H
#define AW_DIALECT_OPENAI_RESPONSES_TOOLS_H

#include "dialect/fields.h"

/* `tools` is an array, or is ignored. */
void aw_responses_declare_tools(aw_decoder *decoder, aw_token *tools);

#endif
