#include <fcntl.h>

#include <algorithm>
#include <atomic>

#include "base/text.h"
#include "base/threads.h"
#include "tools/cli/bench/bench_commands.h"
#include "tools/cli/bench/sample_layouts.h"
#include "tools/cli/progress_bar.h"

namespace cdrstore {
namespace {

constexpr uint64_t kMostRecords = 10'000'000'000;
constexpr uint64_t kMostFiles = 10'000'000;
constexpr uint64_t kUsualFileRecords = 100'000;
constexpr uint64_t kUsualSubscriberRecords = 200;
constexpr uint64_t kRecordsPerWrite = 2048;

TrafficShape ReadShape(const Arguments& arguments) {
  const auto month = Month::Parse(arguments.Text("--month", "201704"));
  if (!month || month->yyyymm < 197001 || month->yyyymm > 900012) {
    throw Error(ErrorKind::kInvalid, "--month must be YYYYMM, from 197001 to 900012");
  }
  const uint64_t records = arguments.Number("--records", 1'000'000, 1, kMostRecords);
  const auto months = static_cast<int>(arguments.Number("--months", 1, 1, 120));
  const uint64_t usual = std::max<uint64_t>(1, records / months / kUsualSubscriberRecords);
  return {.records = records,
          .subscribers = arguments.Number("--subscribers", usual, 1, kMostSubscribers),
          .month = *month,
          .months = months,
          .seed = arguments.Number("--seed", 1)};
}

uint64_t ReadFileCount(const Arguments& arguments, uint64_t records) {
  const uint64_t usual = (records + kUsualFileRecords - 1) / kUsualFileRecords;
  return arguments.Number("--files", usual, 1, std::min(records, kMostFiles));
}

class Generator {
 public:
  explicit Generator(Invocation& invocation)
      : layout_(FindSampleLayout(invocation.arguments.Text("--layout", "boss"))),
        shape_(ReadShape(invocation.arguments)),
        files_(ReadFileCount(invocation.arguments, shape_.records)),
        first_(invocation.arguments.Number("--first-file", 1, 1, files_) - 1),
        end_(invocation.arguments.Number("--last-file", files_, first_ + 1, files_)),
        folder_(invocation.Resolve(invocation.arguments.Text("DIR"))),
        traffic_(shape_) {}

  void Run(const Progress& progress) {
    MakeDirectories(folder_);
    RunInParallel(end_ - first_, CoreCount(), [&](size_t i) { Publish(first_ + i, progress); });
  }

  std::string Summary() const {
    return fmt::format("Wrote {} records of {} subscribers ({} to {}) in {} files, {}, to {}",
                       records_.load(), shape_.subscribers, kFirstSubscriber,
                       kFirstSubscriber + shape_.subscribers - 1, end_ - first_,
                       FormatBytes(bytes_), Printable(folder_.string()));
  }

 private:
  uint64_t StartOf(uint64_t file) const { return file * shape_.records / files_; }

  // The watcher skips hidden names, so it never meets an unfinished file.
  void Publish(uint64_t file, const Progress& progress) {
    const std::string name = fmt::format("sample_{}_{}_{:08}.{}", shape_.month.yyyymm, shape_.seed,
                                         file + 1, layout_.extension);
    const std::filesystem::path hidden = folder_ / ("." + name + ".tmp");
    try {
      Fill(File(hidden, O_WRONLY | O_CREAT | O_TRUNC), file, progress);
      std::filesystem::rename(hidden, folder_ / name);
    } catch (...) {
      std::error_code ignored;
      std::filesystem::remove(hidden, ignored);
      throw;
    }
  }

  void Fill(const File& output, uint64_t file, const Progress& progress) {
    std::string text(layout_.header);
    for (uint64_t next = StartOf(file), end = StartOf(file + 1); next < end; text.clear()) {
      const uint64_t count = std::min(kRecordsPerWrite, end - next);
      for (uint64_t i = 0; i < count; ++i) layout_.append(traffic_.At(next++), text);
      output.Write(text);
      bytes_ += text.size();
      progress.Report(records_ += count, StartOf(end_) - StartOf(first_));
    }
  }

  SampleLayout layout_;
  TrafficShape shape_;
  uint64_t files_;
  uint64_t first_;
  uint64_t end_;
  std::filesystem::path folder_;
  Traffic traffic_;
  std::atomic<uint64_t> records_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
};

ExitCode Generate(Invocation& invocation) {
  Generator generator(invocation);
  generator.Run(ProgressBar(invocation, "Generating").progress());
  invocation.err.Print("{}\n", generator.Summary());
  return ExitCode::kDone;
}

}  // namespace

Command GenerateCommand() {
  return {.name = "generate",
          .summary = "Write made-up CDR files; the same options give the same bytes",
          .options = {{"DIR", "", "Where the files go", true},
                      {"--records", "N", "Records in all (default: 1000000)"},
                      {"--files", "N", "Files in all (default: one for each 100000 records)"},
                      {"--subscribers", "N",
                       "Numbers from 13900000000 up (default: one for each 200 records a month)"},
                      {"--month", "YYYYMM", "The first month (default: 201704)"},
                      {"--months", "N", "Months to spread the records over (default: 1)"},
                      {"--seed", "N", "Another seed gives other records (default: 1)"},
                      {"--layout", "NAME", "boss (default), or csv with a header line"},
                      {"--first-file", "N", "Write only the files from this one on"},
                      {"--last-file", "N", "Write only the files up to this one"}},
          .run = Generate,
          .needs_store = NeedsNoStore};
}

}  // namespace cdrstore
