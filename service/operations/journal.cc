#include "service/operations/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <optional>

#include "base/file.h"
#include "base/log.h"
#include "base/serial.h"
#include "config/config.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kFrameHeadBytes = 8;
constexpr uint64_t kFrameTailBytes = 16;
constexpr uint64_t kFrameOverhead = kFrameHeadBytes + kFrameTailBytes;
constexpr size_t kJournalWriteBytes = 1 << 20;

void AppendFrame(std::string& out, Change change) {
  // The first change makes the store and is never replayed. Its secret stays in the store.
  if (change.number == 1) change.properties.clear();
  const std::string body = Serialize(change);
  AppendOrdered(out, body.size());
  out += body;
  AppendOrdered(out, body.size());
  AppendOrdered(out, Fingerprint(body));
}

class JournalFrames {
 public:
  explicit JournalFrames(const fs::path& path) : file_(path, O_RDONLY), size_(file_.Size()) {}

  // The change at `offset`, which moves past it; nothing if no sound frame starts there.
  std::optional<Change> Next(uint64_t& offset) const {
    if (size_ - offset < kFrameOverhead) return std::nullopt;
    const uint64_t length = ByteReader(At(offset, kFrameHeadBytes)).Ordered();
    if (length > size_ - offset - kFrameOverhead) return std::nullopt;
    const std::string bytes = At(offset + kFrameHeadBytes, length + kFrameTailBytes);
    ByteReader frame(bytes);
    const std::string_view body = frame.Bytes(length);
    if (frame.Ordered() != length || frame.Ordered() != Fingerprint(body)) return std::nullopt;
    offset += length + kFrameOverhead;
    return Deserialize<Change>(body);
  }

  // The last change, unless the file is empty or ends inside a frame.
  std::optional<Change> Last() const {
    if (size_ < kFrameOverhead) return std::nullopt;
    const uint64_t length = ByteReader(At(size_ - kFrameTailBytes, kFrameTailBytes)).Ordered();
    if (length > size_ - kFrameOverhead) return std::nullopt;
    uint64_t offset = size_ - kFrameOverhead - length;
    return Next(offset);
  }

  // Whether what starts at `offset` can be a frame whose writing was cut off.
  bool IsCutShort(uint64_t offset) const {
    if (size_ - offset < kFrameOverhead) return true;
    const uint64_t length = ByteReader(At(offset, kFrameHeadBytes)).Ordered();
    return (length == 0 || length > size_ - offset - kFrameOverhead) && !Last();
  }

  uint64_t size() const { return size_; }

 private:
  std::string At(uint64_t offset, size_t count) const {
    std::string bytes(count, '\0');
    if (lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_SET) < 0) {
      throw SystemError("cannot read", file_.name());
    }
    file_.Read(bytes);
    return bytes;
  }

  File file_;
  uint64_t size_;
};

class JournalWriter {
 public:
  JournalWriter(const Ledger& ledger, fs::path path) : ledger_(ledger), path_(std::move(path)) {}

  void CatchUp(bool may_set_aside) {
    try {
      std::optional<uint64_t> written = LastWritten();
      if (!written && !may_set_aside) return;
      if (!written) SetAside();
      AppendAfter(written.value_or(0));
    } catch (const std::exception& error) {
      Log(LogLevel::kError, "the journal is behind, so a replay would miss recent changes: {}",
          error.what());
    }
  }

 private:
  // The number of the journal's last change; nothing if it is not one of this store's.
  std::optional<uint64_t> LastWritten() const {
    if (!fs::exists(path_)) return 0;
    std::optional<Change> last = JournalFrames(path_).Last();
    if (!last) {
      try {
        fs::resize_file(path_,
                        ReadJournal(path_, [&](Change change) { last = std::move(change); }));
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kDamaged) throw;
        return std::nullopt;
      }
    }
    if (!last) return 0;
    if (ChangeMark(ledger_, last->number) != ChangeMark(*last)) return std::nullopt;
    return last->number;
  }

  void SetAside() const {
    fs::path aside;
    for (int n = 1; aside.empty() || fs::exists(aside); ++n) {
      aside = fmt::format("{}.superseded-{}", path_.string(), n);
    }
    fs::rename(path_, aside);
    Log(LogLevel::kWarning, "the journal does not match this store, and is kept as {}",
        aside.string());
  }

  void AppendAfter(uint64_t written) const {
    if (written == ledger_.loads()->change_number()) return;
    if (written == 0) MakeDirectories(path_.parent_path());
    const File file(path_, O_WRONLY | O_CREAT | O_APPEND);
    std::string frames;
    ledger_.ReadChanges(written, [&](const Change& change) {
      AppendFrame(frames, change);
      if (frames.size() >= kJournalWriteBytes) file.Write(std::exchange(frames, {}));
      return true;
    });
    file.Write(frames);
    file.Sync();
    if (written == 0) SyncDirectory(path_.parent_path());
  }

  const Ledger& ledger_;
  fs::path path_;
};

}  // namespace

std::string StoreId(const Store& store) {
  // A part of the hash, so that the id tells next to nothing about the secret.
  return fmt::format("{:012x}", Fingerprint(store.secret()) >> 16);
}

uint64_t ChangeMark(const Change& change) {
  std::string facts = Serialize(change.number) + Serialize(change.time) +
                      Serialize(change.removed) + Serialize(change.expire_before);
  for (const LedgerEntry& entry : change.added) facts += Serialize(entry.id) + entry.hash;
  return Fingerprint(facts);
}

uint64_t ChangeMark(const Ledger& ledger, uint64_t number) {
  uint64_t mark = 0;
  if (number == 0 || number > ledger.loads()->change_number()) return mark;
  ledger.ReadChanges(number - 1, [&](const Change& change) {
    mark = ChangeMark(change);
    return false;
  });
  return mark;
}

fs::path JournalPath(const Config& config, const Store& store) {
  fs::path folder = config.operations.journal;
  if (folder.empty()) folder = (config.ingest.archive / "").parent_path().concat(".journal");
  return folder / (StoreId(store) + ".log");
}

void KeepJournal(Store& store, const fs::path& path) {
  JournalWriter writer(store.ReadLedger(), path);
  // Merely looking at a restored store must leave its journal fit for a replay.
  writer.CatchUp(/*may_set_aside=*/false);
  store.Observe([writer](const Change&) mutable { writer.CatchUp(/*may_set_aside=*/true); });
}

uint64_t JournalLag(const Config& config, Store& store) {
  if (store.engine().IsShared()) return 0;
  const uint64_t committed = store.ReadLedger().loads()->change_number();
  try {
    const std::optional<Change> last = JournalFrames(JournalPath(config, store)).Last();
    return committed - std::min(committed, last ? last->number : 0);
  } catch (const Error&) {
    return committed;
  }
}

uint64_t ReadJournal(const fs::path& path, const std::function<void(Change)>& visit) {
  const JournalFrames frames(path);
  uint64_t offset = 0;
  while (std::optional<Change> change = frames.Next(offset)) visit(std::move(*change));
  if (!frames.IsCutShort(offset)) {
    throw Error(ErrorKind::kDamaged, "the journal {} is damaged at byte {} of {}", path.string(),
                offset, frames.size());
  }
  return offset;
}

}  // namespace cdrstore
