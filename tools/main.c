#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "input/network.h"
#include "input/progress.h"
#include "usage/help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND(name) extern const command name##_command;
#include "commands/table.def"

const command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands/table.def"
    NULL,
};

static int generate(const char *kind)
{
    if (!strcmp(kind, "man"))
        print_man_page();
    else if (!strcmp(kind, "markdown"))
        print_markdown_reference();
    else if (!strcmp(kind, "bash"))
        print_bash_completion();
    else if (!strcmp(kind, "zsh"))
        print_zsh_completion();
    else
        die("--generate takes man, markdown, bash or zsh");
    return EXIT_FINE;
}

static const command *find_command(const char *name)
{
    static const char *const own_options[] = {"--help", "--version", "--generate", NULL};
    const char *names[sizeof commands / sizeof commands[0]] = {0};

    for (size_t i = 0; commands[i]; i++) {
        if (!strcmp(commands[i]->name, name))
            return commands[i];
        names[i] = commands[i]->name;
    }
    const char *nearest = aw_nearest_name(aw_str_from(name), *name == '-' ? own_options : names);
    if (nearest)
        die("there is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    if (is_url(name) || access(name, F_OK) == 0)
        die("give a command first, as in: agentwire show %s", input_name(name));
    if (*name == '-')
        die("a command comes before its options; see 'agentwire --help'");
    die("there is no command \"%s\"; see 'agentwire --help'", name);
}

/* `argv` starts at the command's name, which follows the program's. */
static int run_command(const command *chosen, int argc, char **argv)
{
    size_t size = ((size_t)argc + 2) * sizeof *argv;
    char **invocation = memcpy(need(malloc(size)), argv - 1, size); /* getopt reorders argv. */
    arguments args;

    parse_arguments(chosen, argc, argv, &args);
    args.invocation = invocation;
    for (size_t i = 0; i < args.operand_count; i++)
        if (is_url(args.operands[i]))
            enter_network(&args);
    start_progress(args.operands);
    int status = chosen->run(&args);
    free(args.options);
    free(invocation);
    return status;
}

static int run(int argc, char **argv)
{
    if (!strcmp(argv[0], "--version")) {
        printf("agentwire %s\n", aw_version());
        return EXIT_FINE;
    }
    if (!strcmp(argv[0], "--generate"))
        return generate(argc == 2 ? argv[1] : "");
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
        if (argc > 1)
            print_command_help(find_command(argv[1]));
        else
            print_overview(stdout);
        return EXIT_FINE;
    }
    return run_command(find_command(argv[0]), argc, argv);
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
