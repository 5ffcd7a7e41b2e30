#include "ingest/read/file_reading.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace cdrstore {

FileReading::FileReading(const LoadSource& source, const IngestSettings& settings,
                         const RecordRules& rules, Options options)
    : source_(source),
      limits_(settings.limits),
      rules_(rules),
      options_(std::move(options)),
      input_(source, settings, rules, options_.prefixes),
      entry_{.id = options_.id, .name = source.name, .started_at = UnixNow()},
      duplicates_(options_.duplicate_capacity, options_.temporary_folder) {}

void FileReading::Work(ReadingBuffers& buffers, const RowSink& on_rows) {
  std::optional<ChunkParser> parser;
  while (!refused_) {
    std::optional<Chunk> chunk;
    try {
      chunk = input_.Next(buffers.chunk);
      if (!chunk) return;
      if (!parser) parser.emplace(input_.format(), rules_, options_.id);
      parser->Parse(*chunk, buffers.parsed);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kFailed) throw;
      const std::lock_guard lock(mutex_);
      Refuse(error.what());
      return;
    }
    Count(chunk->index, buffers.parsed);
    if (!refused_) on_rows(buffers.parsed.rows, chunk->lines.size());
  }
}

void FileReading::Refuse(const std::string& reason) {
  if (!refused_.exchange(true)) entry_.note = reason;
}

void FileReading::Count(size_t index, ParsedChunk& parsed) {
  const std::lock_guard lock(mutex_);
  entry_.read += parsed.rows.size() + parsed.rejects.size();
  entry_.rejected += parsed.rejects.size();
  for (const auto& [month, rows] : parsed.rows_by_month) entry_.stored_by_month[month] += rows;
  for (const RejectedLine& line : parsed.rejects) {
    ++entry_.rejected_by_reason[std::string(line.reason)];
  }
  evidence_.Add(parsed.evidence);
  duplicates_.Add(parsed.prints);
  CheckLimits();
  waiting_[index] = {parsed.lines, std::move(parsed.rejects)};
  PassOnRejects();
}

void FileReading::PassOnRejects() {
  for (; !waiting_.empty() && waiting_.begin()->first == chunks_passed_; ++chunks_passed_) {
    ChunkEnd end = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (!source_.lines_of) {
      for (RejectedLine& line : end.rejects) line.number += lines_passed_;
    }
    lines_passed_ += end.lines;
    if (!end.rejects.empty() && options_.on_rejects) options_.on_rejects(end.rejects);
  }
}

void FileReading::CheckLimits() {
  if (entry_.stored_by_month.size() > limits_.months) {
    Refuse(fmt::format("its records span more than the limit of {} months (ingest.limits.months)",
                       limits_.months));
  }
  if (entry_.rejected <= limits_.rejects) return;
  auto faults = entry_.rejected_by_reason;
  const uint64_t expired = std::exchange(faults[std::string(reject::kExpiredMonth)], 0);
  if (entry_.rejected - expired <= limits_.rejects) return;
  const auto commonest =
      std::max_element(faults.begin(), faults.end(),
                       [](auto& left, auto& right) { return left.second < right.second; });
  Refuse(fmt::format("more lines are bad than the limit of {} (ingest.limits.rejects), mostly: {}",
                     limits_.rejects, commonest->first));
}

void FileReading::CheckWhole() {
  if (const auto declared = input_.declared_records(); declared && *declared != entry_.read) {
    Refuse(fmt::format("its trailer counts {} records, but it holds {}", *declared, entry_.read));
  }
  if (evidence_.SuggestsAnotherEncoding()) Refuse(fmt::format("it is {}", reject::kNotUtf8));
}

LedgerEntry FileReading::Finish() {
  if (!refused_) CheckWhole();
  if (refused_) {
    entry_ = {.id = entry_.id,
              .name = entry_.name,
              .state = LoadState::kRefused,
              .note = entry_.note,
              .started_at = entry_.started_at};
  } else {
    for (const auto& [month, count] : duplicates_.CountByMonth()) {
      entry_.stored_by_month[month] -= count;
      entry_.duplicate += count;
    }
    entry_.stored = entry_.read - entry_.rejected - entry_.duplicate;
    entry_.records_hash = duplicates_.set_hash();
  }
  input_.Describe(entry_);
  entry_.location = source_.location.empty() ? source_.path : source_.location;
  entry_.retry_of = source_.retry_of;
  entry_.lines_only = source_.lines_of != nullptr;
  return std::move(entry_);
}

}  // namespace cdrstore
