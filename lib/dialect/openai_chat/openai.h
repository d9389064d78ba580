/* What Chat Completions and Responses share. */
#ifndef AW_DIALECT_OPENAI_CHAT_OPENAI_H
#define AW_DIALECT_OPENAI_CHAT_OPENAI_H

#include "dialect/api.h"

extern const aw_provider aw_openai_provider;

#endif
