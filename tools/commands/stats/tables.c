/* Totals for a person. */
#include "stats.h"

#include "base/message.h"
#include "base/system.h"
#include "base/terminal.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum {
    MOST_ROWS = 15, /* Of each table, when all three are printed. */
    WIDEST_NAME = 40,
    WIDEST_BAR = 24,
    USUAL_SCREEN = 80,
    GAP = 2,
};

typedef enum {
    RUNS,
    CALLS,
    FAILED,
    UNUSABLE,
    MEDIAN,
    P95,
    TOTAL,
    INPUT,
    CACHED,
    OUTPUT,
    REASONING,
    COST,
    FIRST_TOKEN,
    COLUMNS,
} column;

static const char *const headings[COLUMNS] = {
    "runs",  "calls",  "failed", "unusable",  "median", "p95",         "total",
    "input", "cached", "output", "reasoning", "cost",   "first token",
};

static const struct {
    const char *heading;
    const char *plural;
    unsigned columns; /* A bit for each. */
} layouts[] = {
    [BY_TOOL] = {"tool", "tools",
                 1U << CALLS | 1U << FAILED | 1U << UNUSABLE | 1U << MEDIAN | 1U << P95 |
                     1U << TOTAL},
    [BY_MODEL] = {"model", "models",
                  1U << INPUT | 1U << CACHED | 1U << OUTPUT | 1U << REASONING | 1U << COST |
                      1U << FIRST_TOKEN},
    [BY_DAY] = {"day", "days",
                1U << RUNS | 1U << CALLS | 1U << FAILED | 1U << INPUT | 1U << OUTPUT | 1U << COST},
    [BY_FILE] = {"file", "files",
                 1U << RUNS | 1U << CALLS | 1U << FAILED | 1U << INPUT | 1U << OUTPUT | 1U << COST},
};

typedef struct {
    char text[32];
} cell;

static cell count_cell(uint64_t count)
{
    char digits[24];
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
    cell made = {""};

    for (int from = 0, to = 0; from < len; from++) {
        if (from && (len - from) % 3 == 0)
            made.text[to++] = ',';
        made.text[to++] = digits[from];
    }
    return made;
}

static cell time_cell(const timing *t, uint64_t us)
{
    double seconds = (double)us / SECOND;
    cell made = {""};

    if (t->count && us < SECOND)
        snprintf(made.text, sizeof made.text, "%" PRIu64 " ms", us / MILLISECOND);
    else if (t->count)
        snprintf(made.text, sizeof made.text, "%.1f %s",
                 seconds / (seconds < 120    ? 1
                            : seconds < 7200 ? 60
                                             : 3600),
                 seconds < 120    ? "s"
                 : seconds < 7200 ? "min"
                                  : "h");
    return made;
}

static cell cost_cell(const subtotal *row)
{
    double dollars = (double)row->spent.cost / COST_UNITS_A_DOLLAR;
    cell made = {""};

    if (row->has_cost)
        snprintf(made.text, sizeof made.text, "$%.*f", dollars < 1 ? 4 : 2, dollars);
    return made;
}

/* Empty for nothing, so that what there is stands out. */
static cell cell_of(const subtotal *row, column at)
{
    const uint64_t counts[COLUMNS] = {
        [RUNS] = row->runs,
        [CALLS] = row->calls,
        [FAILED] = row->failed_calls,
        [UNUSABLE] = row->unusable_calls,
        [INPUT] = row->spent.tokens[TOKENS_INPUT],
        [CACHED] = row->spent.tokens[TOKENS_CACHE_READ],
        [OUTPUT] = row->spent.tokens[TOKENS_OUTPUT],
        [REASONING] = row->spent.tokens[TOKENS_REASONING],
    };

    switch (at) {
    case MEDIAN:
        return time_cell(&row->durations, row->durations.median_us);
    case P95:
        return time_cell(&row->durations, row->durations.p95_us);
    case TOTAL:
        return time_cell(&row->durations, row->durations.total_us);
    case FIRST_TOKEN:
        return time_cell(&row->first_tokens, row->first_tokens.median_us);
    case COST:
        return cost_cell(row);
    default:
        return counts[at] ? count_cell(counts[at]) : (cell){""};
    }
}

