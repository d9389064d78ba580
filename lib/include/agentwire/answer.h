/* A stream's structured answer: the latest call of one tool, or its last message as JSON. */
#ifndef AGENTWIRE_ANSWER_H
#define AGENTWIRE_ANSWER_H

#include <agentwire/reader.h>

AW_BEGIN_DECLS

typedef enum aw_answer {
    AW_ANSWER_VALID,
    AW_ANSWER_INVALID,   /* The latest call is not valid: see aw_call_violations(). */
    AW_ANSWER_MISSING,   /* The run ended, and the tool was never called. */
    AW_ANSWER_FAILED,    /* The run reported an error. */
    AW_ANSWER_TRUNCATED, /* The stream stopped short. */
    AW_ANSWER_DOUBTFUL,  /* Something that could not be read may have been a later call. */
} aw_answer;

/* Says, before any bytes are fed, where the answer will be: in calls of `tool` or, if that is NULL,
 * in the main agent's last message. `schema` must outlast the reader; if it is NULL, the tool's
 * comes from the options or the stream, and an answer with none is not valid.
 *
 * Returns AW_OK, AW_ERR_USAGE or AW_ERR_NOMEM. */
AW_API aw_status aw_reader_expect(aw_reader *reader, const char *tool, const aw_schema *schema);

/* Judges the answer, after the stream's end. Stores the latest call, valid or not, or NULL if there
 * was none. It lasts until the reader is read from again, or freed. */
AW_API aw_answer aw_reader_answer(const aw_reader *reader, const aw_call **call);

/* The latest valid call, however the stream went on; NULL if there was none. */
AW_API const aw_call *aw_reader_last_valid(const aw_reader *reader);

/* A few words on `answer`, in static storage. */
AW_API const char *aw_answer_text(aw_answer answer);

/* The message that tells a model what was wrong with its answer and asks again; NULL if the answer
 * is valid, or if memory ran out. It lasts until the next call of this, or the reader is freed. */
AW_API const char *aw_reader_feedback(aw_reader *reader);

AW_END_DECLS

#endif
