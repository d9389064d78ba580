// Text to verdict with RapidJSON: its SAX reader feeds its validator, with no tree between them.
#include "schema_rapidjson.h"
#include "validate_driver.h"

static SchemaChecker checker;

static bool valid(void *schema, slice text)
{
    return checker.valid(*static_cast<rapidjson::SchemaDocument *>(schema), text);
}

int main(int argc, char **argv)
{
    static validation_job j;
    configure_validation(&j, argc, argv);
    rapidjson::Document source;
    if (source.Parse(j.schema.p, j.schema.n).HasParseError())
        die("bad schema");
    rapidjson::SchemaDocument schema(source);
    measure_validation(&j, valid, &schema);
    return 0;
}
