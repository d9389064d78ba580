/* agentwire's side of the text-to-verdict benchmark, through the public API. */
#include "peers/validate_driver.h"

#include <agentwire/schema.h>

static bool is_valid(void *validator, slice document)
{
    aw_validator_reset(validator);
    if (aw_validator_feed(validator, (aw_str){document.p, document.n}) != AW_OK ||
        aw_validator_finish(validator) != AW_OK)
        die("out of memory");
    return aw_validator_verdict(validator) == AW_VERDICT_VALID;
}

int main(int argc, char **argv)
{
    validation_job job;
    aw_schema *schema;
    aw_error error;

    configure_validation(&job, argc, argv);
    if (aw_schema_compile((aw_str){job.schema.p, job.schema.n}, NULL, &schema, &error) != AW_OK)
        die(error.message);
    aw_validator *validator = aw_validator_new(schema, NULL);
    if (!validator)
        die("out of memory");
    measure_validation(&job, is_valid, validator);
    aw_validator_free(validator);
    aw_schema_free(schema);
    free(job.schema.p);
    free(job.documents.p);
    return 0;
}
