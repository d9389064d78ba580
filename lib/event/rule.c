#include "event/rule.h"

#include "base/str.h"

#include <agentwire/lint.h>

const aw_rule_entry aw_rules[AW_RULE_COUNT] = {
#define IN_AG_UI(severity) .differs_in_ag_ui = true, .linting_ag_ui = AW_##severity
#define RULE(constant, id, reading, linting, ...) \
    {id, AW_##reading, AW_##linting, .meaning = __VA_ARGS__},
#include "event/rules.def"
#undef RULE
};

static const char *name_of(int severity)
{
    return severity == AW_SILENT ? NULL : aw_severity_name((aw_severity)severity);
}

bool aw_rule_at(size_t index, aw_rule_info *info)
{
    if (index >= AW_RULE_COUNT)
        return false;
    const aw_rule_entry *rule = &aw_rules[index];
    *info = (aw_rule_info){rule->id,
                           rule->meaning,
                           rule->advice,
                           name_of(rule->reading),
                           name_of(rule->linting),
                           name_of(aw_rule_linting_severity((aw_rule)index, true))};
    return true;
}

bool aw_rule_is_in(aw_rule rule, const char *area)
{
    return !strncmp(aw_rules[rule].id, area, strlen(area));
}

bool aw_rule_breaks_stream(aw_rule rule)
{
    return rule != AW_RULE_FAILED && rule != AW_RULE_TRUNCATED && rule != AW_RULE_CUT_TAIL &&
           !aw_rule_is_in(rule, "call/");
}
