/* Reads the command line against a subcommand's table of options. */
#include "base/buffer.h"
#include "base/message.h"
#include "base/output.h"
#include "help.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256 };

const option_spec *option_at(const command *chosen, size_t index)
{
    for (size_t list = 0; list < MAX_OPTION_LISTS && chosen->options[list]; list++)
        for (const option_spec *spec = chosen->options[list]; spec->name; spec++)
            if (!index--)
                return spec;
    return index ? NULL : &help_option;
}

static void add_choice(buffer *list, const char *joint, aw_str word)
{
    buffer_add(list, aw_str_from(list->len ? joint : ""));
    buffer_add(list, word);
}

const char *choices_of(const char *value, const char *joint)
{
    static buffer list;
    bool is_target = !strcmp(value, "TARGET");
    aw_rule_info rule;

    list.len = 0;
    for (size_t i = 0; (is_target || !strcmp(value, "DIALECT")) && aw_dialect_at(i); i++)
        if (!is_target || aw_dialect_at(i)->can_write)
            add_choice(&list, joint, aw_str_from(aw_dialect_at(i)->name));
    for (size_t i = 0; !strcmp(value, "FRAMING") && aw_framing_at(i); i++)
        if (aw_framing_at(i)->can_write)
            add_choice(&list, joint, aw_str_from(aw_framing_at(i)->name));
    for (size_t i = 0; !strcmp(value, "RULE") && aw_rule_at(i, &rule); i++)
        add_choice(&list, joint, aw_str_from(rule.id));
    for (aw_change change = 0; !strcmp(value, "CHANGE") && aw_change_name(change); change++)
        add_choice(&list, joint, aw_str_from(aw_change_name(change)));
    /* Capitals stand for any value, as in "N|random". */
    for (const char *at = value; strchr(value, '|') && *at; at += strspn(at, "|")) {
        aw_str word = {at, strcspn(at, "|")};
        if (!isupper((unsigned char)*at))
            add_choice(&list, joint, word);
        at += word.len;
    }
    buffer_add(&list, (aw_str){"", 1});
    return list.data;
}

/* What getopt_long() gives for the option at `index`. */
static int code_of(const option_spec *spec, size_t index)
{
    return spec->letter ? spec->letter : FIRST_LONG_CODE + (int)index;
}

static const option_spec *spec_of(const command *chosen, int code)
{
    const option_spec *spec;

    for (size_t i = 0; (spec = option_at(chosen, i)); i++)
        if (code_of(spec, i) == code)
            break;
    return spec;
}

static const option_spec *option_named(const command *chosen, aw_str name)
{
    const option_spec *spec;

    for (size_t i = 0; (spec = option_at(chosen, i)); i++)
        if (aw_str_is(name, spec->name))
            break;
    return spec;
}

static void refuse_option(const arguments *args, const char *word)
{
    const option_spec *spec = spec_of(args->command, optopt);
    const char *names[MAX_OPTIONS + 1] = {0};

    if (spec)
        usage_error(args, "--%s %s", spec->name, spec->value ? "needs a value" : "takes no value");
    if (optopt)
        usage_error(args, "there is no option -%c", optopt);
    aw_str typed = {word + 2, strcspn(word + 2, "=")};
    const char *begun = NULL;
    for (size_t i = 0; (spec = option_at(args->command, i)); i++) {
        names[i] = spec->name;
        if (strncmp(names[i], typed.data, typed.len) != 0)
            continue;
        if (begun)
            usage_error(args, "%s is ambiguous: it starts --%s and --%s", word, begun, names[i]);
        begun = names[i];
    }
    const char *nearest = aw_nearest_name(typed, names);
    if (nearest)
        usage_error(args, "there is no option %s; did you mean --%s?", word, nearest);
    for (const command *const *other = commands; *other; other++)
        if (option_named(*other, typed))
            usage_error(args, "%s is an option of %s, not of %s", word, (*other)->name,
                        args->command->name);
    usage_error(args, "there is no option %s", word);
}

