#include "fibra/gui/views/list_view.hpp"

namespace fibra::gui {

std::optional<Listing> ListView::listing() const {
  return Listing{table_,
                 [chosen = selection()](const Slices& place) { return chosen.meets(place); }};
}

Task ListView::listTask(const QJsonArray& request, std::function<Table(const Job&)> make) {
  if (!isNew(request)) return {};
  table_.reset();
  return [this, make = std::move(make)](const Job& job) -> Completion {
    auto table = std::make_shared<Table>();
    try {
      *table = make(job);
    } catch (const Error& error) {
      table->caption = error.what();
    }
    return [this, table] { table_ = table; };
  };
}

}  // namespace fibra::gui
