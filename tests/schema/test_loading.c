/* Drafts, what emitters mix in, and schemas that are broken. */
#include "support/judge.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define D6 "{'$schema':'http://json-schema.org/draft-06/schema#',"
#define D2019 "{'$schema':'https://json-schema.org/draft/2019-09/schema',"
#define TREE(anchor)                                                                            \
    D2019 "'$id':'http://x.test/strict','$recursiveAnchor':true,'$ref':'tree',"                 \
          "'unevaluatedProperties':false,'$defs':{'t':{'$id':'tree','$recursiveAnchor':" anchor \
          ",'properties':{'kid':{'$recursiveRef':'#'}}}}}"

static const struct {
    const char *schema;
    const char *valid;
    const char *invalid;
} readings[] = {
    {D6 "'if':true,'then':false,'exclusiveMinimum':1,'type':'integer'}", "2.0", "1"},
    {D6 "'$ref':'#a','maxItems':0,'definitions':{'x':{'$id':'#a','contains':{'const':1}}}}", "[1]",
     "[]"},
    {D2019 "'items':[true],'additionalItems':false,'prefixItems':[false]}", "[1]", "[1,2]"},
    {D2019 "'contains':{'const':1},'unevaluatedItems':{'type':'integer','minimum':1},"
           "'maxContains':1}",
     "[1,2]", "[1,1]"},
    {D2019 "'contains':true,'minContains':0,'unevaluatedItems':false}", "[]", "[1]"},
    {D2019 "'additionalItems':true,'unevaluatedItems':false}", "[]", "[1]"},
    {D2019 "'$ref':'#a','maximum':3,'$defs':{'x':{'$anchor':'a','minimum':2}}}", "2", "4"},
    {TREE("true"), "{'kid':{'kid':{}}}", "{'kid':{'other':1}}"},
    {TREE("false"), "{'kid':{'other':1}}", "{'other':1}"},
    {"{'type':'ARRAY','maxItems':'1','items':{'type':'STRING','nullable':true}}", "[null]",
     "['a','b']"},
    {"{'allOf':[{'enum':['a']}],'nullable':true}", "null", "'b'"},
    {D2019 "'type':'string','nullable':true}", "''", "null"},
    {"{'items':[{'minimum':0,'exclusiveMinimum':true}]}", "[1e-400,0]", "[0]"},
    {"{'$ref':'#/$defs/Page[Item]','$defs':{'Page[Item]':{'type':'null'}}}", "null", "1"},
    {"{'pattern':'^[\\\\w-.]+[^\\\\S].$'}", "'a-.\\u00a0x'", "'a \\r'"},
    {"{'pattern':'(?is)^(a.)b$'}", "'A\\nb'", "'ab'"},
    {"{'pattern':'^(?s:.(?-s:.).).$'}", "'\\na\\ra'", "'\\na\\r\\n'"},
    {"{'pattern':'^((?s).).$'}", "'\\na'", "'a\\n'"},
    {"{'pattern':'\\\\Aa\\\\Z'}", "'a'", "'a\\n'"},
    {"{'pattern':'^\\\\ud83d\\\\ude00\\\\p{gc=Lu}(a)\\\\1$'}", "'\\ud83d\\ude00Aaa'", "'Aaa'"},
};

START_TEST(reads_each_flavor)
{
    aw_schema *schema = must_compile(json_text(readings[_i].schema), NULL);
    aw_buf report = {0};

    ck_assert_int_eq(judge_however_cut(schema, json_text(readings[_i].valid), &report),
                     AW_VERDICT_VALID);
    ck_assert_int_eq(judge_however_cut(schema, json_text(readings[_i].invalid), &report),
                     AW_VERDICT_INVALID);
    ck_assert_ptr_null(aw_schema_warning(schema));
    aw_buf_free(test_heap(), &report);
    aw_schema_free(schema);
}
END_TEST

