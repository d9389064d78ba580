/* The replay server's socket. */
#ifndef TOOLS_NETWORK_LISTENER_H
#define TOOLS_NETWORK_LISTENER_H

/* Listens on "[HOST:]PORT", where no host means loopback. Exits if it cannot. */
int open_listener(const char *address);

/* Prints the URL of `listener` on stdout, at once. */
void print_listener_url(int listener);

#endif
