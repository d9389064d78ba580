/* agentwire: the event streams of AI agents, as complete and validated tool calls. */
#ifndef AGENTWIRE_H
#define AGENTWIRE_H

#include <agentwire/answer.h>
#include <agentwire/api.h>
#include <agentwire/base.h>
#include <agentwire/budget.h>
#include <agentwire/call.h>
#include <agentwire/chat.h>
#include <agentwire/conversation.h>
#include <agentwire/dialect.h>
#include <agentwire/event.h>
#include <agentwire/event_json.h>
#include <agentwire/framing.h>
#include <agentwire/json_writer.h>
#include <agentwire/lint.h>
#include <agentwire/mutate.h>
#include <agentwire/options.h>
#include <agentwire/reader.h>
#include <agentwire/recording.h>
#include <agentwire/replay.h>
#include <agentwire/schema.h>
#include <agentwire/scrubber.h>
#include <agentwire/secrets.h>
#include <agentwire/store.h>
#include <agentwire/tools.h>
#include <agentwire/turn.h>
#include <agentwire/value.h>
#include <agentwire/writer.h>

#endif
