#include "config/hbase_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace cdrstore {
namespace {

struct StrategyNames {
  std::string_view strategy;
  std::string_view split;  // The one whose points are written as the keys begin.
  std::string_view keys_begin_with;
};

constexpr std::array<StrategyNames, 3> kStrategies{{
    {"reverse", "DecimalStringSplit", "decimal digits"},
    {"hash", "HexStringSplit", "hexadecimal digits"},
    {"salt", "UniformSplit", "a byte of any value"},
}};

const StrategyNames& NamesOf(KeyStrategy strategy) {
  return kStrategies.at(static_cast<size_t>(strategy));
}

void ReadKeysAndRegions(Section& hbase, HbaseSettings& settings) {
  KeySettings& keys = settings.keys;
  hbase.ReadChoice("key_strategy", keys.strategy,
                   {{kStrategies[0].strategy, KeyStrategy::kReverse},
                    {kStrategies[1].strategy, KeyStrategy::kHash},
                    {kStrategies[2].strategy, KeyStrategy::kSalt}});
  hbase.Read("subscriber_width", keys.subscriber_width, 8, 32);
  hbase.Read("type_width", keys.type_width, 0, 16);
  hbase.Read("salt_buckets", keys.salt_buckets, 1, 128);
  hbase.Read("regions", settings.regions, 1, 4096);

  KeyStrategy split_for = keys.strategy;
  hbase.ReadChoice("split", split_for,
                   {{kStrategies[0].split, KeyStrategy::kReverse},
                    {kStrategies[1].split, KeyStrategy::kHash},
                    {kStrategies[2].split, KeyStrategy::kSalt}});
  const StrategyNames& names = NamesOf(keys.strategy);
  if (split_for != keys.strategy) {
    hbase.Problem("split", fmt::format("{} would leave regions empty or overloaded, as `{}` keys "
                                       "begin with {}; use {}",
                                       NamesOf(split_for).split, names.strategy,
                                       names.keys_begin_with, names.split));
  }
  if (keys.strategy == KeyStrategy::kSalt && keys.salt_buckets % settings.regions != 0) {
    hbase.Problem("regions", fmt::format("{} salt buckets would leave some of {} regions empty or "
                                         "overloaded; make salt_buckets a multiple of regions",
                                         keys.salt_buckets, settings.regions));
  }
}

void ReadPositiveDuration(Section& hbase, std::string_view key, std::chrono::milliseconds& value) {
  hbase.Read(key, value);
  if (value.count() <= 0 || value > std::chrono::days(7)) {
    hbase.Problem(key, "must be more than 0 and at most 7d");
  }
}

}  // namespace

std::string KeySettings::ToString() const {
  return fmt::format(
      "key_strategy: {}, subscriber_width: {}, type_width: {}{}", NamesOf(strategy).strategy,
      subscriber_width, type_width,
      strategy == KeyStrategy::kSalt ? fmt::format(", salt_buckets: {}", salt_buckets) : "");
}

HbaseSettings ReadHbaseSettings(Section& hbase) {
  HbaseSettings settings;
  hbase.Read("gateways", settings.gateways);
  if (settings.gateways.empty()) hbase.Problem("gateways", "expected at least one HOST:PORT");

  hbase.Read("namespace", settings.table_namespace);
  const std::string& name = settings.table_namespace;
  const auto legal = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || name == "hbase" || !std::all_of(name.begin(), name.end(), legal)) {
    hbase.Problem("namespace", "expected letters, digits and _, and not HBase's own `hbase`");
  }

  ReadKeysAndRegions(hbase, settings);
  ReadPositiveDuration(hbase, "read_timeout", settings.read_timeout);
  ReadPositiveDuration(hbase, "write_timeout", settings.write_timeout);
  hbase.Read("retries", settings.retries, 0, 10);
  hbase.Read("parallel_writes", settings.parallel_writes, 1, 64);
  hbase.Read("cleanup_delay", settings.cleanup_delay);
  ReadPositiveDuration(hbase, "abandon_after", settings.abandon_after);
  return settings;
}

}  // namespace cdrstore
