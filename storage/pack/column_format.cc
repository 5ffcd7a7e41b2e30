#include "storage/pack/column_format.h"

namespace cdrstore {
namespace {

class ColumnFormat final : public PackFormat {
 public:
  explicit ColumnFormat(std::string_view model) : book_(pack::LoadModel(model)) {}

  std::unique_ptr<PackEncoder> NewEncoder() const override { return pack::NewColumnEncoder(book_); }
  std::unique_ptr<PackDecoder> NewDecoder() const override { return pack::NewColumnDecoder(book_); }

 private:
  pack::Codebook book_;
};

}  // namespace

std::shared_ptr<const PackFormat> ColumnPackFormat(std::string_view model) {
  return std::make_shared<ColumnFormat>(model);
}

}  // namespace cdrstore
