#include "config/config.h"

#include <gmock/gmock.h>

#include "tests/support/errors.h"

namespace cdrstore {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST(Config, PathsStartAtTheFolderOfTheFile) {
  const Config config = ParseConfig("storage: {path: ../data/}", "c.yaml", "/etc/cdr");
  EXPECT_EQ(config.storage.path, "/etc/data");
  EXPECT_EQ(config.ingest.directory, "/etc/cdr/var/drop");
}

TEST(Config, ReadsAFileSavedOnWindows) {
  const Config config =
      ParseConfig("\xEF\xBB\xBFtime_zone: UTC\r\nstorage:\r\n  memory: 2GiB\r\n", "c.yaml", "/");
  EXPECT_EQ(config.storage.time_zone, "UTC");
  EXPECT_EQ(config.storage.memory_bytes, uint64_t{2} << 30);
}

TEST(Config, NamesTheLineOfBrokenYaml) {
  EXPECT_THAT([] { ParseConfig("time_zone: UTC\nstorage: [a\n", "c.yaml", "/"); },
              Fails(ErrorKind::kInvalid, "c.yaml:3: not valid YAML"));
}

TEST(Config, IgnoresNoSettingsBelowADocumentMarker) {
  EXPECT_EQ(ParseConfig("---\ntime_zone: UTC\n---\n", "c.yaml", "/").storage.time_zone, "UTC");
  EXPECT_THAT([] { ParseConfig("time_zone: UTC\n---\nclients: []\n", "c.yaml", "/"); },
              Fails(ErrorKind::kInvalid, "c.yaml:3: a second YAML document"));
}

TEST(Config, KeepsTheAuditTrailOutOfTheDropDirectory) {
  EXPECT_THAT([] { ParseConfig("ingest: {directory: var}", "c.yaml", "/"); },
              Fails(ErrorKind::kInvalid, "audit: /var/audit must not be inside ingest.directory"));
}

TEST(Section, ListsEveryProblemWithLineAndKey) {
  Section root = Section::Parse(
      "time_zone: Mars/Olympus\n"
      "storage:\n"
      "  engine: sqlite\n"
      "  pth: here\n"
      "  memory: 1MiB\n"
      "  retention_months: -1\n"
      "  engine: hbase\n"
      "  hbase: {gateways: [nowhere]}\n",
      "c.yaml", "/");
  ReadStorageSettings(root);
  EXPECT_THAT(root.Problems(),
              ElementsAre(StartsWith("c.yaml:1: time_zone: not a zone"),
                          "c.yaml:3: storage.engine: 'sqlite' is not one of rocksdb, hbase",
                          StartsWith("c.yaml:4: storage.pth: unknown key"),
                          "c.yaml:5: storage.memory: must be at least 128.0 MiB",
                          StartsWith("c.yaml:6: storage.retention_months: '-1' is not"),
                          "c.yaml:7: storage.engine: given twice",
                          StartsWith("c.yaml:8: storage.hbase.gateways: 'nowhere' is not")));
}

TEST(Section, ReadsDurationsWithUnits) {
  Section root = Section::Parse("a: 250ms\nb: 2\nc: 1h\nd: soon", "c.yaml", "/");
  std::vector<int64_t> read;
  for (const char* key : {"a", "b", "c", "d", "absent"}) {
    std::chrono::milliseconds value(7);
    root.Read(key, value);
    read.push_back(value.count());
  }
  EXPECT_THAT(read, ElementsAre(250, 2000, 3600000, 7, 7));
  EXPECT_THAT(root.Problems(), ElementsAre(StartsWith("c.yaml:4: d: 'soon' is not a duration")));
}

}  // namespace
}  // namespace cdrstore
