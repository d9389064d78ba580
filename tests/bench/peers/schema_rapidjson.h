// Checks texts against schemas with RapidJSON's SAX validator.
#ifndef PEERS_SCHEMA_RAPIDJSON_H
#define PEERS_SCHEMA_RAPIDJSON_H

#include <rapidjson/document.h>
#include <rapidjson/schema.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "harness.h"

class SchemaChecker
{
  public:
    // Does not check UTF-8: arguments were checked as part of their records.
    bool valid(const rapidjson::SchemaDocument &schema, slice text)
    {
        Pool pool(arena_, sizeof arena_);
        Validator validator(schema, &pool);
        assign(&copy_, text);
        copy_.p[copy_.n] = '\0';
        rapidjson::InsituStringStream in(copy_.p);
        return !reader_.Parse<rapidjson::kParseInsituFlag>(in, validator).IsError() &&
               validator.IsValid();
    }

  private:
    using Pool = rapidjson::MemoryPoolAllocator<>;
    using Validator = rapidjson::GenericSchemaValidator<rapidjson::SchemaDocument,
                                                        rapidjson::BaseReaderHandler<>, Pool>;
    alignas(16) char arena_[1 << 18];
    rapidjson::Reader reader_;
    buffer copy_{};
};

class Tools
{
  public:
    void load(slice text)
    {
        if (file_.Parse(text.p, text.n).HasParseError() || !file_.IsArray())
            die("bad tools file");
        for (auto &tool : file_.GetArray())
            schemas_[tool["name"].GetString()] =
                std::make_unique<rapidjson::SchemaDocument>(tool["parameters"]);
    }

    bool valid(slice name, slice text)
    {
        auto found = schemas_.find(std::string_view(name.p, name.n));
        return found != schemas_.end() && checker_.valid(*found->second, text);
    }

  private:
    SchemaChecker checker_;
    rapidjson::Document file_;
    std::map<std::string, std::unique_ptr<rapidjson::SchemaDocument>, std::less<>> schemas_;
};

#endif
