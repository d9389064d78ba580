#include "http/scripted_server.h"

#include <arpa/inet.h>
#include <check.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_STALL_MS = 120 * 1000 };

static void read_request(int client, char *request, size_t size)
{
    size_t len = 0;

    for (ssize_t count; (count = read(client, request + len, size - 1 - len)) > 0;) {
        len += (size_t)count;
        const char *gap = strstr(request, "\r\n\r\n");
        const char *length = strstr(request, "Content-Length: ");
        if (gap && (!length || strlen(gap + 4) >= strtoul(strchr(length, ' '), NULL, 10)))
            return;
    }
}

static void *serve(void *context)
{
    scripted_server *server = context;

    for (int client;
         server->count < MOST_REPLIES && (client = accept(server->listener, NULL, NULL)) >= 0;) {
        const scripted_reply *reply = &server->script[server->count];
        read_request(client, server->requests[server->count++], sizeof server->requests[0]);
        if (reply->text)
            send(client, reply->text, strlen(reply->text), MSG_NOSIGNAL);
        if (reply->then == THEN_STALL)
            poll(&(struct pollfd){client, POLLRDHUP, 0}, 1, LONGEST_STALL_MS);
        if (reply->then == THEN_RESET)
            setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                       sizeof(struct linger));
        close(client);
    }
    return NULL;
}

void start_server(scripted_server *server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t len = sizeof address;

    setenv("no_proxy", "*", 1);
    server->listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(server->listener, (struct sockaddr *)&address, len), 0);
    ck_assert_int_eq(listen(server->listener, MOST_REPLIES), 0);
    ck_assert_int_eq(getsockname(server->listener, (struct sockaddr *)&address, &len), 0);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    ck_assert_int_eq(pthread_create(&server->thread, NULL, serve, server), 0);
}

void stop_server(scripted_server *server)
{
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    close(server->listener);
}
