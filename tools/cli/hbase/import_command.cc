#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ingest/loader.h"
#include "service/service.h"
#include "storage/hbase/foreign_table.h"
#include "tools/cli/hbase/hbase_commands.h"
#include "tools/cli/store_lock.h"

namespace cdrstore {
namespace {

// Where a part ends depends on the table alone, so a second run finds the parts to be repeats.
constexpr size_t kPartBytes = 64 << 20;

// Gathers cells as the lines of numbered files, and loads each like any other file.
class Import {
 public:
  Import(Invocation& invocation, std::string table, std::string layout)
      : invocation_(invocation),
        table_(std::move(table)),
        layout_(std::move(layout)),
        part_path_(invocation.service->store().settings().path / "import.part") {}
  ~Import() { unlink(part_path_.c_str()); }

  void Add(std::string_view key, std::string_view cell) {
    Progress{invocation_.stop}.ThrowIfStopped();
    ++cells_;
    if (cell.ends_with('\n')) cell.remove_suffix(1);
    // As two lines, either half might pass for a record.
    if (cell.find('\n') != std::string_view::npos) {
      invocation_.err.Print("Left out row {}: its record has a line break inside.\n",
                            PrintableKey(key));
      ++left_out_;
      return;
    }
    lines_.append(cell) += '\n';
    if (lines_.size() >= kPartBytes) LoadPart();
  }

  ExitCode Finish() {
    if (!lines_.empty()) LoadPart();
    invocation_.err.Print("Read {} cells of {}: {} stored, {} rejected, {} left out.\n", cells_,
                          table_, stored_, rejected_, left_out_);
    return rejected_ + left_out_ > 0 || refused_ ? ExitCode::kRejects : ExitCode::kDone;
  }

 private:
  void LoadPart() {
    unlink(part_path_.c_str());
    File(part_path_, O_WRONLY | O_CREAT | O_EXCL).Write(lines_);
    lines_.clear();
    const LoadSource source{.path = part_path_,
                            .name = fmt::format("{}.{:06}", table_, ++parts_),
                            .layout = layout_,
                            .location = "hbase:" + table_};
    const LedgerEntry entry = invocation_.service->loader()
                                  .Load(invocation_.config->ingest, {&source, 1},
                                        {.actor = invocation_.user}, {invocation_.stop})
                                  .at(0);
    invocation_.err.Print("{}: {} as file {}{}{}\n", entry.name, StateName(entry.state), entry.id,
                          entry.note.empty() ? "" : "; ", Printable(entry.note));
    stored_ += entry.stored;
    rejected_ += entry.rejected;
    refused_ |= entry.state == LoadState::kRefused;
  }

  Invocation& invocation_;
  const std::string table_;
  const std::string layout_;
  const std::filesystem::path part_path_;
  std::string lines_;
  uint64_t parts_ = 0;
  uint64_t cells_ = 0;
  uint64_t stored_ = 0;
  uint64_t rejected_ = 0;
  uint64_t left_out_ = 0;
  bool refused_ = false;
};

ExitCode ImportTable(Invocation& invocation) {
  const std::string table = invocation.arguments.Text("TABLE");
  HbaseSettings settings = invocation.config->storage.hbase;
  if (invocation.arguments.Has("--gateway")) {
    settings.gateways.clear();
    for (const std::string& gateway : invocation.arguments.All("--gateway")) {
      settings.gateways.push_back(Address::Parse(gateway));
    }
  }
  const Layout& layout = ChosenLayout(invocation);
  if (layout.header || !layout.trailer.empty()) {
    throw Error(ErrorKind::kInvalid,
                "layout {} expects a header or a trailer, which cells lack; name another --layout",
                layout.name);
  }
  const auto lock = StoreLock::TryTake(invocation.service->store().settings().path, "import.lock");
  if (!lock) throw Error(ErrorKind::kFailed, "another import-hbase is running on this store");

  Import import(invocation, table, layout.name);
  ReadForeignTable(settings, table,
                   [&](std::string_view key, std::string_view cell) { import.Add(key, cell); });
  return import.Finish();
}

}  // namespace

Command ImportHbaseCommand() {
  return {"import-hbase",
          "Load the c1:d1 cells of an existing HBase table",
          {{"TABLE", "", "TABLE or NAMESPACE:TABLE; it is only read", /*required=*/true},
           {"--layout", "NAME", "The layout of its records (default: the first)"},
           {"--gateway", "HOST:PORT", "Read from here rather than from storage.hbase.gateways",
            /*required=*/false, /*repeated=*/true}},
          ImportTable};
}

}  // namespace cdrstore
