#include "ingest/read/duplicate_counter.h"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace cdrstore {
namespace {

constexpr uint64_t kMonthMask = (uint64_t{1} << 19) - 1;

File OpenNamelessFile(const std::filesystem::path& folder) {
  std::string path = folder / "duplicates-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw SystemError("cannot create a temporary file in", folder.native());
  ::unlink(path.c_str());
  return File::Adopt(descriptor, path);
}

}  // namespace

LinePrint LinePrint::Of(std::string_view line, Month month) {
  const XXH128_hash_t hash = XXH3_128bits(line.data(), line.size());
  return {hash.high64, (hash.low64 & ~kMonthMask) | month.yyyymm};
}

Month LinePrint::month() const { return {static_cast<uint32_t>(low & kMonthMask)}; }

DuplicateCounter::DuplicateCounter(size_t capacity, std::filesystem::path temporary_folder)
    : capacity_(capacity), temporary_folder_(std::move(temporary_folder)) {}

void DuplicateCounter::Add(std::span<const LinePrint> prints) {
  if (prints_.size() + prints.size() > capacity_) WriteSpill();
  prints_.insert(prints_.end(), prints.begin(), prints.end());
  for (const LinePrint& print : prints) set_hash_ += print.high;
}

void DuplicateCounter::WriteSpill() {
  const auto part = [](const LinePrint& print) { return print.low >> 56; };
  Spill spill{};
  for (const LinePrint& print : prints_) ++spill[part(print) + 1];
  std::partial_sum(spill.begin(), spill.end(), spill.begin());
  std::vector<LinePrint> sorted(prints_.size());
  for (Spill next = spill; const LinePrint& print : prints_) sorted[next[part(print)]++] = print;

  if (!file_.is_open()) file_ = OpenNamelessFile(temporary_folder_);
  file_.Write({reinterpret_cast<const char*>(sorted.data()), sorted.size() * sizeof(LinePrint)});
  for (uint64_t& start : spill) start += spills_.empty() ? 0 : spills_.back().back();
  spills_.push_back(spill);
  prints_.clear();
}

void DuplicateCounter::RemoveDuplicates() {
  // Open addressing. A slot holds a print's place, counted from 1.
  slots_.assign(std::bit_ceil(prints_.size() * 3 + 1), 0);
  const size_t mask = slots_.size() - 1;
  uint32_t kept = 0;
  for (const LinePrint print : prints_) {
    size_t slot = print.high & mask;
    while (slots_[slot] != 0 && prints_[slots_[slot] - 1] != print) slot = (slot + 1) & mask;
    if (slots_[slot] != 0) {
      ++duplicates_[print.month()];
      set_hash_ -= print.high;
    } else {
      prints_[kept++] = print;
      slots_[slot] = kept;
    }
  }
  prints_.resize(kept);
}

std::map<Month, uint64_t> DuplicateCounter::CountByMonth() {
  if (spills_.empty()) {
    RemoveDuplicates();
    return duplicates_;
  }
  WriteSpill();
  for (size_t part = 0; part < kParts; ++part) {
    size_t distinct = 0;
    for (const Spill& spill : spills_) {
      const size_t before = prints_.size();
      prints_.resize(before + spill[part + 1] - spill[part]);
      const auto bytes = static_cast<ssize_t>((prints_.size() - before) * sizeof(LinePrint));
      const auto offset = static_cast<off_t>(spill[part] * sizeof(LinePrint));
      if (::pread(file_.descriptor(), prints_.data() + before, bytes, offset) != bytes) {
        throw SystemError("cannot read", file_.name());
      }
      // All copies of one line are in one part, however many there are.
      if (prints_.size() < 2 * distinct + capacity_) continue;
      RemoveDuplicates();
      distinct = prints_.size();
    }
    RemoveDuplicates();
    prints_.clear();
  }
  return duplicates_;
}

}  // namespace cdrstore