/* A name as it is drawn. */
typedef struct {
    buffer text;
    size_t width;
} drawn_name;

/* The marks that turn the direction of writing would reorder the rest of the row. */
static int width_of(wchar_t letter)
{
    bool turns = (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);

    return turns || !letter ? -1 : wcwidth(letter);
}

/* What cannot be shown as it is becomes U+FFFD. Returns false once the name is cut short. */
static bool add_letters(drawn_name *to, aw_str text, size_t widest)
{
    while (text.len) {
        wchar_t letter = 0;
        size_t len = mbrtowc(&letter, text.data, text.len, &(mbstate_t){0});
        int width = len <= text.len ? width_of(letter) : -1;
        size_t used = width < 0 ? 1 : (size_t)width;

        len = len && len <= text.len ? len : 1;
        if (to->width + used + (len < text.len) > widest) {
            buffer_add(&to->text, aw_str_from("…"));
            to->width++;
            return false;
        }
        buffer_add(&to->text, width < 0 ? aw_str_from("\xEF\xBF\xBD") : (aw_str){text.data, len});
        to->width += used;
        text = (aw_str){text.data + len, text.len - len};
    }
    return true;
}

static drawn_name name_of(const subtotal *row, grouping by)
{
    size_t widest = by != BY_FILE && is_terminal(stdout) ? WIDEST_NAME : SIZE_MAX;
    aw_str name_space = row->name.name_space;
    drawn_name drawn = {0};

    if (!name_space.len ||
        (add_letters(&drawn, name_space, widest) && add_letters(&drawn, aw_str_from("."), widest)))
        add_letters(&drawn, row->name.name.len ? row->name.name : aw_str_from("(unknown)"), widest);
    return drawn;
}

typedef struct {
    grouping by;
    size_t name_width;
    size_t widths[COLUMNS]; /* 0 for a column that has nothing. */
    size_t bar_width;
    uint64_t heaviest;
} table;

static uint64_t weight_of(const subtotal *row, grouping by)
{
    return by == BY_TOOL ? row->calls : tokens_of(&row->spent);
}

static void widen(size_t *width, size_t least)
{
    *width = *width < least ? least : *width;
}

static size_t room_for_bar(const table *t)
{
    struct winsize screen = {0};
    size_t used = t->name_width + GAP + 1;

    if (!is_terminal(stdout))
        return 0;
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
    size_t room = screen.ws_col ? screen.ws_col : USUAL_SCREEN;
    for (column at = 0; at < COLUMNS; at++)
        used += t->widths[at] ? GAP + t->widths[at] : 0;
    return room <= used ? 0 : room - used < WIDEST_BAR ? room - used : WIDEST_BAR;
}

static table lay_out(const subtotal *rows, size_t count, grouping by)
{
    table t = {by, .name_width = strlen(layouts[by].heading)};

    for (const subtotal *row = rows; row < rows + count; row++) {
        drawn_name name = name_of(row, by);

        widen(&t.name_width, name.width);
        free(name.text.data);
        for (column at = 0; at < COLUMNS; at++) {
            size_t len = layouts[by].columns >> at & 1 ? strlen(cell_of(row, at).text) : 0;
            if (len)
                widen(&t.widths[at], len > strlen(headings[at]) ? len : strlen(headings[at]));
        }
        t.heaviest = weight_of(row, by) > t.heaviest ? weight_of(row, by) : t.heaviest;
    }
    t.bar_width = room_for_bar(&t);
    return t;
}

static void set_style(const char *code)
{
    if (wants_colour(stdout))
        printf("\033[%sm", code);
}

static void print_bar(const table *t, uint64_t weight)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t eighths = (size_t)((double)weight / (double)t->heaviest * (double)(8 * t->bar_width));

    set_style("36");
    for (size_t i = 0; i < eighths / 8; i++)
        fputs("█", stdout);
    fputs(parts[eighths ? eighths % 8 : 1], stdout);
    set_style("0");
}

