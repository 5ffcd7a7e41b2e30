#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>

#include "protocol/bodies.h"

namespace cdrstore {
namespace {

using Sample = std::map<std::string, std::string>;

// The frames of protocol/frames.txt, by name.
std::map<std::string, Sample> ReadSamples() {
  std::map<std::string, Sample> samples;
  std::ifstream file(CDRSTORE_SOURCE_DIR "/protocol/frames.txt");
  std::string name;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    const std::string key = line.substr(0, line.find('='));
    std::string value = line.substr(key.size() + 1);
    for (size_t at = 0; (at = value.find("\\n", at)) != std::string::npos;)
      value.replace(at, 2, "\n");
    if (key == "name") name = value;
    samples[name][key] = value;
  }
  return samples;
}

void CheckRequest(Sample& sample, const Frame& frame) {
  const Request request{sample["code"] == "SUMM" ? Wanted::kTotals : Wanted::kRecords,
                        sample["column"],
                        sample["subscriber"],
                        sample["from"],
                        sample["to"],
                        sample["type"],
                        sample["order"] == "D",
                        static_cast<uint32_t>(std::stoul(sample["limit"])),
                        sample["operator"],
                        sample["channel"],
                        sample["cursor"]};
  std::string written;
  AppendRequest(written, request);
  EXPECT_EQ(written, sample["bytes"]);
  Request read;
  ReadRequest(frame, read);
  written.clear();
  AppendRequest(written, read);
  EXPECT_EQ(written, sample["bytes"]);
}

void CheckOtherFrame(Sample& sample, const Frame& frame) {
  std::string written;
  if (frame.code == "AUTH") {
    AppendAuth(written, {sample["client"], sample["secret"]});
    EXPECT_EQ(ReadAuth(frame).name, sample["client"]);
    EXPECT_EQ(ReadAuth(frame).secret, sample["secret"]);
  } else if (frame.code == "PING") {
    AppendPing(written);
  } else if (frame.code == "DONE") {
    AppendDone(written, sample["column"], {std::stoul(sample["count"]), sample["cursor"]});
    EXPECT_EQ(std::to_string(ReadDone(frame).lines), sample["count"]);
    EXPECT_EQ(ReadDone(frame).cursor, sample["cursor"]);
  } else {
    AppendFail(written, sample["column"], sample["error"], sample["message"]);
    EXPECT_EQ(ReadFail(frame).code(), sample["error"]);
    EXPECT_EQ(ReadFail(frame).what(), sample["message"]);
  }
  EXPECT_EQ(written, sample["bytes"]);
}

std::string AsRows(std::string_view text) {
  std::string written;
  RowsWriter writer(written, "DC");
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    writer.Add(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  writer.Finish();
  return written;
}

TEST(FramesTest, EverySampleIsWrittenAndReadExactly) {
  std::set<std::string> codes;
  for (auto& [name, sample] : ReadSamples()) {
    SCOPED_TRACE(name);
    ASSERT_EQ(ReplyFrameBytes(sample["bytes"]), sample["bytes"].size());
    const auto frame = ParseFrame(sample["bytes"]);
    ASSERT_EQ(frame.has_value(), !sample.contains("invalid"));
    if (!frame) continue;
    EXPECT_EQ(frame->column, sample["column"]);
    EXPECT_EQ(frame->code, sample["code"]);
    codes.emplace(frame->code);
    if (frame->code == "ROWS") {
      EXPECT_EQ(frame->body, sample["text"]);
    } else if (frame->code == "QURY" || frame->code == "SUMM") {
      CheckRequest(sample, *frame);
    } else {
      CheckOtherFrame(sample, *frame);
    }
  }
  EXPECT_EQ(codes.size(), 7);
}

TEST(FramesTest, LinesFillRowsFramesAsInTheSamples) {
  auto samples = ReadSamples();
  EXPECT_EQ(AsRows(samples["rows-two-lines"]["text"]), samples["rows-two-lines"]["bytes"]);
  Sample& start = samples["rows-long-line-start"];
  Sample& end = samples["rows-long-line-end"];
  EXPECT_EQ(AsRows(start["text"] + end["text"]), start["bytes"] + end["bytes"]);
}

TEST(FramesTest, ALongMessageIsCutBetweenCharacters) {
  std::string written;
  AppendFail(written, "DC", "E500", std::string(239, 'x') + "合肥");
  EXPECT_EQ(ReadFail(*ParseFrame(written)).what(), std::string(239, 'x'));
}

TEST(FramesTest, AFieldThatDoesNotFitIsRefusedAndNothingIsWritten) {
  std::string written;
  EXPECT_THROW(AppendRequest(written, {.subscriber = std::string(33, '1')}), RequestError);
  EXPECT_THROW(AppendRequest(written, {.limit = kMaxLimit + 1}), RequestError);
  EXPECT_THROW(AppendRequest(written, {.column = "D"}), RequestError);
  EXPECT_EQ(written, "");
}

}  // namespace
}  // namespace cdrstore
