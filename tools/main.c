#include "command.h"
#include "help.h"
#include "output.h"

#include <stdlib.h>
#include <string.h>

extern const command calls_command;
extern const command result_command;

const command *const commands[] = {
    &calls_command,
    &result_command,
    NULL,
};

static const command *find_command(const char *name)
{
    const char *names[sizeof commands / sizeof commands[0]] = {0};

    for (size_t i = 0; commands[i]; i++) {
        if (!strcmp(commands[i]->name, name))
            return commands[i];
        names[i] = commands[i]->name;
    }
    const char *nearest = nearest_name(aw_str_from(name), names);
    if (nearest)
        die("there is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    die("there is no command \"%s\"; see 'agentwire --help'", name);
}

static int run(int argc, char **argv)
{
    arguments args;

    if (!strcmp(argv[0], "--version")) {
        printf("agentwire %s\n", aw_version());
        return EXIT_FINE;
    }
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
        if (argc > 1)
            print_command_help(find_command(argv[1]));
        else
            print_overview(stdout);
        return EXIT_FINE;
    }
    parse_arguments(find_command(argv[0]), argc, argv, &args);
    int status = args.command->run(&args);
    free(args.options);
    return status;
}

int main(int argc, char **argv)
{
    start_output();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    return finish_output(run(argc - 1, argv + 1));
}
