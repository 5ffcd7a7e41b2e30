#include "tools/cli/hbase/sql_statements.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include "storage/hbase/key_format.h"

namespace cdrstore {
namespace {

using hbase::KeyFormat;

struct Dialect {
  char quote;  // Around a name.
  std::string_view split_function;
  size_t first_index;
};

constexpr Dialect kPhoenix{'"', "REGEXP_SPLIT", 1};
constexpr Dialect kHive{'`', "SPLIT", 0};

// Both dialects take backslash escapes in a string, and Java's regular expressions.
std::string Literal(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' || c == '\\' ? "\\" : "") += c;
  return literal + "'";
}

// A pattern that matches the text, and holds nothing that a SQL shell would act on.
std::string Verbatim(std::string_view text) {
  std::string pattern;
  for (const unsigned char c : text) {
    if (c >= 0x80 || std::isalnum(c) != 0 || c == ',') {
      pattern += static_cast<char>(c);
    } else {
      pattern += c == '|' || c == '$' ? fmt::format("[{:c}]", c) : fmt::format("\\x{:02x}", c);
    }
  }
  return pattern;
}

std::string Replace(const std::string& value, const std::string& pattern, std::string_view with) {
  return fmt::format("REGEXP_REPLACE({}, {}, {})", value, Literal(pattern), Literal(with));
}

// Names can come from a file's header, so only letters, digits and '_' are kept.
std::string ColumnName(std::string_view field) {
  std::string name;
  for (const unsigned char c : field) {
    name += c >= 0x80 || std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '_';
  }
  return name;
}

class SelectList {
 public:
  SelectList(const SqlMapping& mapping, const Dialect& dialect)
      : mapping_(mapping), dialect_(dialect) {}

  std::string Build() {
    const std::string subscriber = Quoted("key_subscriber");
    Add("cdr_subscriber",
        fmt::format("CASE WHEN {} LIKE '%{}' THEN {} ELSE TRIM(REVERSE({})) END", subscriber,
                    KeyFormat::kDigestMark,
                    Replace(Quoted("key_rest"),
                            fmt::format("^[^ ]* +.{{{}}}",
                                        KeyFormat::kFingerprintBytes + KeyFormat::kCheckBytes),
                            ""),
                    subscriber));
    Add("cdr_time", Quoted("key_time"));
    Add("cdr_type", Type());
    Add("cdr_text", Quoted("d1"));
    AddNamedFields();
    return list_;
  }

 private:
  static constexpr size_t kNowhere = SIZE_MAX;

  std::string Quoted(std::string_view name) const {
    return fmt::format("{0}{1}{0}", dialect_.quote, name);
  }

  void Add(std::string name, const std::string& value) {
    while (!taken_.insert(name).second) name += '_';
    list_ += fmt::format("{}  {} AS {}", list_.empty() ? "" : ",\n", value, Quoted(name));
  }

  std::string Type() const {
    return Replace(Replace(Replace(Quoted("key_rest"), " .*", ""), "!P", " "), "!Q", "!");
  }

  std::string Field(size_t position) const {
    if (position == kNowhere) return "NULL";
    const Splitting& splitting = mapping_.splitting;
    std::string record = Quoted("d1");
    if (!splitting.terminator.empty()) {
      record = Replace(record, Verbatim(splitting.terminator) + "\\s*$", "");
    }
    const std::string quote = Verbatim(splitting.quote);
    std::string delimiter = Verbatim(splitting.delimiter);
    if (!quote.empty()) delimiter += fmt::format("(?=(?:[^{0}]*{0}[^{0}]*{0})*[^{0}]*$)", quote);
    std::string field = fmt::format("{}({}, {})[{}]", dialect_.split_function, record,
                                    Literal(delimiter), position + dialect_.first_index);
    if (quote.empty()) return field;
    field = Replace(field, fmt::format("^\\s*{0}|{0}\\s*$", quote), "");
    return Replace(field, fmt::format("{0}(?={0})(.)", quote), "$1");
  }

