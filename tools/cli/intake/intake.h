#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/ingest_settings.h"
#include "ingest/gaps.h"
#include "ingest/load_source.h"
#include "record/time_parser.h"
#include "tools/cli/command.h"

// The commands that bring files in and account for them, and what they share.
namespace cdrstore {

ExitCode RunLoad(Invocation& invocation);
ExitCode RunDryLoad(Invocation& invocation, std::span<const LoadSource> sources);
ExitCode RunReplace(Invocation& invocation);
ExitCode RunWithdraw(Invocation& invocation);
ExitCode RunRetry(Invocation& invocation);
ExitCode RunFiles(Invocation& invocation);
ExitCode RunRejects(Invocation& invocation);
ExitCode RunVerify(Invocation& invocation);

// The values of the argument ID, each once.
std::vector<LoadId> IdArguments(const Invocation& invocation);

// Whether a file's name, or its last part, is `pattern` or matches it as a shell would.
bool NameMatches(const std::string& pattern, std::string_view name);

// Prints a JSON array of flat objects, one a line.
class JsonList {
 public:
  explicit JsonList(Output& output) : output_(output) {}

  JsonList& Text(std::string_view key, std::string_view text);
  JsonList& Number(std::string_view key, uint64_t number);
  JsonList& Raw(std::string_view key, std::string_view json);
  void EndObject();
  void Finish();

 private:
  Output& output_;
  std::string object_;
  bool first_ = true;
};

void PrintEntryJson(const LedgerEntry& entry, const IngestSettings& settings,
                    const TimeParser& clock, JsonList& json);
void PrintGapTable(Output& output, const std::vector<Gap>& gaps, const TimeParser& clock);

}  // namespace cdrstore
