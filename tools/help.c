#include "help.h"

#include <string.h>

enum { LONGEST_NAME = 32, HELP_COLUMN = 31 };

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

option_forms forms_of(const option_spec *spec)
{
    const char letter[] = {'-', spec->letter, ',', ' ', '\0'};
    option_forms forms;

    snprintf(forms.text, sizeof forms.text, "%s--%s%s%s", spec->letter ? letter : "", spec->name,
             spec->value ? " " : "", spec->value ? spec->value : "");
    return forms;
}

static void print_option(const option_spec *spec)
{
    int width = printf("  %s%s", spec->letter ? "" : "    ", forms_of(spec).text);

    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
}

void print_command_help(const command *chosen)
{
    printf("%s.\n\nUsage: agentwire %s [OPTIONS] %s\n\nOptions:\n", chosen->summary, chosen->name,
           chosen->operands);
    for (size_t i = 0; option_at(chosen, i); i++)
        print_option(option_at(chosen, i));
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
