#include "event/rule.h"

#include "base/str.h"

const aw_rule_entry aw_rules[AW_RULE_COUNT] = {
#define RULE(constant, id, reading, linting, meaning) {id, AW_##reading, AW_##linting, meaning},
#include "event/rules.def"
#undef RULE
};

bool aw_rule_breaks_stream(aw_rule rule)
{
    return rule != AW_RULE_FAILED && rule != AW_RULE_TRUNCATED &&
           !aw_str_starts_with(aw_str_from(aw_rules[rule].id), AW_STR("call/"));
}
