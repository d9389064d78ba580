/* What `task` shares with `task --mcp`. */
#ifndef TOOLS_NETWORK_TASK_H
#define TOOLS_NETWORK_TASK_H

#include "usage/command.h"

#include <agentwire/task.h>

/* What the command line says of every task. Threads may share it. */
typedef struct {
    const arguments *args;
    const aw_request *server;
    const char *model;
    const char *root; /* Of the files that a call of the tool may name. */
} task_settings;

/* task_tool.c */

/* False if there is no kind of that name. */
bool find_task_kind(const char *name, aw_task_kind *kind);

aw_task *new_task(const task_settings *settings, aw_task_kind kind, const char *instruction);

/* Writes the members of an answer, or of a failure. */
void add_task_result(aw_json *json, aw_task_kind kind, const aw_task_result *result);

/* The tool `local_task`, and a call of it. */
#define TASK_TOOL "local_task"

void write_task_tool(aw_json *json);

typedef struct {
    aw_task_kind kind;
    aw_task *task; /* NULL if the arguments are wrong. */
    aw_schema *schema;
    aw_error fault; /* What is wrong with them. */
} task_call;

/* `given` is the JSON text of the arguments. Free the call whatever comes of it. */
void prepare_task_call(task_call *call, const task_settings *settings, aw_str given);
void free_task_call(task_call *call);

/* task_server.c */

/* Answers MCP's messages on stdin until that ends. Returns the exit status. */
int serve_tasks(const task_settings *settings);

#endif
