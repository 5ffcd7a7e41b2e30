#include "tools/cli/bench/query_load.h"

#include <poll.h>
#include <sys/prctl.h>

#include <deque>
#include <future>

#include "tools/cli/bench/traffic.h"

namespace cdrstore {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::nanoseconds kLongestPoll = std::chrono::milliseconds(100);

// Part `index` of `total` split into `parts`.
uint64_t ShareOf(uint64_t total, size_t index, size_t parts) {
  return total / parts + (index < total % parts ? 1 : 0);
}

// One thread's share of the load. Polling several connections costs less CPU than a thread for
// each, which matters when the server is on the same cores.
class LoadDriver {
 public:
  LoadDriver(const QueryLoad& load, size_t index, size_t drivers)
      : load_(load),
        request_(load.request),
        dice_(load.seed, index),
        rate_(static_cast<double>(load.rate) / static_cast<double>(drivers)),
        unsent_(ShareOf(load.requests, index, drivers)) {
    for (uint64_t left = ShareOf(load.connections, index, drivers); left > 0; --left) {
      links_.push_back({Client(load.server)});
    }
    polled_.resize(links_.size());
  }

  void Run(Clock::time_point start, const Progress& progress) {
    prctl(PR_SET_TIMERSLACK, 1);  // Waking late would count as the server's latency.
    due_ = heard_ = start;
    end_ = start + load_.duration;
    Schedule();
    for (SendDue(); unanswered_ > 0 || HasMoreToSend(); SendDue()) {
      ReceiveReady();
      progress.Report(std::min(heard_ - start, end_ - start).count(), (end_ - start).count());
    }
  }

  void AddTo(QueryLoadResult& total) const {
    total.latency.Add(result_.latency);
    total.lines += result_.lines;
    total.bytes += result_.bytes;
    for (const auto& [code, failure] : result_.failures) {
      total.failures[code] = {total.failures[code].count + failure.count, failure.message};
    }
  }

 private:
  struct Link {
    Client client;
    std::deque<Clock::time_point> unanswered;
  };

  bool HasMoreToSend() const { return unsent_ > 0 && due_ < end_; }

  void Schedule() {
    if (rate_ == 0) return;
    const Seconds gap(-std::log(1 - dice_.Fraction()) / rate_);
    due_ += std::chrono::duration_cast<Clock::duration>(gap);
  }

  // Goes round the connections in turn, so that at a fixed rate all of them are used.
  void SendDue() {
    const Clock::time_point now = Clock::now();
    if (rate_ == 0) due_ = now;
    if (unanswered_ == 0) heard_ = now;
    while (HasMoreToSend() && due_ <= now && HasRoom()) {
      Link& link = links_[turn_++ % links_.size()];
      if (link.unanswered.size() == load_.pipeline) continue;
      request_.subscriber = load_.numbers.empty()
                                ? std::to_string(kFirstSubscriber + dice_.Below(load_.subscribers))
                                : load_.numbers[dice_.Below(load_.numbers.size())];
      link.client.Send(request_);
      link.unanswered.push_back(due_);
      ++unanswered_;
      --unsent_;
      Schedule();
    }
    for (Link& link : links_) link.client.Flush();
  }

  bool HasRoom() const { return unanswered_ < links_.size() * load_.pipeline; }

  void ReceiveReady() {
    for (size_t i = 0; i < links_.size(); ++i) {
      polled_[i] = {links_[i].unanswered.empty() ? -1 : links_[i].client.descriptor(), POLLIN, 0};
    }
    std::chrono::nanoseconds wait = kLongestPoll;
    if (HasMoreToSend() && HasRoom()) wait = std::clamp(due_ - Clock::now(), {}, kLongestPoll);
    const timespec timeout{.tv_sec = 0, .tv_nsec = wait.count()};
    if (ppoll(polled_.data(), polled_.size(), &timeout, nullptr) < 0 && errno != EINTR) {
      throw SystemError("cannot wait for", "the server");
    }
    for (size_t i = 0; i < links_.size(); ++i) {
      if (polled_[i].revents == 0) continue;
      do {
        ReceiveOne(links_[i]);
      } while (!links_[i].unanswered.empty() && links_[i].client.has_input());
    }
    if (Clock::now() - heard_ > load_.server.timeout) {
      throw Error(ErrorKind::kFailed, "the server has stopped answering");
    }
  }

  void ReceiveOne(Link& link) {
    try {
      const auto count = [this](std::string_view body) { result_.bytes += body.size(); };
      result_.lines += link.client.ReceiveBodies(count).lines;
      result_.latency.Add(Clock::now() - link.unanswered.front());
    } catch (const RequestError& error) {
      if (error.code().empty()) throw;
      QueryLoadResult::Failure& failure = result_.failures[error.code()];
      failure = {failure.count + 1, error.what()};
    }
    heard_ = Clock::now();
    link.unanswered.pop_front();
    --unanswered_;
  }

  const QueryLoad& load_;
  Request request_;
  Dice dice_;
  double rate_;
  uint64_t unsent_;
  std::deque<Link> links_;
  std::vector<pollfd> polled_;
  size_t turn_ = 0;
  size_t unanswered_ = 0;
  Clock::time_point due_;
  Clock::time_point end_;
  Clock::time_point heard_;  // Since when the server has owed a reply and sent none.
  QueryLoadResult result_;
};

QueryLoadResult Drive(const QueryLoad& load, const Progress& progress) {
  const size_t threads = std::min(load.connections, load.threads);
  std::deque<LoadDriver> drivers;
  for (size_t i = 0; i < threads; ++i) drivers.emplace_back(load, i, threads);

  const Clock::time_point start = Clock::now();
  std::vector<std::future<void>> runs;
  runs.reserve(threads);
  for (LoadDriver& driver : drivers) {
    runs.push_back(std::async(std::launch::async, &LoadDriver::Run, &driver, start, progress));
  }
  for (std::future<void>& run : runs) run.get();

  QueryLoadResult result{.seconds = Seconds(Clock::now() - start).count()};
  for (const LoadDriver& driver : drivers) driver.AddTo(result);
  return result;
}

}  // namespace

QueryLoadResult RunQueryLoad(const QueryLoad& load, const Progress& progress) {
  try {
    return Drive(load, progress);
  } catch (const RequestError& error) {
    throw Error(ErrorKind::kFailed, "{}", error.what());
  }
}

}  // namespace cdrstore
