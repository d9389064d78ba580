/* The server's socket. */
#include "base/message.h"
#include "base/output.h"
#include "server.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct addrinfo *resolve(const char *address)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    int len = colon ? (int)(colon - address) : 0;
    int bracket = len >= 2 && address[0] == '[' && colon[-1] == ']';
    struct addrinfo *found;
    char host[NI_MAXHOST];

    if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX)
        die("--listen takes [HOST:]PORT, with a port from 0 to 65535; not \"%s\"", address);
    snprintf(host, sizeof host, "%.*s", len - 2 * bracket, address + bracket);
    int code = getaddrinfo(*host ? host : "127.0.0.1", port, &hints, &found);
    if (code)
        die("cannot listen on %s: %s", address, gai_strerror(code));
    return found;
}

int open_listener(const char *address)
{
    struct addrinfo *found = resolve(address);
    const int on = 1;
    int cause = 0;

    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        int fd = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
            bind(fd, each->ai_addr, each->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
            freeaddrinfo(found);
            return fd;
        }
        cause = errno;
        if (fd >= 0)
            close(fd);
    }
    freeaddrinfo(found);
    die("cannot listen on %s: %s", address, strerror(cause));
}

char *listener_url(int listener)
{
    struct sockaddr_storage address;
    socklen_t len = sizeof address;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    char *url;

    if (getsockname(listener, (struct sockaddr *)&address, &len) != 0 ||
        getnameinfo((struct sockaddr *)&address, len, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        die("cannot tell the server's own address");
    if (asprintf(&url, strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port) < 0)
        die("out of memory");
    return url;
}

void print_listener_url(int listener)
{
    char *url = listener_url(listener);

    puts(url);
    flush_output();
    free(url);
}
