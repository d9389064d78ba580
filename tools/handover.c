/* Stands in for network/ in the program that starts fast. */
#include "base/message.h"
#include "input/network.h"
#include "input/stand_in.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void enter_network(const arguments *args)
{
#ifdef NETWORK_PROGRAM
    char *self = realpath("/proc/self/exe", NULL);
    char path[4096];

    if (!self)
        die("cannot find " NETWORK_PROGRAM ": /proc/self/exe: %s", strerror(errno));
    snprintf(path, sizeof path, "%.*s/" NETWORK_PROGRAM, (int)(strrchr(self, '/') - self), self);
    free(self);
    execv(path, args->invocation);
    die("cannot run %s, which does the networking: %s", path, strerror(errno));
#else
    (void)args;
#endif
}

__attribute__((noreturn)) static void lack_network(void)
{
    die("this needs the network, and agentwire was built with AGENTWIRE_HTTP=OFF");
}

static int hand_over(const arguments *args)
{
    enter_network(args);
    lack_network();
}

/* A command with a URL among its operands has entered the network already. */
bool download_url(download *job, const char *url)
{
    (void)job, (void)url;
    lack_network();
}

int serve_replays(const arguments *args) __attribute__((alias("hand_over")));
int run_task(const arguments *args) __attribute__((alias("hand_over")));
int run_ask(const arguments *args) __attribute__((alias("hand_over")));
int run_proxy(const arguments *args) __attribute__((alias("hand_over")));

const stand_in_methods *find_stand_in(const arguments *args)
{
    enter_network(args);
    lack_network();
}