static void print_row(const table *t, const subtotal *row)
{
    drawn_name name = name_of(row, t->by);
    size_t owed = t->name_width - name.width; /* No line ends in spaces. */

    fwrite(name.text.data, 1, name.text.len, stdout);
    free(name.text.data);
    for (column at = 0; at < COLUMNS; at++) {
        cell value = cell_of(row, at);
        bool is_bad = at == FAILED || at == UNUSABLE;

        owed += t->widths[at] ? GAP + t->widths[at] : 0;
        if (!t->widths[at] || !*value.text)
            continue;
        if (is_bad)
            set_style("31");
        printf("%*s", (int)owed, value.text);
        if (is_bad)
            set_style("0");
        owed = 0;
    }
    if (t->bar_width && weight_of(row, t->by)) {
        printf("%*s", (int)(owed + GAP), "");
        print_bar(t, weight_of(row, t->by));
    }
    putchar('\n');
}

static void print_table(totals *all, grouping by, size_t most_rows)
{
    breakdown list = break_down(all, by);
    size_t count = list.count < most_rows ? list.count : most_rows;

    /* In an overview, a table of one unknown row would only repeat the summary. */
    if (!count || (most_rows == MOST_ROWS && count == 1 && !list.rows->name.name.len)) {
        free(list.rows);
        return;
    }
    const subtotal *rows = by == BY_DAY ? list.rows + list.count - count : list.rows;
    table t = lay_out(rows, count, by);

    putchar('\n');
    set_style("1");
    printf("%-*s", (int)t.name_width, layouts[by].heading);
    for (column at = 0; at < COLUMNS; at++)
        if (t.widths[at])
            printf("%*s", (int)(GAP + t.widths[at]), headings[at]);
    set_style("0");
    putchar('\n');
    for (size_t i = 0; i < count; i++)
        print_row(&t, &rows[i]);
    if (count < list.count)
        printf("(--by %s lists all %zu %s)\n", layouts[by].heading, list.count, layouts[by].plural);
    free(list.rows);
}

static void print_amount(const char *before, uint64_t count, const char *unit)
{
    printf("%s%s %s%s", before, count_cell(count).text, unit, count == 1 ? "" : "s");
}

static void print_share(uint64_t count, const char *what)
{
    if (count)
        printf(", %s %s", count_cell(count).text, what);
}

static void print_summary(const totals *all, const subtotal *whole)
{
    const uint64_t *tokens = whole->spent.tokens;
    const timing *first = &whole->first_tokens;

    print_amount("", all->file_count, "file");
    print_amount(" · ", whole->runs, "run");
    print_share(whole->failed_runs, "failed");
    print_amount(" · ", whole->calls, "call");
    print_share(whole->failed_calls, "failed");
    print_share(whole->unusable_calls, "unusable");
    if (all->repeats) {
        print_amount(" · ", all->repeats, "repeat");
        printf(" left out");
    }
    print_amount("\n", tokens[TOKENS_INPUT], "token");
    printf(" in");
    print_share(tokens[TOKENS_CACHE_READ], "cached");
    printf(" · %s out", count_cell(tokens[TOKENS_OUTPUT]).text);
    print_share(tokens[TOKENS_REASONING], "reasoning");
    if (whole->has_cost)
        printf(" · %s stated", cost_cell(whole).text);
    if (first->count)
        printf("\nfirst token: median %s, p95 %s", time_cell(first, first->median_us).text,
               time_cell(first, first->p95_us).text);
    putchar('\n');
}

void print_tables(totals *all, grouping by)
{
    breakdown whole = break_down(all, BY_NOTHING);

    setlocale(LC_CTYPE, "C.UTF-8"); /* For the widths of names. */
    yield_terminal(stdout);
    print_summary(all, whole.rows);
    free(whole.rows);
    if (by != BY_NOTHING)
        print_table(all, by, SIZE_MAX);
    for (grouping each = BY_TOOL; by == BY_NOTHING && each <= BY_DAY; each++)
        print_table(all, each, MOST_ROWS);
}
