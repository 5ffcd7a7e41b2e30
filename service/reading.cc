#include "service/reading.h"

#include <map>
#include <optional>

#include "protocol/cursor.h"
#include "record/subscriber.h"
#include "service/admission.h"
#include "service/audit.h"
#include "service/service.h"
#include "service/totals.h"

namespace cdrstore {
namespace {

// A fraction of a millisecond of work, however few lines come of it.
constexpr size_t kRowsInPortion = 1024;
constexpr std::string_view kHiddenType = "*";

std::string_view ActionOf(const Request& request) {
  return request.wanted == Wanted::kTotals ? "totals" : "query";
}

Request Normalized(Request request, const Config& config) {
  request.subscriber =
      std::string(NormalizeSubscriber(request.subscriber, config.storage.country_code));
  request.type = std::string(TrimKey(request.type));
  return request;
}

}  // namespace

class Reading::State {
 public:
  State(Service& service, const Caller& caller, std::string_view action, Request request)
      : service_(service),
        config_(service.config()),
        audited_(service, caller, action, Normalized(std::move(request), *config_)),
        request_(audited_.request()) {
    Auditing([&] { Start(); });
  }

  bool ReadPortion(size_t bytes, const Visitor& hold) {
    return Auditing([&] {
      const uint64_t before = records_;
      const bool complete = Advance(bytes, hold);
      if (!complete) audited_.Begin();
      audited_.Count(records_ - before);
      if (complete) audited_.Finish();
      return complete;
    });
  }

  void ReadAll(const Visitor& visit) {
    Auditing([&] {
      audited_.Begin();
      try {
        for (bool complete = false; !complete;) complete = Advance(SIZE_MAX, visit);
      } catch (...) {
        audited_.Count(records_);
        throw;
      }
      audited_.Count(records_);
      audited_.Finish();
    });
  }

  void Shrink() { scan_.reset(); }
  const Done& done() const { return done_; }
  std::vector<NamedField> Fields() { return ViewOf(*row_).Fields(row_->text); }
  std::span<const LoadId> loads() const { return scan_->loads(); }

 private:
  template <typename Step>
  std::invoke_result_t<Step> Auditing(Step step) {
    try {
      return step();
    } catch (const std::exception& error) {
      audited_.Fail(error);
      throw;
    }
  }

  void Start() {
    admitted_ = Admit(service_, *config_, audited_.caller(), request_);
    if (request_.wanted == Wanted::kTotals) {
      measurer_.emplace(*config_, admitted_.column);
    } else if (!request_.cursor.empty()) {
      CursorPlace place = Seal().Open(request_.cursor);
      resume_after_ = {place.time, std::move(place.type), place.fingerprint};
    }
  }

  bool Advance(size_t bytes, const Visitor& visit) {
    if (!scanned_) scanned_ = Scan(bytes, visit);
    if (!scanned_) return false;
    scan_.reset();
    for (size_t sent = 0; !totals_.empty() && sent < bytes; totals_.erase(totals_.begin())) {
      const std::string line = FormatTotalsLine(totals_.begin()->first, totals_.begin()->second);
      visit(line);
      sent += line.size() + 1;
      ++done_.lines;
    }
    return totals_.empty();
  }

  // True at the end of the range or the page. It filters by type here, not in the scan, so that a
  // rare type cannot make a portion long.
  bool Scan(size_t bytes, const Visitor& visit) {
    if (!scan_) {
      scan_.emplace(
          ScanRecords(admitted_.snapshot, {.range = admitted_.range, .after = resume_after_}));
    }
    size_t sent = 0;
    for (size_t rows = 0; rows < kRowsInPortion && sent < bytes; ++rows) {
      row_ = scan_->Next();
      if (row_ == nullptr) return true;
      if (!request_.type.empty() && row_->type != request_.type) continue;
      if (page_end_) {
        done_.cursor = Seal().Seal({page_end_->time, page_end_->type, page_end_->fingerprint});
        return true;
      }
      if (measurer_) {
        AddToTotals(*row_);
      } else {
        sent += Show(*row_, visit) + 1;
      }
    }
    resume_after_ = Position::Of(*row_);
    return false;
  }

  size_t Show(const Row& row, const Visitor& visit) {
    const std::string_view line =
        admitted_.column != nullptr ? ViewOf(row).Line(row.text) : row.text;
    ++records_;
    visit(line);
    if (++done_.lines == request_.limit) page_end_ = Position::Of(row);
    return line.size();
  }

  void AddToTotals(const Row& row) {
    const bool hidden = admitted_.column != nullptr && !admitted_.column->shows_type;
    const std::string_view type = hidden ? kHiddenType : row.type;
    auto total = totals_.find(type);
    if (total == totals_.end()) total = totals_.emplace(type, Total()).first;
    measurer_->Add(row, *admitted_.snapshot.loads->Find(row.load), total->second);
    ++records_;
  }

  View& ViewOf(const Row& row) {
    if (!views_) views_.emplace(config_->ingest.layouts, admitted_.column);
    return views_->Of(*admitted_.snapshot.loads->Find(row.load), row.type);
  }

  // No part can hold a line feed once the request is admitted.
  CursorSeal Seal() const {
    return {service_.store().secret(),
            fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request_.column, request_.subscriber,
                        request_.from, request_.to, request_.type, request_.newest_first)};
  }

  Service& service_;
  const std::shared_ptr<const Config> config_;
  Audited audited_;
  const Request& request_;
  Admission admitted_;

  std::optional<RecordCursor> scan_;
  const Row* row_ = nullptr;
  std::optional<Position> resume_after_;
  std::optional<Position> page_end_;
  bool scanned_ = false;

  std::optional<Views> views_;
  std::optional<Measurer> measurer_;
  std::map<std::string, Total, std::less<>> totals_;
  uint64_t records_ = 0;  // Shown or summed.
  Done done_;
};

Reading::Reading(Service& service, const Caller& caller, Request request) {
  const std::string_view action = ActionOf(request);
  state_ = std::make_unique<State>(service, caller, action, std::move(request));
}

Reading::~Reading() = default;

void Reading::AuditRefusal(Service& service, const Caller& caller, const Request& request,
                           const std::exception& error) {
  Audited(service, caller, ActionOf(request), Normalized(request, *service.config())).Fail(error);
}

Done Reading::ReadAll(const Visitor& visit) {
  state_->ReadAll(visit);
  return done();
}

bool Reading::ReadPortion(size_t bytes, const Visitor& hold) {
  return state_->ReadPortion(bytes, hold);
}

void Reading::Shrink() { state_->Shrink(); }

const Done& Reading::done() const { return state_->done(); }

std::vector<NamedField> Reading::Fields() { return state_->Fields(); }

std::span<const LoadId> Reading::loads() const { return state_->loads(); }

}  // namespace cdrstore
