#include "help.h"

#include <string.h>

enum { LONGEST_NAME = 32 };

const option_spec help_option = {"help", 'h', NULL, "Print this help"};

void print_overview(FILE *to)
{
    fputs("Turns the event streams of AI agents into complete, validated tool calls.\n\n"
          "Usage: agentwire COMMAND [OPTIONS] [INPUT]\n\nCommands:\n",
          to);
    for (const command *const *listed = commands; *listed; listed++)
        fprintf(to, "  %-10s%s\n", (*listed)->name, (*listed)->summary);
    fputs("\nSee 'agentwire COMMAND --help' for more, and 'agentwire --version'.\n", to);
}

static void print_option(const option_spec *spec)
{
    char forms[64];

    snprintf(forms, sizeof forms, "%c%c%c --%s %s", spec->letter ? '-' : ' ',
             spec->letter ? spec->letter : ' ', spec->letter ? ',' : ' ', spec->name,
             spec->value ? spec->value : "");
    printf("  %-28s %s\n", forms, spec->help);
}

void print_command_help(const command *chosen)
{
    printf("%s.\n\nUsage: agentwire %s [OPTIONS] %s\n\nOptions:\n", chosen->summary, chosen->name,
           chosen->operands);
    for (size_t list = 0; list < MAX_OPTION_LISTS && chosen->options[list]; list++)
        for (const option_spec *spec = chosen->options[list]; spec->name; spec++)
            print_option(spec);
    print_option(&help_option);
    printf("\nExample:\n  %s\n", chosen->example);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(aw_str word, const char *name)
{
    size_t len = smaller(strlen(name), LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];

    for (size_t j = 0; j <= len; j++)
        row[j] = j;
    for (size_t i = 0; i < word.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= len; j++) {
            size_t replaced = diagonal + (word.data[i] != name[j - 1]);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[len];
}

const char *nearest_name(aw_str word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = smaller(word.len, 3);

    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}
