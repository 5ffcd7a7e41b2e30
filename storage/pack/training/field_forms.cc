#include "storage/pack/training/field_forms.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "storage/pack/numerals.h"

namespace cdrstore::pack {
namespace {

std::string_view Part(const Specimen& specimen, size_t skip, size_t size = std::string::npos) {
  return specimen.rest.substr(std::min(skip, specimen.rest.size()), size);
}

size_t DigitRun(const Specimen& specimen) {
  const std::string_view text = specimen.rest;
  return std::find_if_not(text.begin(), text.end(), IsDigit) - text.begin();
}

Numeral ParseSpecimen(const Step& step, const Specimen& specimen) {
  return ParseNumeral(step, specimen.rest.data(), *specimen.clock);
}

// Whether the step takes something, and leaves the same byte next in nearly all.
bool EndsCleanly(const FieldSample& field, const Step& step) {
  const auto next = [&](const Specimen& s) { return Part(s, ParseSpecimen(step, s).size, 1); };
  const std::string_view usual = field.Usual(next);
  return (usual.empty() || !IsDigit(usual.front())) && field.IsUniform(next) &&
         !field.NearlyAll([&](const Specimen& s) { return ParseSpecimen(step, s).size == 0; });
}

bool HasTimeDigits(const Specimen& specimen, size_t skip, const Step& step) {
  char digits[8];
  StoreWord(digits, specimen.clock->Bytes(step.argument));
  return Part(specimen, skip, step.width) == std::string_view(digits, step.width);
}

// Fills the digits of `text` with those of `order`, and keeps what stands between them. Quotes
// belong to the pattern, since they are often left out along with a missing time.
std::optional<std::string> MomentPattern(std::string_view text, std::string_view order) {
  const bool quoted = text.starts_with('"');
  std::string pattern;
  for (const char c : text.substr(0, kMaxLiteral)) {
    if (order.empty()) {
      if (quoted && c == '"') pattern += c;
      break;
    }
    if (!IsDigit(c) && ((pattern.empty() && !quoted) || c < ' ')) return std::nullopt;
    pattern += IsDigit(c) ? static_cast<char>(order.front() - 'a') : c;
    if (IsDigit(c)) order.remove_prefix(1);
  }
  return order.empty() ? std::optional(pattern) : std::nullopt;
}

// Where a number that begins a run of `run` digits should end.
size_t NumberWidth(const FieldSample& field, std::span<const CopySource> sources, size_t run) {
  const auto mostly_date_at = [&](size_t skip) {
    return field.Most([&](const Specimen& s) {
      return HasTimeDigits(s, skip, {.form = Form::kTime, .width = 8});
    });
  };
  if (mostly_date_at(0)) return 8;
  bool varied = false;
  for (size_t width = 1; width < run; ++width) {
    varied = varied || !IsConstant(field, width - 1, 1);
    if (width == kMaxDigits || FindCopy(field, sources, width) || FindTimeDigits(field, width) ||
        mostly_date_at(width) ||
        (varied && IsConstant(field, width, std::min<size_t>(run - width, 3)))) {
      return width;
    }
  }
  return run;
}

}  // namespace

bool IsConstant(const FieldSample& field, size_t skip, size_t size) {
  return field.IsUniform([&](const Specimen& s) { return Part(s, skip, size); });
}

std::optional<Step> FindCopy(const FieldSample& field, std::span<const CopySource> sources,
                             size_t skip) {
  for (const CopySource& source : sources) {
    const auto copies = [&](const Specimen& s) {
      const std::string_view text = source.texts[s.line];
      const std::string_view part = Part(s, skip);
      if (text.size() > kMaxLiteral || !part.starts_with(text)) return false;
      // A short text is too easily the start of another by chance.
      return text.size() >= 3 ||
             (skip == 0 && (part.size() == text.size() || !IsDigit(part[text.size()])));
    };
    const auto trivial = [&](const Specimen& s) {
      return source.texts[s.line].empty() && !s.rest.empty();
    };
    if (field.NearlyAll([&](const Specimen& s) { return copies(s) && !trivial(s); })) {
      return Step{.form = Form::kCopy, .argument = source.argument};
    }
  }
  return std::nullopt;
}

std::optional<Step> FindTimeDigits(const FieldSample& field, size_t skip) {
  // Whole dates and clocks, then their parts, as first byte and width.
  constexpr std::array<std::pair<uint16_t, uint8_t>, 18> kParts = {{{0, 8},
                                                                    {16, 8},
                                                                    {2, 6},
                                                                    {8, 6},
                                                                    {0, 6},
                                                                    {16, 5},
                                                                    {4, 4},
                                                                    {8, 4},
                                                                    {10, 4},
                                                                    {2, 4},
                                                                    {0, 4},
                                                                    {6, 2},
                                                                    {8, 2},
                                                                    {10, 2},
                                                                    {12, 2},
                                                                    {4, 2},
                                                                    {2, 2},
                                                                    {0, 2}}};
  for (const auto& [first, width] : kParts) {
    const Step step{.form = Form::kTime, .width = width, .argument = first};
    if (field.NearlyAll([&](const Specimen& s) { return HasTimeDigits(s, skip, step); }) &&
        (width == 8 || !IsConstant(field, skip, width))) {
      return step;
    }
  }
  return std::nullopt;
}

std::optional<Step> FindMoment(const FieldSample& field) {
  const auto missing = [](const Specimen& s) { return s.rest.size() < 6; };
  const auto example =
      std::find_if_not(field.specimens().begin(), field.specimens().end(), missing);
  if (example == field.specimens().end()) return std::nullopt;
  // The letters a to n stand for the digits of YYYYMMDDhhmmss.
  for (const std::string_view order : {"abcdefghijklmn", "ghefabcdijklmn", "efghabcdijklmn",
                                       "abcdefghijkl", "ghefabcdijkl", "efghabcdijkl", "ijklmn"}) {
    const auto pattern = MomentPattern(example->rest, order);
    if (!pattern) continue;
    const Step step{.form = Form::kMoment, .pattern = *pattern};
    const uint64_t reach = order.size() > 6 ? 2 * kSecondsPerDay : 3600;
    const auto later = [&](const Specimen& s) { return ParseSpecimen(step, s).value; };
    const auto fits = [&](const Specimen& s) { return missing(s) || later(s) != kAbsent; };
    const auto near = [&](const Specimen& s) { return missing(s) || later(s) + reach < 2 * reach; };
    if (!field.NearlyAll(fits) || !field.Most(near)) continue;
    // The row's own time is quicker as its digits.
    if (field.NearlyAll([&](const Specimen& s) { return later(s) == 0; })) break;
    return step;
  }
  return std::nullopt;
}

std::optional<Step> FindHex(const FieldSample& field) {
  for (const char ten : {'a', 'A'}) {
    const auto is_hex = [&](char c) { return IsDigit(c) || (c >= ten && c < ten + 6); };
    const auto run = [&](const Specimen& s) {
      return static_cast<size_t>(std::find_if_not(s.rest.begin(), s.rest.end(), is_hex) -
                                 s.rest.begin());
    };
    // Letters that are always there are a prefix or a word, not digits.
    const auto ends_in_letter = [&](const Specimen& s) {
      const size_t size = run(s);
      return size > 0 && !IsDigit(s.rest[size - 1]);
    };
    const auto ends_in_digit = [&](const Specimen& s) { return run(s) > 0 && !ends_in_letter(s); };
    if (!field.Some(ends_in_letter) || !field.Some(ends_in_digit)) continue;
    Step step{.form = ten == 'a' ? Form::kLowerHex : Form::kUpperHex};
    const size_t width = field.Usual(run);
    if (width >= 2 && field.IsUniform(run)) {
      step.width = width / ((width - 1) / kMaxHexDigits + 1);
      return step;
    }
    if (EndsCleanly(field, step)) return step;
    step.width = std::min(width, kMaxHexDigits);
    if (EndsCleanly(field, step)) return step;
  }
  return std::nullopt;
}

std::optional<Step> FindNumber(const FieldSample& field, std::span<const CopySource> sources) {
  const size_t places = field.Usual([](const Specimen& s) {
    const size_t point = s.rest.find_first_not_of("-0123456789");
    return Part(s, point, 1) == "." ? DigitRun({.rest = Part(s, point + 1)}) : 0;
  });
  // Longer ones are more often two things with a dot between them.
  const auto short_amount = [](const Specimen& s) { return DigitRun(s) <= 8; };
  if (places >= 1 && places <= 8 && field.Most(short_amount)) {
    const Step decimal{.form = Form::kDecimal, .width = static_cast<uint8_t>(places)};
    if (EndsCleanly(field, decimal)) return decimal;
  }
  const size_t run = field.Usual(DigitRun);
  if (run > 0 && field.IsUniform(DigitRun)) {
    const size_t width = NumberWidth(field, sources, run);
    const bool small = width == run && width <= 8 && EndsCleanly(field, {.form = Form::kPlain});
    if (!small || IsConstant(field, 0, width)) {
      return Step{.form = Form::kFixed, .width = static_cast<uint8_t>(width)};
    }
  }
  for (const Step& step :
       {Step{.form = Form::kPlain}, Step{.form = Form::kDigits},
        Step{.form = Form::kFixed,
        .width = static_cast<uint8_t>(std::clamp<size_t>(run, 1, kMaxDigits))}}) {
    if (EndsCleanly(field, step)) return step;
  }
  return std::nullopt;
}

Step FindText(const FieldSample& field, char delimiter) {
  for (const char mark : Part(field.specimens().front(), 1, 2 * kMaxLiteral)) {
    const auto has_mark = [&](const Specimen& s) { return s.rest.find(mark) != std::string::npos; };
    const auto starts_with_mark = [&](const Specimen& s) { return s.rest.starts_with(mark); };
    if (std::ispunct(static_cast<uint8_t>(mark)) && field.NearlyAll(has_mark) &&
        !field.NearlyAll(starts_with_mark)) {
      return {.form = Form::kText, .argument = static_cast<uint8_t>(mark)};
    }
  }
  return {.form = Form::kText, .argument = static_cast<uint8_t>(delimiter)};
}

bool IsVocabulary(const FieldSample& field) {
  const auto skeleton = [](const Specimen& s) {
    uint64_t hash = 0;
    for (const uint8_t c : s.rest) {
      if (!IsDigit(static_cast<char>(c)) && c != '-' && (c | 32U) - 'a' >= 6) hash = hash * 131 + c;
    }
    return hash;
  };
  if (field.IsUniform(skeleton)) return false;
  std::unordered_set<std::string_view> distinct;
  for (const Specimen& specimen : field.specimens()) {
    distinct.insert(specimen.rest);
    if (distinct.size() > field.specimens().size() / 4) return false;
  }
  return true;
}

}  // namespace cdrstore::pack
