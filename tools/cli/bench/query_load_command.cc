#include <array>
#include <sstream>

#include "base/text.h"
#include "base/threads.h"
#include "tools/cli/bench/bench_commands.h"
#include "tools/cli/bench/query_load.h"
#include "tools/cli/bench/traffic.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/query/request_options.h"

namespace cdrstore {
namespace {

struct Percentile {
  std::string_view name;
  double percent;
};

constexpr std::array<Percentile, 5> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p999", 99.9}, {"max", 100}}};

std::vector<std::string> ReadNumberList(const std::filesystem::path& path) {
  std::istringstream text(ReadFile(path));
  std::vector<std::string> numbers(std::istream_iterator<std::string>(text), {});
  if (numbers.empty()) throw Error(ErrorKind::kInvalid, "{} holds no numbers", path.string());
  return numbers;
}

QueryLoad ReadQueryLoad(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.Has("--numbers") && arguments.Has("--subscribers")) {
    throw Error(ErrorKind::kInvalid, "give either --numbers or --subscribers");
  }
  // With a number of requests, only a time that was asked for ends the run early.
  const uint64_t usual_seconds = arguments.Has("--requests") ? kSecondsPerDay : 10;
  QueryLoad load{.server = ReadClientOptions(invocation),
                 .request = ReadRequestOptions(invocation),
                 .subscribers = arguments.Number("--subscribers", 5000, 1, kMostSubscribers),
                 .seed = arguments.Number("--seed", 1),
                 .connections = arguments.Number("--connections", 8, 1, 60'000),
                 .threads = arguments.Number("--threads", CoreCount(), 1, 1024),
                 .pipeline = arguments.Number("--pipeline", 1, 1, 10'000),
                 .rate = arguments.Number("--rate", 0, 1, 100'000'000),
                 .duration = std::chrono::seconds(
                     arguments.Number("--seconds", usual_seconds, 1, 30 * kSecondsPerDay)),
                 .requests = arguments.Number("--requests", INT64_MAX, 1)};
  if (arguments.Has("--numbers")) {
    load.numbers = ReadNumberList(invocation.Resolve(arguments.Text("--numbers")));
  }
  return load;
}

double PerSecond(uint64_t count, const QueryLoadResult& result) {
  return static_cast<double>(count) / result.seconds;
}

void PrintLoadAsJson(const QueryLoadResult& result, Output& out) {
  uint64_t failed = 0;
  for (const auto& [code, failure] : result.failures) failed += failure.count;
  out.Print(R"({{"seconds":{:.6f},"replies":{},"failed":{},"per_second":{:.1f})", result.seconds,
            result.latency.count(), failed, PerSecond(result.latency.count(), result));
  out.Print(R"(,"lines":{},"bytes":{})", result.lines, result.bytes);
  for (const auto& [name, percent] : kPercentiles) {
    out.Print(R"(,"{}_ms":{:.4f})", name, result.latency.Milliseconds(percent));
  }
  out.Write("}\n");
}

void PrintLoadAsText(const QueryLoadResult& result, Output& out) {
  out.Print("replies  {} in {:.1f} s, {:.0f} a second\n", result.latency.count(), result.seconds,
            PerSecond(result.latency.count(), result));
  out.Print("lines    {}, {:.0f} and {} a second\nlatency", result.lines,
            PerSecond(result.lines, result),
            FormatBytes(static_cast<uint64_t>(PerSecond(result.bytes, result))));
  for (const auto& [name, percent] : kPercentiles) {
    out.Print("  {} {:.3f} ms", name, result.latency.Milliseconds(percent));
  }
  out.Write("\n");
}

ExitCode Bench(Invocation& invocation) {
  const QueryLoad load = ReadQueryLoad(invocation);
  const QueryLoadResult result = RunQueryLoad(load, ProgressBar(invocation, "Asking").progress());
  (invocation.arguments.Has("--json") ? PrintLoadAsJson : PrintLoadAsText)(result, invocation.out);
  invocation.out.Flush();
  for (const auto& [code, failure] : result.failures) {
    invocation.err.Print("{} requests failed with {}: {}\n", failure.count, Printable(code),
                         Printable(failure.message));
  }
  if (result.lines == 0 && result.latency.count() > 0) {
    invocation.err.Write("Every answer was empty; check the subscribers and the period\n");
  }
  return result.failures.empty() ? ExitCode::kDone : ExitCode::kFailed;
}

}  // namespace

Command BenchCommand() {
  std::vector<Option> options = {
      {"--subscribers", "N", "Ask for the first N numbers of `generate` (default: 5000)"},
      {"--numbers", "FILE", "Ask for the numbers in this file instead, one a line"},
      {"--connections", "N", "Connections to the server (default: 8)"},
      {"--threads", "N", "Threads that share them (default: one a core)"},
      {"--pipeline", "N", "Unanswered requests on each connection (default: 1)"},
      {"--rate", "N", "Requests a second, timed from when each was due (default: flat out)"},
      {"--seconds", "N", "Send for this long (default: 10)"},
      {"--requests", "N", "Send this many"},
      {"--seed", "N", "Another seed asks in another order (default: 1)"},
      {"--json", "", "Print the figures as JSON"}};
  for (const auto& more : {RequestOptions(), ServerOptions()}) {
    options.insert(options.end(), more.begin(), more.end());
  }
  return {.name = "bench",
          .summary = "Ask a server for random subscribers, and report its rate and latency",
          .options = options,
          .run = Bench,
          .needs_store = NeedsNoStore};
}

}  // namespace cdrstore
