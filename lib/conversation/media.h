/* Content that is a list of parts: text, images and so on. */
#ifndef AW_CONVERSATION_MEDIA_H
#define AW_CONVERSATION_MEDIA_H

#include "json/node.h"

/* The parts as AG-UI 1.0 has them: retired "binary" ones are translated, and kinds and keys that it
 * does not define are left out. NULL on failure. */
aw_node *aw_media_read(aw_nodes *nodes, aw_token *parts);

#endif
