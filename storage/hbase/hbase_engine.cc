#include "storage/hbase/hbase_engine.h"

#include <map>
#include <mutex>

#include "storage/hbase/cleanup.h"
#include "storage/hbase/pinned_tables.h"
#include "storage/hbase/table_staging.h"

namespace cdrstore {
namespace hbase {
namespace {

class HbaseEngine final : public Engine {
 public:
  explicit HbaseEngine(const HbaseSettings& settings) : catalog_(settings) {}

  bool IsShared() const override { return true; }

  LoadId ReserveLoadIds(size_t count, LoadId floor) override {
    const auto add = [&](uint64_t amount) {
      return catalog_.client().Increment(catalog_.ledger_table(), "loads", amount);
    };
    uint64_t last = add(count);
    // A migration brings in ids that the counter never gave out.
    if (last - count < floor) last = add(floor - (last - count) + count);
    return last - count + 1;
  }

  std::unique_ptr<Staging> NewStaging() override {
    return std::make_unique<TableStaging>(catalog_, attempts_);
  }

  bool Append(uint64_t number, std::string_view change, Staging* staging) override {
    if (staging == nullptr) return log_.Append(number, change);
    return dynamic_cast<TableStaging&>(*staging).Commit(log_, number, change);
  }

  void ReadLog(uint64_t after, const std::function<bool(std::string_view)>& visit) override {
    log_.Read(after, visit);
  }

  std::shared_ptr<const Tables> Pin(uint64_t change_number) override {
    const std::lock_guard lock(pins_mutex_);
    ForgetReleasedPins();
    auto pin = pins_[change_number].lock();
    if (!pin) pins_[change_number] = pin = std::make_shared<const uint64_t>(change_number);
    return std::make_shared<PinnedTables>(catalog_, std::move(pin),
                                          log_.LastSeenEndingAt(change_number));
  }

  bool Tidy(Store& store, TidyEffort effort, const Progress& progress) override {
    return cleanup_.Run(store, effort, progress);
  }

  void VerifyChecksums() override { catalog_.Verify(); }

  void Checkpoint(const std::filesystem::path& /*folder*/) override {
    throw Error(ErrorKind::kInvalid,
                "a store on HBase is backed up with HBase's own snapshots, or copied with "
                "`cdrstore migrate`");
  }

 private:
  void ForgetReleasedPins() {
    std::erase_if(pins_, [](const auto& pin) { return pin.second.expired(); });
  }

  uint64_t OldestPin() {
    const std::lock_guard lock(pins_mutex_);
    ForgetReleasedPins();
    return pins_.empty() ? UINT64_MAX : pins_.begin()->first;
  }

  Catalog catalog_;
  SharedLog log_{catalog_};
  Attempts attempts_{catalog_};
  Cleanup cleanup_{catalog_, attempts_, [this] { return OldestPin(); }};

  std::mutex pins_mutex_;
  std::map<uint64_t, std::weak_ptr<const uint64_t>> pins_;  // By change number.
};

}  // namespace
}  // namespace hbase

std::unique_ptr<Engine> OpenHbaseEngine(const HbaseSettings& settings) {
  return std::make_unique<hbase::HbaseEngine>(settings);
}

}  // namespace cdrstore
