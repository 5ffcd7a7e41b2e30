#include "storage/ledger.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory_resource>
#include <mutex>
#include <set>
#include <span>

#include "base/serial.h"
#include "storage/engine.h"

namespace cdrstore {
namespace {

struct MonthCount {
  Month month;
  uint64_t records;
};

struct IndexedLoad {
  LoadSummary summary;
  std::string_view hash;
  std::span<const MonthCount> months;
  uint64_t added_in = 0;    // The number of a change,
  uint32_t position = 0;    // and the place in its list.
  uint64_t removed_in = 0;  // 0: not removed.
};

// Finds loads by a text of theirs. Only loading needs that, so it is built on first use.
class LazyLookup {
 public:
  template <typename KeyOf>
  std::vector<LoadSummary> Find(const std::deque<IndexedLoad>& loads, std::string_view key,
                                KeyOf key_of) {
    while (previous_.size() < loads.size()) {
      uint32_t& latest = latest_[key_of(loads[previous_.size()])];
      previous_.push_back(latest);
      latest = previous_.size();
    }
    std::vector<LoadSummary> found;
    const auto latest = latest_.find(key);
    for (uint32_t at = latest == latest_.end() ? 0 : latest->second; at != 0;) {
      found.push_back(loads[at - 1].summary);
      at = previous_[at - 1];
    }
    std::reverse(found.begin(), found.end());
    return found;
  }

 private:
  // Loads with one key form a chain of positions that count from 1.
  boost::unordered_flat_map<std::string_view, uint32_t, std::hash<std::string_view>> latest_;
  std::vector<uint32_t> previous_;
};

// Reads whole entries from the log, keeping the last change that added and that removed any.
class EntryReader {
 public:
  explicit EntryReader(Engine& engine) : engine_(engine) {}

  LedgerEntry Read(const IndexedLoad& load) {
    Fetch(load.added_in, adding_);
    return Complete(load, adding_);
  }

  LedgerEntry Complete(const IndexedLoad& load, const Change& adding) {
    LedgerEntry entry = adding.added.at(load.position);
    entry.state = load.summary.state;
    entry.committed_at = adding.time;
    if (load.removed_in == 0) return entry;
    Fetch(load.removed_in, removing_);
    const auto removal = std::ranges::find(removing_.removed, entry.id, &Removal::id);
    entry.removed_at = removing_.time;
    entry.removed_by = removing_.actor;
    entry.removed_because = removal->reason;
    entry.replaced_by = removal->replaced_by;
    return entry;
  }

 private:
  void Fetch(uint64_t number, Change& change) {
    if (change.number == number) return;
    engine_.ReadLog(number - 1, [&](std::string_view bytes) {
      change = Deserialize<Change>(bytes);
      return false;
    });
    if (change.number != number) {
      throw Error(ErrorKind::kDamaged, "change {} is missing from the ledger", number);
    }
  }

  Engine& engine_;
  Change adding_;
  Change removing_;
};

}  // namespace

struct Ledger::Index {
  template <typename T>
  std::span<T> Allocate(size_t count) {
    return {static_cast<T*>(arena.allocate(count * sizeof(T), alignof(T))), count};
  }

  std::string_view Keep(std::string_view text) {
    const std::span<char> kept = Allocate<char>(text.size());
    std::copy(text.begin(), text.end(), kept.begin());
    return {kept.data(), kept.size()};
  }

  void Add(const LedgerEntry& entry, const Change& change, uint32_t position) {
    const auto months = Allocate<MonthCount>(entry.stored_by_month.size());
    std::ranges::transform(entry.stored_by_month, months.begin(), [](const auto& count) {
      return MonthCount{count.first, count.second};
    });
    by_id[entry.id] = loads.size();
    loads.push_back({{entry.id, Keep(entry.name), entry.state, change.time, entry.stored,
                      entry.rejected, entry.retry_of},
                     Keep(entry.hash),
                     months,
                     change.number,
                     position});
    highest_id = std::max(highest_id, entry.id);
    if (entry.state != LoadState::kLoaded) return;
    SetSplitting(entry.id, &*splittings.insert(entry.splitting).first);
    for (const auto& [month, records] : months) stored_by_month[month] += records;
  }

  void Remove(const Removal& removal, uint64_t number) {
    const auto found = by_id.find(removal.id);
    if (found == by_id.end() || !table.IsVisible(removal.id)) {
      throw Error(ErrorKind::kDamaged,
                  "change {} of the ledger removes file {}, which is not loaded", number,
                  removal.id);
    }
    IndexedLoad& load = loads[found->second];
    load.summary.state = removal.replaced_by.empty() ? LoadState::kWithdrawn : LoadState::kReplaced;
    load.removed_in = number;
    SetSplitting(removal.id, nullptr);
    for (const auto& [month, records] : load.months) stored_by_month[month] -= records;
  }

  // Published tables share pages with this one, so a page is copied before its first change.
  void SetSplitting(LoadId id, const Splitting* splitting) {
    const size_t number = id / LoadTable::kPageSize;
    if (number >= table.pages_.size()) table.pages_.resize(number + 1);
    auto& page = table.pages_[number];
    if (private_pages.insert(number).second) {
      page = std::make_shared<LoadTable::Page>(page ? *page : LoadTable::Page{});
    }
    (*page)[id % LoadTable::kPageSize] = splitting;
  }

