#include "tools/cli/query/remote_fields.h"

#include <algorithm>

#include "config/config.h"
#include "record/subscriber.h"

namespace cdrstore {

RemoteFields::RemoteFields(const Config& config, const Request& request)
    : config_(config),
      subscriber_(NormalizeSubscriber(request.subscriber, config.storage.country_code)),
      whole_records_(request.column == kWholeRecord),
      views_(config.ingest.layouts, nullptr) {
  const auto add = [&](const Layout& layout) {
    const Splitting splitting{layout.name, layout.delimiter, layout.quote, layout.terminator};
    candidates_.push_back({&layout, splitting, FieldSplitter(splitting)});
  };
  const ColumnCode* column = config.serving.FindColumnCode(request.column);
  if (column != nullptr && column->mappings.size() == 1) {
    picked_ = column->mappings[0].fields;
    add(*FindLayout(config.ingest.layouts, column->mappings[0].layout));
    return;
  }
  std::ranges::for_each(config.ingest.layouts, add);
  add(BossLayout());
}

std::vector<NamedField> RemoteFields::Of(std::string_view line) {
  std::span<const std::string_view> widest(&line, 1);
  for (auto& [layout, splitting, splitter] : candidates_) {
    const auto values = splitter.Split(line);
    const auto value_of = [&, &layout = layout, &splitting = splitting](const FieldRef& field) {
      const size_t position = ResolveField(field, layout, splitting, "").value_or(values.size());
      return position < values.size() ? values[position] : "";
    };
    if (whole_records_ && NormalizeSubscriber(value_of(layout->subscriber),
                                              config_.storage.country_code) == subscriber_) {
      return views_.Of(splitting, TrimKey(value_of(layout->type))).Fields(line);
    }
    if (values.size() > widest.size()) widest = values;
  }
  std::vector<NamedField> fields;
  for (size_t i = 0; i < widest.size(); ++i) {
    fields.push_back(
        {picked_.size() == widest.size() ? picked_[i].ToString() : std::to_string(i + 1),
         std::string(widest[i])});
  }
  return fields;
}

}  // namespace cdrstore
