/* Posts chat requests to a server on loopback as fast as it answers, and prints a report as JSON.
 *
 *     agentwire-http-load PORT CONNECTIONS SECONDS < REQUESTS
 *
 * Each line of REQUESTS is a word that the reply must hold, a space and a body. They go out in turn
 * over connections that are kept alive; with 0 seconds, each goes once. */
#include <arpa/inet.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 64, MOST_REQUESTS = 100000, LONGEST_REPLY = 256 * 1024 };

typedef struct {
    char *word;
    char *text;
} request;

typedef struct {
    const request *asked;
    size_t len;
    char reply[LONGEST_REPLY];
} connection;

static request requests[MOST_REQUESTS];
static connection connections[MOST_CONNECTIONS];

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "agentwire-http-load: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static size_t read_requests(void)
{
    size_t count = 0;
    size_t room = 0;

    for (; count < MOST_REQUESTS && getline(&requests[count].word, &room, stdin) > 0;
         count++, room = 0) {
        char *body = strchr(requests[count].word, ' ');
        require(body != NULL, "a line has no body");
        *body++ = '\0';
        require(asprintf(&requests[count].text,
                         "POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                         "Authorization: Bearer sk-bench-0123456789abcdefghij\r\n"
                         "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                         strlen(body), body) > 0,
                "out of memory");
    }
    return count;
}

static void ask(int fd, connection *way, const request *next)
{
    size_t len = strlen(next->text);

    way->asked = next;
    way->len = 0;
    require(write(fd, next->text, len) == (ssize_t)len, "a request could not be sent");
}

/* Returns whether the reply is complete. */
static bool take_reply(int fd, connection *way)
{
    ssize_t count = read(fd, way->reply + way->len, LONGEST_REPLY - 1 - way->len);

    require(count > 0, "a connection was closed");
    way->len += (size_t)count;
    way->reply[way->len] = '\0';
    const char *end = way->reply + way->len;
    const char *body = strstr(way->reply, "\r\n\r\n");
    if (!body)
        return false;
    const char *length = memmem(way->reply, (size_t)(body - way->reply), "Content-Length:", 15);
    if (length ? end - (body + 4) < strtol(length + 15, NULL, 10)
               : strcmp(end - 7, "\r\n0\r\n\r\n") != 0)
        return false;
    require(!strncmp(way->reply, "HTTP/1.1 200", 12) && strstr(body, way->asked->word) &&
                strstr(body, "[DONE]"),
            way->reply);
    return true;
}

int main(int argc, char **argv)
{
    require(argc == 4, "it takes PORT CONNECTIONS SECONDS");
    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtoul(argv[1], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    size_t width = strtoul(argv[2], NULL, 10);
    double seconds = strtod(argv[3], NULL);
    size_t count = read_requests();
    struct pollfd sockets[MOST_CONNECTIONS];
    size_t sent = 0, answered = 0;
    double start = now();

    require(count && width <= MOST_CONNECTIONS, "no request, or too many connections");
    for (size_t i = 0; i < width; i++) {
        sockets[i] = (struct pollfd){socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0};
        require(connect(sockets[i].fd, (struct sockaddr *)&address, sizeof address) == 0,
                "cannot connect");
        ask(sockets[i].fd, &connections[i], &requests[sent++ % count]);
    }
    while (answered < sent) {
        require(poll(sockets, width, 60000) > 0, "no reply came");
        for (size_t i = 0; i < width; i++) {
            if (!sockets[i].revents || !take_reply(sockets[i].fd, &connections[i]))
                continue;
            answered++;
            if (seconds > 0 ? now() < start + seconds : sent < count)
                ask(sockets[i].fd, &connections[i], &requests[sent++ % count]);
        }
    }
    printf("{\"per_second\":%.0f}\n", (double)answered / (now() - start));
    return EXIT_SUCCESS;
}