void parse_arguments(const command *chosen, int argc, char **argv, arguments *args)
{
    struct option longs[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 2] = ":";
    const option_spec *spec;
    size_t room = 0;
    int dashes = 0;

    for (size_t i = 0; (spec = option_at(chosen, i)); i++) {
        if (i == MAX_OPTIONS)
            die("too many options are defined");
        longs[i] = (struct option){spec->name, spec->value ? required_argument : no_argument, NULL,
                                   code_of(spec, i)};
        if (spec->letter)
            snprintf(strchr(letters, '\0'), sizeof "x:", spec->value ? "%c:" : "%c", spec->letter);
    }
    for (int i = argc - 1; i >= 0; i--) {
        room += strlen(argv[i]) + 1;
        dashes = strcmp(argv[i], "--") ? dashes : i;
    }

    *args = (arguments){.command = chosen, .options = need(calloc(room + 1, sizeof(given_option)))};
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        spec = spec_of(chosen, code);
        if (!spec)
            refuse_option(args, argv[optind - 1]);
        if (spec == &help_option) {
            print_command_help(chosen);
            exit(finish_output(EXIT_FINE));
        }
        args->options[args->option_count++] = (given_option){spec, optarg ? optarg : ""};
    }
    args->operands = argv + optind;
    args->operand_count = (size_t)(argc - optind);
    args->after_dashes = dashes && dashes + 1 >= optind ? argv + dashes + 1 : NULL;
}

const char *next_option_value(const arguments *args, const char *name, size_t *cursor)
{
    while (*cursor < args->option_count) {
        const given_option *given = &args->options[(*cursor)++];
        if (!strcmp(given->spec->name, name))
            return given->value;
    }
    return NULL;
}

const char *option_value(const arguments *args, const char *name)
{
    const char *last = NULL;
    size_t cursor = 0;

    for (const char *value; (value = next_option_value(args, name, &cursor));)
        last = value;
    return last;
}

const char *required_option(const arguments *args, const char *name)
{
    const char *value = option_value(args, name);

    if (!value)
        usage_error(args, "%s needs --%s", args->command->name, name);
    return value;
}

bool has_option(const arguments *args, const char *name)
{
    return option_value(args, name) != NULL;
}

uint64_t option_count(const arguments *args, const char *name, uint64_t fallback)
{
    static const char units[] = "KMG";
    const char *text = option_value(args, name);
    char *end;

    if (!text)
        return fallback;
    errno = 0;
    uint64_t count = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (*text < '0' || *text > '9' || errno || end[unit != NULL] || count > UINT64_MAX >> shift)
        usage_error(args, "--%s takes a whole number, not \"%s\"", name, text);
    return count << shift;
}

size_t option_choice(const arguments *args, const char *name, size_t fallback)
{
    const char *text = option_value(args, name);

    if (!text)
        return fallback;
    const char *choices = choices_of(option_named(args->command, aw_str_from(name))->value, "|");
    const char *rest = choices;

    for (size_t place = 0; *rest; place++) {
        aw_str choice = {rest, strcspn(rest, "|")};

        if (aw_str_is(choice, text))
            return place;
        rest += choice.len + (rest[choice.len] == '|');
    }
    usage_error(args, "--%s takes %s, not \"%s\"", name, choices, text);
}

double option_decimal(const arguments *args, const char *name, double fallback)
{
    const char *text = option_value(args, name);
    char *end;

    if (!text)
        return fallback;
    double number = strtod(text, &end); /* The command never leaves the C locale. */
    if (end == text || *end || !isfinite(number) || number < 0)
        usage_error(args, "--%s takes a number, not \"%s\"", name, text);
    return number;
}

uint64_t option_us(const arguments *args, const char *name, uint64_t unit_us, uint64_t fallback_us)
{
    const double most = 1e15;

    if (!has_option(args, name))
        return fallback_us;
    double us = option_decimal(args, name, 0) * (double)unit_us;
    return (uint64_t)(us < most ? us + 0.999 : most);
}

const char *only_operand(const arguments *args)
{
    if (args->operand_count > 1)
        usage_error(args, "%s takes one input", args->command->name);
    return args->operand_count ? args->operands[0] : "-";
}

void usage_error(const arguments *args, const char *format, ...)
{
    char message[1024];
    va_list values;

    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    complain("%s", message);
    fprintf(stderr, "See 'agentwire %s --help'.\n", args->command->name);
    exit(EXIT_TROUBLE);
}
