#include "base/bytes.h"
#include "protocol/bodies.h"
#include "protocol/cursor.h"
#include "tests/fuzz/fuzz_target.h"

namespace cdrstore {
namespace {

// Frames, one after another.
std::vector<std::string> FrameSeeds() {
  std::vector<std::string> seeds(7);
  AppendRequest(seeds[0], {.subscriber = "13900000412",
                           .from = "20170401000000",
                           .to = "20170430235959",
                           .type = "P",
                           .limit = 50,
                           .operator_name = "张三",
                           .cursor = std::string(64, 'A')});
  AppendRequest(seeds[1], {.wanted = Wanted::kTotals, .subscriber = "10086"});
  AppendAuth(seeds[2], {"billing", "secret"});
  AppendPing(seeds[3]);
  AppendFail(seeds[4], kWholeRecord, "E400", "order must be A or D");
  AppendDone(seeds[5], kWholeRecord, {50, std::string(64, 'A')});
  RowsWriter rows(seeds[6], kWholeRecord);
  rows.Add("P|P11|PW|||13900000412|20170418|092802|$");
  rows.Finish();
  AppendDone(seeds[6], kWholeRecord, {1});
  return seeds;
}

void ReadBody(const Frame& frame) {
  if (frame.code == "AUTH") ReadAuth(frame);
  if (frame.code == "PING") ReadPing(frame);
  if (frame.code == "DONE") ReadDone(frame);
  if (frame.code == "FAIL") ReadFail(frame);
  if (frame.code != "QURY" && frame.code != "SUMM") return;
  Request request;
  ReadRequest(frame, request);
  Expect(request.subscriber.size() <= kMaxSubscriberBytes && request.limit <= kMaxLimit,
         "a request is within its fields");
}

void RunFrames(std::string_view input) {
  while (input.size() >= kFrameBytes && input.size() >= ReplyFrameBytes(input)) {
    // A copy, so that reading past the frame is noticed.
    const std::vector<char> bytes(input.begin(), input.begin() + ReplyFrameBytes(input));
    input.remove_prefix(bytes.size());
    const std::optional<Frame> frame = ParseFrame({bytes.data(), bytes.size()});
    if (!frame) continue;
    Expect(frame->body.size() <= bytes.size() - kEnvelopeBytes, "a body is within its frame");
    try {
      ReadBody(*frame);
    } catch (const RequestError& error) {
      // The message may quote the request, and must still fit a reply.
      std::string reply;
      AppendFail(reply, frame->column, error.code(), error.what());
      Expect(reply.size() == kFrameBytes && ParseFrame(reply), "a refusal is one frame");
    }
  }
}

const CursorSeal& FuzzSeal() {
  static const CursorSeal seal("the store's secret", "a query");
  return seal;
}

const CursorPlace& SeedPlace() {
  static const CursorPlace place{1492507682, "P", 0x0123456789abcdef};
  return place;
}

std::vector<std::string> CursorSeeds() {
  return {FuzzSeal().Seal(SeedPlace()),
          CursorSeal("the store's secret", "another query").Seal(SeedPlace())};
}

// The input is tried as a cursor, and then as a place to make one of.
void RunCursor(std::string_view input) {
  MayFail(ErrorKind::kInvalid,
          [&] { Expect(FuzzSeal().Open(input) == SeedPlace(), "a cursor cannot be forged"); });
  if (input.size() < 16) return;
  ByteReader in(input);
  const CursorPlace place{static_cast<WallTime>(in.Ordered()),
                          std::string(input.substr(16, kMaxTypeBytes)), in.Ordered()};
  Expect(FuzzSeal().Open(FuzzSeal().Seal(place)) == place, "a cursor gives back its place");
}

}  // namespace

FuzzTarget FrameTarget() { return {FrameSeeds, RunFrames}; }
FuzzTarget CursorTarget() { return {CursorSeeds, RunCursor}; }

}  // namespace cdrstore