  std::map<Month, uint64_t> KeptMonths() const {
    std::map<Month, uint64_t> kept(stored_by_month.lower_bound(table.earliest_kept_),
                                   stored_by_month.end());
    std::erase_if(kept, [](const auto& count) { return count.second == 0; });
    return kept;
  }

  std::mutex mutex;
  std::pmr::monotonic_buffer_resource arena;
  std::deque<IndexedLoad> loads;
  boost::unordered_flat_map<LoadId, uint32_t> by_id;
  LazyLookup by_hash;
  LazyLookup by_name;
  std::set<Splitting> splittings;
  std::map<Month, uint64_t> stored_by_month;
  std::map<std::string, std::string> properties;
  LoadId highest_id = 0;
  LoadTable table;
  std::set<size_t> private_pages;

  // A lock of its own, so that a long walk over the ledger holds up no query.
  std::mutex published_mutex;
  std::shared_ptr<const LoadTable> published = std::make_shared<LoadTable>();
};

Ledger::Ledger(Engine& engine) : engine_(engine), index_(std::make_unique<Index>()) {}

Ledger::~Ledger() = default;

void Ledger::Apply(const Change& change) {
  const std::lock_guard lock(index_->mutex);
  LoadTable& table = index_->table;
  if (change.number <= table.change_number_) return;
  if (change.number != table.change_number_ + 1) {
    throw Error(ErrorKind::kDamaged, "change {} is missing from the ledger",
                table.change_number_ + 1);
  }
  for (uint32_t i = 0; i < change.added.size(); ++i) index_->Add(change.added[i], change, i);
  for (const Removal& removal : change.removed) index_->Remove(removal, change.number);
  for (const auto& [key, value] : change.properties) {
    if (value.empty()) {
      index_->properties.erase(key);
    } else {
      index_->properties[key] = value;
    }
  }
  table.earliest_kept_ = std::max(table.earliest_kept_, change.expire_before);
  table.change_number_ = change.number;
}

void Ledger::Publish() {
  const std::lock_guard lock(index_->mutex);
  auto table = std::make_shared<LoadTable>(index_->table);
  for (const auto& [month, records] : index_->KeptMonths()) table->months_.push_back(month);
  index_->private_pages.clear();
  const std::lock_guard published_lock(index_->published_mutex);
  index_->published = std::move(table);
}

std::shared_ptr<const LoadTable> Ledger::loads() const {
  const std::lock_guard lock(index_->published_mutex);
  return index_->published;
}

std::optional<LedgerEntry> Ledger::Find(LoadId id) const {
  std::unique_lock lock(index_->mutex);
  const auto found = index_->by_id.find(id);
  if (found == index_->by_id.end()) return std::nullopt;
  const IndexedLoad load = index_->loads[found->second];
  lock.unlock();
  return EntryReader(engine_).Read(load);
}

std::vector<LoadSummary> Ledger::WithHash(std::string_view hash) const {
  const std::lock_guard lock(index_->mutex);
  return index_->by_hash.Find(index_->loads, hash, [](const auto& load) { return load.hash; });
}

std::vector<LoadSummary> Ledger::WithName(std::string_view name) const {
  const std::lock_guard lock(index_->mutex);
  return index_->by_name.Find(index_->loads, name,
                              [](const auto& load) { return load.summary.name; });
}

std::vector<LoadSummary> Ledger::Summaries(const Filter& keep) const {
  const std::lock_guard lock(index_->mutex);
  std::vector<LoadSummary> kept;
  for (const IndexedLoad& load : index_->loads) {
    if (keep(load.summary)) kept.push_back(load.summary);
  }
  return kept;
}

void Ledger::ForEach(const Filter& keep,
                     const std::function<void(const LedgerEntry&)>& visit) const {
  std::deque<IndexedLoad> wanted;
  {
    const std::lock_guard lock(index_->mutex);
    std::ranges::copy_if(index_->loads, std::back_inserter(wanted), keep, &IndexedLoad::summary);
  }
  EntryReader reader(engine_);
  while (!wanted.empty()) {
    // One read of the log serves entries that lie close together.
    constexpr uint64_t kLongestSkip = 16;
    const size_t before = wanted.size();
    ReadChanges(wanted.front().added_in - 1, [&](const Change& change) {
      for (; !wanted.empty() && wanted.front().added_in == change.number; wanted.pop_front()) {
        visit(reader.Complete(wanted.front(), change));
      }
      return !wanted.empty() && wanted.front().added_in <= change.number + kLongestSkip;
    });
    if (wanted.size() == before) {
      throw Error(ErrorKind::kDamaged, "change {} is missing from the ledger",
                  wanted.front().added_in);
    }
  }
}

void Ledger::ReadChanges(uint64_t after, const std::function<bool(const Change&)>& visit) const {
  std::unique_lock lock(index_->mutex);
  const uint64_t last = index_->table.change_number_;
  lock.unlock();
  if (after >= last) return;
  engine_.ReadLog(after, [&](std::string_view bytes) {
    const auto change = Deserialize<Change>(bytes);
    return visit(change) && change.number < last;
  });
}

std::string Ledger::Property(const std::string& key) const {
  const std::lock_guard lock(index_->mutex);
  const auto found = index_->properties.find(key);
  return found == index_->properties.end() ? "" : found->second;
}

std::map<Month, uint64_t> Ledger::StoredByMonth() const {
  const std::lock_guard lock(index_->mutex);
  return index_->KeptMonths();
}

LoadId Ledger::highest_id() const {
  const std::lock_guard lock(index_->mutex);
  return index_->highest_id;
}

}  // namespace cdrstore
