#include "ingest/export_format.h"
#include "ingest/read/chunk_parser.h"
#include "ingest/read/file_head.h"
#include "record/byte_block.h"
#include "record/subscriber.h"
#include "tests/fuzz/fuzz_target.h"
#include "tests/storage/pack/pack_samples.h"

// An input is one byte that chooses a layout, and then the content of a file.
namespace cdrstore {
namespace {

const std::vector<Layout>& FuzzLayouts() {
  static const std::vector<Layout> layouts = {
      BossLayout(),
      {.name = "pbx", .delimiter = ",", .quote = "\"", .subscriber = {2}, .time = {{9}}},
      {.name = "named",
       .encoding = "gb18030",
       .delimiter = ";",
       .quote = "\"",
       .header = true,
       .ignore = "^#",
       .subscriber = {.name = "caller"},
       .time = {{.name = "start"}},
       .time_format = "%d/%m/%Y %H:%M",
       .type = {.name = "kind"}},
      {.name = "epoch",
       .delimiter = "||",
       .subscriber = {1},
       .time = {{2}},
       .time_format = "epoch",
       .shape = {.field_count = 3}},
      {.name = "zoned",
       .delimiter = "\t",
       .subscriber = {1},
       .time = {{2}},
       .time_zone = "America/New_York"},
  };
  return layouts;
}

std::vector<std::string> RecordSeeds() {
  SampleRows sample(1);
  sample.AddPbx(4, 2);
  std::string boss(1, '\0');
  std::string pbx = "\1";
  std::string exported = boss + FormatExportHeader({"boss"}) + '\n';
  for (const Row& row : sample.Sorted()) {
    const std::string stamp = FormatCompactTime(row.time);
    boss += fmt::format("P|P11|PW|||+861390000{}|{}|{}|551|5|$\r\n", row.subscriber,
                        stamp.substr(0, 8), stamp.substr(8));
    (pbx += row.text) += '\n';
    AppendExportLine(exported, row);
  }
  return {boss,
          pbx,
          exported,
          "\2Calls\nCaller;Start;Kind\n10086;18/04/2017 09:28;\"\xd3\xef\xd2\xf4\"\n# end\n",
          "\00313900000412||1492478882||a\n13900000413||1492478883.5||b",
          "\004a\t2017-04-18T01:28:02+08:00\nb\t2017/4/18 9:28 PM\nc\t2017年4月18日 9时28分\n"};
}

void RunRecords(std::string_view input) {
  if (input.size() < 2) return;
  static const RecordRules rules{.zone = "Asia/Shanghai", .country_code = "86"};
  const Layout& layout = FuzzLayouts()[static_cast<uint8_t>(input.front()) % FuzzLayouts().size()];
  FileFormat format{.layout = &layout};
  if (layout.encoding != "utf-8") format.encoding = layout.encoding;

  // As a ChunkReader hands it over.
  Chunk chunk{.ends_mid_line = !input.ends_with('\n')};
  const std::string padded = std::string(input.substr(1)) + (chunk.ends_mid_line ? "\n" : "") +
                             std::string(ByteBlock::kSize, '\0');
  chunk.lines = {padded.data(), padded.size() - ByteBlock::kSize};

  MayFail(ErrorKind::kFailed, [&] {
    const auto lines = static_cast<uint64_t>(std::count(padded.begin(), padded.end(), '\n'));
    chunk.lines_skipped = ReadHead(chunk.lines, rules, format);
    for (uint64_t i = 0; i < chunk.lines_skipped; ++i) TakeLine(chunk.lines);
    ParsedChunk parsed;
    ChunkParser parser(format, rules, 1);
    parser.Parse(chunk, parsed);
    Expect(parsed.lines == lines && parsed.rows.size() + parsed.rejects.size() <= lines,
           "every line is counted once");
    for (const Row& row : parsed.rows) {
      ExpectWithinLimits(row);
      Expect(IsValidSubscriber(row.subscriber), "a subscriber can be a key");
      Expect(row.text.find_first_of("\r\n") == std::string_view::npos, "a record is one line");
    }
  });
}

}  // namespace

FuzzTarget RecordTarget() { return {RecordSeeds, RunRecords}; }

}  // namespace cdrstore