static const char *const broken[][2] = {
    {"{'properties':{'a':{'required':true}}}", "#/properties/a/required: must be an array"},
    {"{'$defs':{'a':{'type':'text'}}}", "#/$defs/a/type: 'text' is not one of 'null', 'boolean'"},
    {"{'items':{'$ref':'#/$defs/a'}}", "#/items/$ref: cannot resolve '#/$defs/a'"},
    {"{'$ref':'https://example.com/a'}", "#/$ref: cannot resolve 'https://example.com/a'"},
    {"{'anyOf':[{'$ref':'#'}]}", "#/anyOf/0: references lead back here"},
    {"{'patternProperties':{'(':true}}", "#/patternProperties/(: the pattern does not compile"},
    {"{'minLength':-1}", "#/minLength: must be an integer"},
    {"{'multipleOf':0}", "#/multipleOf: must be greater than 0"},
    {"{'$schema':'http://json-schema.org/draft-03/schema#'}", "#/$schema: "},
    {"[]", "#: a schema must be an object or a boolean"},
    {"{'a':", "line 1, column 6"},
};

START_TEST(names_what_is_broken)
{
    aw_schema *schema;
    aw_error error;

    ck_assert_int_eq(aw_schema_compile(json_text(broken[_i][0]), NULL, &schema, &error),
                     AW_ERR_INVALID);
    ck_assert_msg(aw_str_starts_with(aw_str_from(error.message), json_text(broken[_i][1])), "%s",
                  error.message);
}
END_TEST

START_TEST(warns_of_no_assertion_and_gives_parts)
{
    aw_schema *schema = must_compile(json_text("{'$defs':{'X':{'type':'null'}}}"), NULL);
    aw_buf report = {0};

    ck_assert_ptr_nonnull(aw_schema_warning(schema));
    ck_assert_ptr_null(aw_schema_part(schema, "#/$defs/Y"));
    judge_however_cut(aw_schema_part(schema, "#/$defs/X"), AW_STR("1"), &report);
    assert_text(aw_buf_view(&report), "0 # #/$defs/X/type expected null, got 1\n");
    aw_buf_free(test_heap(), &report);
    aw_schema_free(schema);
}
END_TEST

static void write_file(const char *path, const char *start, const char *part)
{
    FILE *file = fopen(path, "w");

    fputs(json_text(start).data, file);
    if (part)
        fprintf(file, "\"%s\"}", part);
    fclose(file);
}

static aw_status load_referring_to(const char *start, const char *reference)
{
    aw_schema *schema;

    write_file("in/root.json", start, reference);
    aw_status status = aw_schema_load("in/root.json", NULL, &schema, NULL);
    aw_schema_free(schema);
    return status;
}

START_TEST(reads_files_only_from_its_folder)
{
    char folder[] = "/tmp/agentwire-XXXXXX";

    ck_assert(mkdtemp(folder) && !chdir(folder) && !mkdir("in", 0700));
    write_file("outside.json", "{}", NULL);
    write_file("in/a b.json", "{}", NULL);
    ck_assert(!symlink("../outside.json", "in/link.json"));
    ck_assert_int_eq(load_referring_to("{'$ref':", "a b.json"), AW_OK);
    ck_assert_int_eq(load_referring_to("{'$id':'https://x.test/r','$ref':", "./a%20b.json"), AW_OK);
    ck_assert_int_eq(load_referring_to("{'$ref':", "../outside.json"), AW_ERR_INVALID);
    ck_assert_int_eq(load_referring_to("{'$ref':", "..%2Foutside.json"), AW_ERR_INVALID);
    ck_assert_int_eq(load_referring_to("{'$ref':", "link.json"), AW_ERR_INVALID);
    ck_assert(!remove("in/root.json") && !remove("in/a b.json") && !remove("in/link.json") &&
              !remove("in") && !remove("outside.json") && !remove(folder));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, reads_each_flavor, readings);
    ADD_TABLE_TEST(tests, names_what_is_broken, broken);
    tcase_add_test(tests, warns_of_no_assertion_and_gives_parts);
    tcase_add_test(tests, reads_files_only_from_its_folder);
}
