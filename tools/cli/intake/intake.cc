#include "tools/cli/intake/intake.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ingest/folders.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

void AppendJsonText(std::string& out, std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), plain)) {
    out.append("\"").append(text).append("\"");
  } else {
    AppendJsonString(out, Legible(text));
  }
}

std::string CountsAsJson(const auto& counts, const auto& key_text) {
  std::string json = "{";
  for (const auto& [key, count] : counts) {
    if (json.size() > 1) json += ',';
    AppendJsonText(json, key_text(key));
    json.append(":").append(std::to_string(count));
  }
  return json + "}";
}

}  // namespace

std::vector<LoadId> IdArguments(const Invocation& invocation) {
  std::set<LoadId> ids;
  for (const std::string& text : invocation.arguments.All("ID")) {
    const auto id = ParseInteger<LoadId>(text);
    if (!id) throw Error(ErrorKind::kInvalid, "'{}' is not a file's id; `files` lists them", text);
    ids.insert(*id);
  }
  return {ids.begin(), ids.end()};
}

bool NameMatches(const std::string& pattern, std::string_view name) {
  const std::string_view base = name.substr(name.rfind('/') + 1);
  if (pattern == name || pattern == base) return true;
  if (pattern.find_first_of("*?[") == std::string::npos) return false;
  const std::string whole(name);
  return fnmatch(pattern.c_str(), whole.c_str(), 0) == 0 ||
         (base != name && fnmatch(pattern.c_str(), &whole[name.size() - base.size()], 0) == 0);
}

JsonList& JsonList::Raw(std::string_view key, std::string_view json) {
  object_.append(object_.empty() ? "{\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

JsonList& JsonList::Text(std::string_view key, std::string_view text) {
  AppendJsonText(Raw(key, "").object_, text);
  return *this;
}

JsonList& JsonList::Number(std::string_view key, uint64_t number) {
  return Raw(key, std::to_string(number));
}

void JsonList::EndObject() {
  output_.Write(std::exchange(first_, false) ? "[\n" : ",\n");
  output_.Write(object_ += '}');
  object_.clear();
}

void JsonList::Finish() { output_.Write(first_ ? "[]\n" : "\n]\n"); }

void PrintEntryJson(const LedgerEntry& entry, const IngestSettings& settings,
                    const TimeParser& clock, JsonList& json) {
  const auto time = [&](std::string_view key, int64_t seconds) {
    if (seconds != 0) json.Text(key, FormatTime(clock.FromUnix(seconds)));
  };
  json.Number("id", entry.id).Text("name", entry.name).Text("state", StateName(entry.state));
  json.Number("read", entry.read).Number("stored", entry.stored);
  json.Number("duplicate", entry.duplicate).Number("rejected", entry.rejected);
  json.Raw("months", CountsAsJson(entry.stored_by_month,
                                  [](Month month) { return std::to_string(month.yyyymm); }));
  json.Text("layout", entry.splitting.layout).Text("hash", entry.hash);
  json.Number("bytes", entry.content_bytes).Text("note", entry.note);
  json.Raw("reused_name", entry.reused_name ? "true" : "false");
  time("modified_at", entry.modified_at);
  time("started_at", entry.started_at);
  time("committed_at", entry.committed_at);
  if (const std::string& location = entry.location; !location.empty()) {
    json.Text("location", location.starts_with('/')
                              ? location
                              : RootOf(settings, entry).native() + "/" + location);
  }
  if (entry.rejected > 0) {
    json.Raw("reasons", CountsAsJson(entry.rejected_by_reason, std::identity()));
    json.Text("rejects_file", (settings.rejects / entry.rejects_file).native());
  }
  if (entry.repeat_of != 0) json.Number("repeat_of", entry.repeat_of);
  if (entry.retry_of != 0) json.Number("retry_of", entry.retry_of);
  if (entry.removed_at != 0) {
    time("removed_at", entry.removed_at);
    json.Text("removed_by", entry.removed_by).Text("removed_because", entry.removed_because);
    std::string ids;
    for (const LoadId id : entry.replaced_by) ids += (ids.empty() ? "" : ",") + std::to_string(id);
    json.Raw("replaced_by", "[" + ids + "]");
  }
  json.EndObject();
}

void PrintGapTable(Output& output, const std::vector<Gap>& gaps, const TimeParser& clock) {
  Table table(output, {{"LAYOUT"},
                       {"STREAM"},
                       {"MISSING"},
                       {"FILES", Table::Align::kRight},
                       {"AFTER"},
                       {"BEFORE"},
                       {"NOTICED"}});
  for (const Gap& gap : gaps) {
    table.Add(
        {gap.layout, Legible(gap.stream),
         gap.missing == 1 ? std::to_string(gap.first) : fmt::format("{}-{}", gap.first, gap.last),
         std::to_string(gap.missing), Legible(gap.after), Legible(gap.before),
         FormatTime(clock.FromUnix(gap.noticed_at))});
  }
  table.Flush();
}

}  // namespace cdrstore