  // A name may stand for another field in the records of some types.
  void AddNamedFields() {
    std::map<std::string, std::vector<std::string>> by_type;
    const std::vector<std::string> usual = FieldNames(mapping_.layout, mapping_.splitting, "");
    std::vector<std::string> all = usual;
    if (mapping_.layout != nullptr) {
      for (const auto& [type, shape] : mapping_.layout->types) {
        by_type[type] = FieldNames(mapping_.layout, mapping_.splitting, type);
        all.insert(all.end(), by_type[type].begin(), by_type[type].end());
      }
    }
    std::set<std::string> seen = {""};
    for (const std::string& name : all) {
      if (!seen.insert(name).second) continue;
      const auto position = [&](const std::vector<std::string>& names) -> size_t {
        const auto found = std::find(names.begin(), names.end(), name);
        return found == names.end() ? kNowhere : found - names.begin();
      };
      std::string cases;
      for (const auto& [type, names] : by_type) {
        if (position(names) == position(usual)) continue;
        cases +=
            fmt::format(" WHEN {} = {} THEN {}", Type(), Literal(type), Field(position(names)));
      }
      const std::string field = Field(position(usual));
      Add(ColumnName(name),
          cases.empty() ? field : fmt::format("CASE{} ELSE {} END", cases, field));
    }
  }

  const SqlMapping& mapping_;
  const Dialect& dialect_;
  std::set<std::string> taken_;
  std::string list_;
};

}  // namespace

std::string PhoenixStatements(const SqlMapping& mapping) {
  const HbaseSettings& hbase = mapping.hbase;
  std::string schema;
  std::string view = fmt::format("\"{}\"", mapping.month.TableName());
  if (hbase.table_namespace != "default") {
    schema = fmt::format("CREATE SCHEMA IF NOT EXISTS \"{}\";\n", hbase.table_namespace);
    view = fmt::format("\"{}\".{}", hbase.table_namespace, view);
  }
  const size_t bucket = KeyFormat(hbase.keys).bucket_bytes();
  return fmt::format(
      R"({0}CREATE VIEW IF NOT EXISTS {1} ({2}
  "key_subscriber" CHAR({3}) NOT NULL,
  "key_time" CHAR({4}) NOT NULL,
  "key_rest" VARCHAR NOT NULL,
  "c1"."d1" VARCHAR
  CONSTRAINT pk PRIMARY KEY ({5}"key_subscriber", "key_time", "key_rest"));
SELECT
{6}
FROM {1} LIMIT 10;
)",
      schema, view,
      bucket > 0 ? fmt::format("\n  \"key_bucket\" BINARY({}) NOT NULL,", bucket) : "",
      hbase.keys.subscriber_width, KeyFormat::kTimeBytes, bucket > 0 ? "\"key_bucket\", " : "",
      SelectList(mapping, kPhoenix).Build());
}

std::string HiveStatements(const SqlMapping& mapping) {
  const HbaseSettings& hbase = mapping.hbase;
  const std::string key =
      fmt::format("(?s)^.{{{}}}(.{{{}}})(.{{{}}})(.*)", KeyFormat(hbase.keys).bucket_bytes(),
                  hbase.keys.subscriber_width, KeyFormat::kTimeBytes);
  return fmt::format(R"(CREATE DATABASE IF NOT EXISTS `{0}`;
CREATE EXTERNAL TABLE IF NOT EXISTS `{0}`.`{1}_cells` (`row_key` STRING, `d1` STRING)
  STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
  WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,c1:d1')
  TBLPROPERTIES ('hbase.table.name' = '{0}:{1}');
CREATE OR REPLACE VIEW `{0}`.`{1}` AS SELECT
{2}
FROM (SELECT
  REGEXP_EXTRACT(`row_key`, '{3}', 1) AS `key_subscriber`,
  REGEXP_EXTRACT(`row_key`, '{3}', 2) AS `key_time`,
  REGEXP_EXTRACT(`row_key`, '{3}', 3) AS `key_rest`,
  `d1`
  FROM `{0}`.`{1}_cells`) `cells`;
)",
                     hbase.table_namespace, mapping.month.TableName(),
                     SelectList(mapping, kHive).Build(), key);
}

}  // namespace cdrstore
