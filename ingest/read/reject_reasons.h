#pragma once

#include <string_view>

// Why a line is rejected. These go into the ledger, logs and metrics, so none quotes a record.
namespace cdrstore::reject {

using Reason = std::string_view;

inline constexpr Reason kTooLong = "longer than 64 KiB";
inline constexpr Reason kLineBreak = "line break inside the record";
inline constexpr Reason kNul = "NUL byte in the record";
inline constexpr Reason kNotUtf8 = "not valid UTF-8; set the layout's encoding, such as gbk";
inline constexpr Reason kNotInEncoding = "not valid text in the layout's encoding";
inline constexpr Reason kStrayQuote = "quote in the middle of a field";
inline constexpr Reason kUnclosedQuote = "quoted field is not closed";
inline constexpr Reason kNoTerminator = "terminator missing; the record may be cut off";
inline constexpr Reason kCutOff = "last line is cut off";
inline constexpr Reason kGlued = "two records on one line";
inline constexpr Reason kTooFewFields = "too few fields";
inline constexpr Reason kTooManyFields = "too many fields; a text may hold the delimiter";
inline constexpr Reason kNoSubscriber = "empty subscriber";
inline constexpr Reason kBadSubscriber = "subscriber is over 32 bytes or holds a control character";
inline constexpr Reason kMangledSubscriber =
    "subscriber was reformatted as a quantity; export it as text";
inline constexpr Reason kQuotedKey = "subscriber or type holds a quote; set the layout's quote";
inline constexpr Reason kBadType = "record type is over 16 bytes or holds a control character";
inline constexpr Reason kBadTime = "invalid time";
inline constexpr Reason kTimeNeedsFormat = "time does not start with its year; set time_format";
inline constexpr Reason kTimeNotInFormat = "invalid time, or not in the layout's time_format";
inline constexpr Reason kImplausibleTime = "time is outside the years of ingest.limits";
inline constexpr Reason kExpiredMonth = "expired month";
inline constexpr Reason kNotExportLine = "not a line of an export";

}  // namespace cdrstore::reject
