/* A loopback server that gives one scripted reply to each connection, and keeps the requests. */
#ifndef TESTS_HTTP_SCRIPTED_SERVER_H
#define TESTS_HTTP_SCRIPTED_SERVER_H

#include <pthread.h>
#include <stddef.h>

enum { MOST_REPLIES = 16 };

typedef struct {
    const char *text; /* NULL ends the script; later connections are counted, and closed. */
    enum { THEN_CLOSE, THEN_RESET, THEN_STALL } then;
} scripted_reply;

typedef struct {
    scripted_reply script[MOST_REPLIES];
    char url[64];
    char requests[MOST_REPLIES][2048];
    size_t count;
    int listener;
    pthread_t thread;
} scripted_server;

void start_server(scripted_server *server);

/* Call it before looking at `requests` and `count`. */
void stop_server(scripted_server *server);

#endif
