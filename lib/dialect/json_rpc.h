/* JSON-RPC 2.0 as a log has it: the messages of both sides or of one, with no word of who sent
 * which. */
#ifndef AW_DIALECT_JSON_RPC_H
#define AW_DIALECT_JSON_RPC_H

#include "base/map.h"
#include "dialect/fields.h"

/* What is missing or null is NULL. */
typedef struct aw_rpc_message {
    aw_token *whole;
    aw_token *id;     /* A string or a number. */
    aw_token *method; /* A string. A response has none. */
    aw_token *params;
    aw_token *result; /* May be null. */
    aw_token *error;
} aw_rpc_message;

/* A request that has no response yet. */
typedef struct aw_rpc_request {
    unsigned kind;        /* One bit, which the dialect chooses. */
    aw_map_value subject; /* The dialect's. */
    struct aw_rpc_request *older;
} aw_rpc_request;

/* The first member of the state of a dialect that speaks JSON-RPC. */
typedef struct aw_rpc {
    aw_decoder decoder;
    aw_map requests; /* By id, the latest. */
    aw_buf key;
} aw_rpc;

/* Whether `test` holds for a message of the record, which may be a batch or a recorder's wrapper.
 */
bool aw_rpc_holds(aw_token *record, bool (*test)(const aw_rpc_message *message));

typedef aw_decoded (*aw_rpc_handler)(aw_rpc *rpc, const aw_rpc_message *message);

/* Gives `take` each message of the record, and reports what is none. */
aw_decoded aw_rpc_decode(aw_rpc *rpc, aw_token *record, aw_rpc_handler take);

/* Whether the method starts with one of `prefixes`. */
bool aw_rpc_method_starts(const aw_rpc_message *message, aw_key_list prefixes);

/* Of the handshake, in its request or its result; NULL for any other message. */
aw_token *aw_rpc_protocol_version(const aw_rpc_message *message);

/* Notes the message if it is a request. */
void aw_rpc_note_request(aw_rpc *rpc, const aw_rpc_message *message, unsigned kind,
                         aw_map_value subject);

/* The latest unanswered request with this id and one of the `kinds`; NULL if there is none. Each
 * side numbers its own requests, and one that is made to serve another is answered first. */
aw_rpc_request *aw_rpc_find_request(aw_rpc *rpc, aw_token *id, unsigned kinds);

/* The same, and it is now answered. Its kind is 0 if there is none. */
aw_rpc_request aw_rpc_take_request(aw_rpc *rpc, aw_token *id, unsigned kinds);

void aw_rpc_forget_requests(aw_rpc *rpc);

/* Passes the message on under its method, or as "result" or "error". */
void aw_rpc_pass_on(aw_rpc *rpc, const aw_rpc_message *message);

/* Reports a string that is one of `names` in another case or spelling, as a record that was lost.
 * Returns whether it is. */
bool aw_rpc_is_misspelt(aw_rpc *rpc, aw_token *name, aw_key_list names);

void aw_rpc_release(aw_rpc *rpc);

#endif
