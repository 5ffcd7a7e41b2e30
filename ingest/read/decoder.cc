#include "ingest/read/decoder.h"

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "base/error.h"
#include "record/byte_block.h"

namespace cdrstore {

Decoder::Converter Decoder::OpenConverter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) throw Error(ErrorKind::kFailed, "unknown encoding {}", encoding);
  return converter;
}

Decoder::Decoder(const std::string& encoding)
    : source_(OpenConverter(encoding)), target_(OpenConverter("UTF-8")) {}

bool Decoder::Append(std::string_view bytes, bool last, std::string& out) {
  const size_t before = out.size();
  out.resize(before + kGrowth * bytes.size() + 8);
  char* write = &out[before];
  const char* read = bytes.empty() ? "" : bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(target_.get(), source_.get(), &write, out.data() + out.size(), &read,
                 read + bytes.size(), pivot_.data(), &pivot_read_, &pivot_written_,
                 pivot_.data() + pivot_.size(), static_cast<UBool>(fresh_),
                 static_cast<UBool>(last), &status);
  const bool sound = U_SUCCESS(status) != 0;
  out.resize(sound ? write - out.data() : before);
  fresh_ = last || !sound;
  return sound;
}

bool Decoder::WorksByLine() {
  const UConverterType type = ucnv_getType(source_.get());
  constexpr std::string_view kProbe = "\n|,0Az";
  std::string decoded;
  return (type == UCNV_MBCS || type == UCNV_SBCS || type == UCNV_LATIN_1 ||
          type == UCNV_US_ASCII) &&
         Append(kProbe, true, decoded) && decoded == kProbe;
}

bool IsUtf8(const std::string& encoding) {
  return ucnv_compareNames(encoding.c_str(), "UTF-8") == 0;
}

ByteOrderMark FindByteOrderMark(std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t bytes = 0;
  const char* found = ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()),
                                                  &bytes, &status);
  const std::string encoding = found != nullptr ? found : "";
  if (!encoding.starts_with("UTF-") || encoding == "UTF-7" || encoding == "UTF-EBCDIC") return {};
  return {encoding, static_cast<size_t>(bytes)};
}

TextTraits InspectUtf8(std::string_view text) {
  TextTraits traits;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t at = 0; at < text.size();) {
    if (bytes[at] < 0x80 && at + ByteBlock::kSize <= text.size()) {
      const ByteBlock block(&text[at]);
      const uint32_t unusual = block.Unusual() & ~block.Equal('\t');
      at += unusual == 0 ? ByteBlock::kSize : std::countr_zero(unusual);
      if (unusual == 0) continue;
    }
    UChar32 character = 0;
    U8_NEXT(bytes, at, text.size(), character);
    traits.malformed |= character < 0;
    traits.line_break |= character == '\r' || character == '\n';
    traits.nul |= character == 0;
    if (character >= 0x80) ++(character < 0x800 ? traits.narrow : traits.wide);
  }
  return traits;
}

}  // namespace cdrstore
