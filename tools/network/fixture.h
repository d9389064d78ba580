/* A file that the replay server answers with. */
#ifndef TOOLS_NETWORK_FIXTURE_H
#define TOOLS_NETWORK_FIXTURE_H

#include <agentwire.h>

typedef struct {
    const char *name;
    int fd;
    char content_type[256];
    aw_replay_framing framing;
} fixture;

/* Reads the input through, to learn how to serve it. Exits if it cannot be played. */
fixture load_fixture(const char *path);

/* A new descriptor at the start of the file; -1 on failure. */
int reopen_fixture(const fixture *file);

#endif
