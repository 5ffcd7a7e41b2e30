// The plain way to keep CDRs in RocksDB: a row a record, through WriteBatch, in Snappy.
// Usage: rocksdb_rows FOLDER COMMAND..., with the commands of program_peer.py.

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <random>

#include "base/bytes.h"
#include "base/file.h"
#include "base/threads.h"

namespace cdrstore {
namespace {

using Clock = std::chrono::steady_clock;
using Words = std::span<const std::string>;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void Check(const rocksdb::Status& status) {
  if (!status.ok()) throw Error(ErrorKind::kFailed, "{}", status.ToString());
}

// Takes what comes before the next `delimiter` off `text`.
std::string_view Take(std::string_view& text, char delimiter) {
  const std::string_view taken = text.substr(0, text.find(delimiter));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string Reversed(std::string_view number) { return {number.rbegin(), number.rend()}; }

std::string KeyOf(std::string_view line) {
  std::array<std::string_view, 8> fields;
  std::string_view rest = line;
  for (std::string_view& field : fields) field = Take(rest, '|');
  std::string key = Reversed(fields[5]).append(fields[6]).append(fields[7]).append(fields[0]);
  AppendOrdered(key, std::hash<std::string_view>()(line));
  return key;
}

class Rows {
 public:
  explicit Rows(const std::string& folder) {
    rocksdb::Options options;
    options.create_if_missing = true;
    options.compression = rocksdb::kSnappyCompression;
    options.write_buffer_size = 256 << 20;
    options.max_write_buffer_number = 4;
    options.level0_file_num_compaction_trigger = 16;
    options.max_subcompactions = CoreCount();
    options.IncreaseParallelism(static_cast<int>(CoreCount()) + 1);
    rocksdb::BlockBasedTableOptions table;
    table.block_size = 16 << 10;
    table.block_cache = rocksdb::NewLRUCache(1 << 30);
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    rocksdb::DB* db = nullptr;
    Check(rocksdb::DB::Open(options, folder, &db));
    db_.reset(db);
  }

  double Load(Words files) {
    const Clock::time_point start = Clock::now();
    RunInParallel(files.size(), CoreCount(), [&](size_t i) { LoadFile(files[i]); });
    const double seconds = SecondsSince(start);
    Check(db_->Flush({}));  // The log has it all, but the next command would have to replay it.
    return seconds;
  }

  void Settle() { Check(db_->CompactRange({}, nullptr, nullptr)); }

  uint64_t Count() {
    uint64_t count = 0;
    const std::unique_ptr<rocksdb::Iterator> row(db_->NewIterator({}));
    for (row->SeekToFirst(); row->Valid(); row->Next()) ++count;
    Check(row->status());
    return count;
  }

  void Scan(const std::string& number, Words period, std::string& lines) {
    const std::string end = Reversed(number) + period[1] + "~";
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound;
    const std::unique_ptr<rocksdb::Iterator> row(db_->NewIterator(options));
    for (row->Seek(Reversed(number) + period[0]); row->Valid(); row->Next()) {
      lines.append(row->value().ToStringView()) += '\n';
    }
    Check(row->status());
  }

  double Rate(Words words) {
    std::atomic<uint64_t> queries = 0;
    const uint64_t first = std::stoull(words[2]);
    const uint64_t count = std::stoull(words[3]);
    const double seconds = std::stod(words[4]);
    const Clock::time_point start = Clock::now();
    RunInParallel(CoreCount(), CoreCount(), [&](size_t thread) {
      std::mt19937_64 random(thread);
      for (std::string lines; SecondsSince(start) < seconds; ++queries, lines.clear()) {
        Scan(std::to_string(first + random() % count), words, lines);
      }
    });
    return static_cast<double>(queries) / SecondsSince(start);
  }

 private:
  void LoadFile(const std::string& path) {
    const std::string content = ReadFile(path);
    std::vector<std::pair<std::string, std::string_view>> rows;
    for (std::string_view rest = content; !rest.empty();) {
      const std::string_view line = Take(rest, '\n');
      rows.emplace_back(KeyOf(line), line);
    }
    std::sort(rows.begin(), rows.end());
    rocksdb::WriteBatch batch;
    for (const auto& [key, line] : rows) Check(batch.Put(key, line));
    rocksdb::WriteOptions durable;
    durable.sync = true;
    durable.memtable_insert_hint_per_batch = true;
    Check(db_->Write(durable, &batch));
  }

  std::unique_ptr<rocksdb::DB> db_;
};

std::string Run(Rows& rows, const std::string& command, Words words) {
  std::string output;
  if (command == "version") {
    output = "RocksDB " + rocksdb::GetRocksVersionAsString();
  } else if (command == "load") {
    output = std::to_string(rows.Load(words));
  } else if (command == "settle") {
    rows.Settle();
  } else if (command == "count") {
    output = std::to_string(rows.Count());
  } else if (command == "records" && words.size() >= 2) {
    for (const std::string& number : words.subspan(2)) rows.Scan(number, words, output);
  } else if (command == "rate" && words.size() == 5) {
    output = std::to_string(rows.Rate(words));
  } else {
    throw Error(ErrorKind::kInvalid, "no command {} with {} arguments", command, words.size());
  }
  return output;
}

}  // namespace
}  // namespace cdrstore

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& command = words.at(2);
  cdrstore::Rows rows(words[1]);
  fmt::print("{}", cdrstore::Run(rows, command, std::span(words).subspan(3)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "rocksdb_rows: %s\n", error.what());
  return 1;
}
