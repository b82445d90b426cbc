// The one file that includes nlohmann-json, which is slow to compile.
#include <nlohmann/json.hpp>

#include <ostream>

#include "record.hpp"

namespace lowrank::tool {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
    Json operator()(std::monostate /*none*/) const { return nullptr; }
    Json operator()(const Value& value) const { return std::visit(*this, value); }

    Json operator()(const Record& record) const {
        Json object = Json::object();
        for (const Record::Entry& entry : record.entries()) {
            object[entry.name] = std::visit(*this, entry.content);
        }
        return object;
    }

    Json operator()(const std::vector<Record>& rows) const {
        Json array = Json::array();
        for (const Record& row : rows) array.push_back((*this)(row));
        return array;
    }

    template <class Plain>
    Json operator()(const Plain& plain) const {
        return plain;
    }
};

}  // namespace

void print_json(std::ostream& out, const Record& record) {
    // File names need not be UTF-8.
    out << ToJson()(record).dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace lowrank::tool
