/* What the official clients do by themselves. */
#ifndef AW_DIALECT_CLIENTS_H
#define AW_DIALECT_CLIENTS_H

#include <agentwire/value.h>

/* The places in a request's body where its client puts ids that are new in every run, as JSON
 * Pointers in which a step * stands for any. NULL follows the last. */
const char *const *aw_invented_ids(const aw_value *body);

#endif
