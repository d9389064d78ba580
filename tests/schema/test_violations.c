/* What is said about a wrong document, and at which byte. */
#include "support/judge.h"

#define TRIAGE                                                                           \
    "{'properties':{'category':{'enum':['billing','bug']},'priority':{'type':'integer'," \
    "'maximum':4},'summary':{'maxLength':3}},'required':['summary'],'additionalProperties':false}"
#define SHAPES                                                                         \
    "{'items':{'oneOf':[{'$ref':'#/$defs/a'},{'$ref':'#/$defs/b'}]},'$defs':{"         \
    "'a':{'properties':{'k':{'const':'a'},'n':{'type':'number'},'m':{'type':'null'}}," \
    "'required':['k']},'b':{'properties':{'k':{'const':'b'},'n':{'type':'string'}},"   \
    "'required':['k']}}}"

static const struct {
    const char *schema;
    const char *document;
    const char *report;
} cases[] = {
    {TRIAGE, "{'category':'buy','priority':'high','summary':'\\u00e9\xc3\xa9\\ud83d\\ude00xyz'}",
     "15 #/category #/properties/category/enum 'buy' is not one of 'billing', 'bug'\n"
     "29 #/priority #/properties/priority/type expected integer, got 'high'\n"
     "67 #/summary #/properties/summary/maxLength '\xc3\xa9\xc3\xa9\xf0\x9f\x98\x80xyz' has too "
     "many characters: the maximum is 3\n"},
    {TRIAGE, "{'priority':4.5,'Sumary':1}",
     "15 #/priority #/properties/priority/type expected integer, got 4.5\n"
     "15 #/priority #/properties/priority/maximum 4.5 is greater than the maximum of 4\n"
     "23 #/Sumary #/additionalProperties the property 'Sumary' is not allowed; did you mean "
     "'summary'?\n"
     "26 # #/required the required property 'summary' is missing\n"},
    {"{'items':{'required':['summary']}}", "[{'summray':1}]",
     "13 #/0 #/items/required the required property 'summary' is missing; is 'summray' a "
     "misspelling of it?\n"},
    {"{'anyOf':[{'type':'string','const':'a'},{'const':2}]}", "'ab'",
     "2 # #/anyOf 'ab' is not one of 'a', 2\n"},
    {"{'anyOf':[{'type':'integer'},{'type':'null'}]}", "[]",
     "0 # #/anyOf expected integer or null, got an array\n"},
    {"{'anyOf':[{'pattern':'^a'},{'format':'date'}]}", "'b'",
     "2 # #/anyOf matches none of the alternatives: (1) 'b' does not match the pattern '^a'; (2) "
     "'b' is not a valid date, such as '2030-01-31'\n"},
    {SHAPES, "[{'k':'b'},{'k':'a','n':'1','m':2}]",
     "24 #/1/n #/$defs/a/properties/n/type expected number, got '1'\n"
     "32 #/1/m #/$defs/a/properties/m/type expected null, got 2\n"},
    {SHAPES, "[{'n':true,'m':2,'k':'a'}]",
     "6 #/0/n #/$defs/a/properties/n/type expected number, got true\n"
     "15 #/0/m #/$defs/a/properties/m/type expected null, got 2\n"},
    {SHAPES, "[{'k':'c'},{}]",
     "7 #/0/k #/items/oneOf 'c' is not one of 'a', 'b'\n"
     "12 #/1 #/items/oneOf the required property 'k' is missing; it must be one of 'a', 'b'\n"},
    {"{'if':{'properties':{'a':{'const':1}}},'then':{'properties':{'b':false}}}",
     "{'a':1,'b':2,'c':3}", "9 #/b #/then/properties/b the property 'b' is not allowed\n"},
    {"{'dependentRequired':{'a':['b']}}", "{'a':1}",
     "6 # #/dependentRequired/a the required property 'b' is missing; it must come with 'a'\n"},
    {"{'allOf':[{'properties':{'name':true}}],'unevaluatedProperties':false}", "{'nme':1}",
     "5 #/nme #/unevaluatedProperties the property 'nme' is not allowed; did you mean 'name'?\n"},
    {"{'uniqueItems':true,'maxItems':2}", "[{'a':1,'b':2},{'b':2.0,'a':1},3]",
     "29 # #/uniqueItems items 0 and 1 are equal, and all must differ\n"
     "31 # #/maxItems has too many items: the maximum is 2\n"},
    {"{'propertyNames':{'maxLength':1}}", "{'a/b':1}",
     "5 #/a~1b #/propertyNames/maxLength the name 'a/b' has too many characters: the maximum is "
     "1\n"},
    {"{'not':{'type':'array'}}", "[1,2]", "0 # #/not an array must not match {'type':'array'}\n"},
    {"{'maximum':9007199254740992}", "9007199254740993",
     "16 # #/maximum 9007199254740993 is greater than the maximum of 9007199254740992\n"},
    {"{'items':{'multipleOf':0.01}}", "[19.99,1e999999999,0.015]",
     "24 #/2 #/items/multipleOf 0.015 is not a multiple of 0.01\n"},
    {"{'items':{'multipleOf':12345678901234567890123}}",
     "[24691357802469135780246,24691357802469135780247]",
     "48 #/1 #/items/multipleOf 24691357802469135780247 is not a multiple of "
     "12345678901234567890123\n"},
    {"true", "{'a':1,'a':2}", "7 # # a key is repeated\n"},
    {"true", "[1,                    ]",
     "23 # # expected a value; JSON allows no comma after the last item\n"},
    {"true", "{'a':]", "5 # # expected a value\n"},
    {"true", "{'a':Infinity}", "5 # # expected a value; JSON has no Infinity\n"},
    {"true", "[1] // one", "4 # # more text follows the value; JSON has no comments\n"},
    {"true", "\xEF\xBB\xBF[1]", ""},
};

START_TEST(says_what_is_wrong_and_where)
{
    aw_schema *schema = must_compile(json_text(cases[_i].schema), NULL);
    aw_buf report = {0};

    judge_however_cut(schema, json_text(cases[_i].document), &report);
    assert_text(aw_buf_view(&report), json_text(cases[_i].report).data);
    aw_buf_free(test_heap(), &report);
    aw_schema_free(schema);
}
END_TEST

START_TEST(first_violation_comes_early_and_quotes_no_further)
{
    const char *const starts[] = {"{'category':'r", "{'category':'refund','priority':1"};
    aw_schema *schema = must_compile(json_text(TRIAGE), NULL);
    aw_validator *validator = aw_validator_new(schema, NULL);
    const aw_violation *first;
    char feedback[256];

    aw_validator_feed(validator, json_text(starts[_i]));
    ck_assert_int_eq(aw_validator_verdict(validator), AW_VERDICT_INVALID);
    ck_assert_uint_eq(aw_validator_violations(validator, &first), 1);
    ck_assert_uint_eq(first->offset, 13);
    size_t len = aw_violations_feedback(feedback, sizeof feedback, AW_STR("triage"), first, 1);
    assert_text(((aw_str){feedback, len}),
                "The arguments of your call to triage are not valid:\n"
                "- /category: \"r...\" is not one of \"billing\", \"bug\"\n"
                "Call triage again with all of its arguments, corrected.\n");
    ck_assert_uint_eq(aw_violations_feedback(feedback, 4, AW_STR("triage"), first, 1), len);
    ck_assert_str_eq(feedback, "The");
    aw_validator_free(validator);
    aw_schema_free(schema);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, says_what_is_wrong_and_where, cases);
    tcase_add_loop_test(tests, first_violation_comes_early_and_quotes_no_further, 0, 2);
}
