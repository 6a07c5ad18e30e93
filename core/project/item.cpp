#include "fibra/project/item.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/io/hdf5/annotations.hpp"
#include "fibra/io/hdf5/items.hpp"
#include "fibra/io/hdf5/timeline.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {

namespace {

void read(const io::Hdf5File& file, const std::string& group, const Item& item,
          ItemContent::Data& data) {
  if (const DataFacts* facts = item.dataFacts()) {
    data =
        withAbsentUnknown(io::readTensorGroup(file, group, item.shape, facts->statistics.entries),
                          facts->absentUnknown);
  } else {
    data = io::readModelGroup(file, group, *item.kind(), item.shape, item.modelFacts()->ranks);
  }
}

void read(const io::Hdf5File& file, const std::string& group, const Item& item,
          std::vector<ModelPtr>& models) {
  Shape ranks;
  for (const SweptRank& swept : item.record.sweep->ranks) ranks.push_back(swept.rank());
  models = io::readModelsGroup(file, group, *item.kind(), item.shape, ranks);
}

void read(const io::Hdf5File& file, const std::string& group, const Item& /*item*/,
          TimelinePtr& timeline) {
  timeline = io::readTimelineGroup(file, group);
}

void read(const io::Hdf5File& file, const std::string& group, const Item& item,
          ModeAttributes& attributes) {
  attributes = io::readAttributesGroup(file, group, item.shape);
}

void read(const io::Hdf5File& file, const std::string& group, const Item& item,
          ValidationPtr& validation) {
  validation = std::make_shared<const Validation>(
      io::readValidationGroup(file, group, item.shape, item.modelFacts()->weights.size()));
}

void write(io::Hdf5File& file, const std::string& group, const ModeAttributes& attributes,
           const Job& job) {
  io::writeAttributesGroup(file, group, attributes, job);
}

void write(io::Hdf5File& file, const std::string& group, const ValidationPtr& validation,
           const Job& job) {
  io::writeValidationGroup(file, group, *validation, job);
}

void write(io::Hdf5File& file, const std::string& group, const ItemContent::Data& data,
           const Job& job) {
  if (const auto* tensor = std::get_if<TensorPtr>(&data)) {
    io::writeTensorGroup(file, group, **tensor, job);
  } else {
    io::writeModelGroup(file, group, *std::get<ModelPtr>(data), job);
  }
}

void write(io::Hdf5File& file, const std::string& group, const std::vector<ModelPtr>& models,
           const Job& job) {
  io::writeModelsGroup(file, group, models, job);
}

void write(io::Hdf5File& file, const std::string& group, const TimelinePtr& timeline,
           const Job& job) {
  io::writeTimelineGroup(file, group, *timeline, job);
}

}  // namespace

template <class Held>
Held Stored<Held>::load(const Item& item) const {
  std::unique_lock lock(mutex_, std::defer_lock);
  // Another thread may be reading it.
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) StopScope::check();
  if (data_) return *data_;
  try {
    Held data;
    read(*file_, group_, item, data);
    return data_.emplace(std::move(data));
  } catch (const std::runtime_error& error) {
    failUnreadable(item, error);
  }
}

template <class Held>
void Stored<Held>::failUnreadable(const Item& item, const std::exception& cause) const {
  const char* part = std::is_same_v<Held, TimelinePtr>      ? "the timeline of "
                     : std::is_same_v<Held, ModeAttributes> ? "the attributes of "
                     : std::is_same_v<Held, ValidationPtr>  ? "the validation of "
                                                            : "";
  const std::string what = formatted("{}\"{}\"", part, item.name);
  throw UnreadableData(
      file_->wasOverwritten()
          ? formatted("{} has been overwritten since it was opened, so {} cannot be read.",
                      file_->path().string(), what)
          : formatted("{} is damaged: {} cannot be read. The other items may be whole. ({})",
                      file_->path().string(), what, cause.what()));
}

template <class Held>
void Stored<Held>::store(const Item& item, io::Hdf5File& file, const std::string& group,
                         const Job& job) const {
  std::unique_lock lock(mutex_);
  const std::optional<Held> data = data_;
  lock.unlock();  // Views and jobs must not wait for a save.
  if (data) return write(file, group, *data, job);
  try {
    if (!file_->has(group_)) return;  // An earlier save found it lost, and said so.
    if (std::is_same_v<Held, TimelinePtr>) {
      io::copyTimelineGroup(file, group, *file_, group_);
    } else if (const DataFacts* facts = item.dataFacts();
               facts && std::is_same_v<Held, ItemContent::Data>) {
      io::copyTensorGroup(file, group, *file_, group_, item.shape, facts->statistics.entries);
    } else {
      file.copy(*file_, group_, group);
    }
  } catch (const io::Hdf5Error& error) {
    failUnreadable(item, error);
  }
}

template <class Held>
std::optional<StoredPlace> Stored<Held>::place() const {
  const auto path = file_ ? file_->currentPath() : std::nullopt;
  return path ? std::optional<StoredPlace>({*path, group_}) : std::nullopt;
}

template <class Held>
std::optional<Modes> Stored<Held>::modesInFile(const Shape& shape) const {
  const std::scoped_lock lock(mutex_);
  try {
    if (!data_) return io::readModes(*file_, group_, shape);
  } catch (const io::Hdf5Error&) {
    return std::nullopt;  // Loading the data will say what is damaged.
  }
  return std::nullopt;
}

template class Stored<ItemContent::Data>;
template class Stored<std::vector<ModelPtr>>;
template class Stored<TimelinePtr>;
template class Stored<ModeAttributes>;
template class Stored<ValidationPtr>;

Item::Item() = default;
Item::Item(const Item&) = default;
Item::Item(Item&&) noexcept = default;
Item& Item::operator=(const Item&) = default;
Item& Item::operator=(Item&&) noexcept = default;
Item::~Item() = default;

bool Item::isNumber() const {
  return record.expression && record.expression->isNumber() && dataFacts() != nullptr;
}

bool Item::hasUnknownCells() const {
  const DataFacts* data = dataFacts();
  return data != nullptr && data->absentUnknown && !fillsShape(shape, data->statistics.entries);
}

std::string Item::componentTitle(std::size_t component) const {
  const std::vector<std::string>& names = annotations.componentNames;
  return component < names.size() && !names[component].empty()
             ? names[component]
             : formatted("Component {}", component + 1);
}

TimelinePtr Item::timeline() const {
  return record.timeline ? record.timeline->load(*this) : nullptr;
}

ModeAttributes Item::attributes() const {
  return annotations.attributes ? annotations.attributes->load(*this)
                                : ModeAttributes(shape.size());
}

void Item::addAttributes(const ModeAttributes& more) {
  if (std::ranges::all_of(more, &AttributeList::empty)) return;
  ModeAttributes all = attributes();
  for (std::size_t n = 0; n < more.size(); ++n) fibra::addAttributes(all[n], more[n]);
  annotations.attributes = std::make_shared<const AttributeContent>(std::move(all));
}

void Item::addAmendments(const std::vector<Recipe>& more) {
  for (const Recipe& step : more) {
    if (std::ranges::count(annotations.amendments, step) == 0)
      annotations.amendments.push_back(step);
  }
}

ValidationPtr Item::validation() const {
  return annotations.validation ? annotations.validation->load(*this) : nullptr;
}

void Item::setProfile(Profile totals, TimelinePtr events) {
  record.profile = std::move(totals);
  record.timeline = events ? std::make_shared<const TimelineContent>(std::move(events)) : nullptr;
}

TensorPtr Item::tensor(const Job& job) const {
  if (dataFacts() == nullptr)
    throw Error(formatted("\"{}\" is a model, and a data set is needed.", name));
  std::optional<StopScope> stoppable;
  if (job.stop.stop_possible()) stoppable.emplace(job.stop);
  return std::get<TensorPtr>(content->load(*this));
}

ModelPtr Item::model() const {
  if (modelFacts() == nullptr)
    throw Error(formatted("\"{}\" is a data set, and a model is needed.", name));
  return std::get<ModelPtr>(content->load(*this));
}

void Item::expect(const ModelKind& wanted) const {
  if (kind() == &wanted) return;
  if (kind() == nullptr)
    throw Error(formatted("\"{}\" is a data set, and a model is needed.", name));
  throw Error(formatted("\"{}\" is a {} model, and a {} model is needed.", name, kind()->title,
                        wanted.title));
}

Modes Item::modes() const {
  if (auto stored = content->modesInFile(shape)) return std::move(*stored);
  return dataFacts() != nullptr ? tensor()->modes() : model()->modes;
}

std::vector<ModelPtr> Item::sweptModels() const {
  if (!record.sweptModels) throw Error(formatted("\"{}\" is not a sweep of ranks.", name));
  return record.sweptModels->load(*this);
}

std::string_view kindOf(const Item& item) {
  return item.kind() != nullptr ? item.kind()->key : "tensor";
}

Item makeDataItem(std::string name, TensorPtr tensor, ReadReport report) {
  Item item;
  item.name = std::move(name);
  item.shape = tensor->shape();
  item.facts =
      DataFacts{statisticsOf(tensor->values()), std::move(report), tensor->absentUnknown()};
  item.content = std::make_shared<const ItemContent>(std::move(tensor));
  return item;
}

Item makeModelItem(std::string name, ModelPtr model, std::optional<FitRun> run) {
  Item item;
  item.name = std::move(name);
  item.shape = shapeOf(model->modes);
  const auto weights =
      model->kind().sharesComponents ? model->partValues()[0] : std::span<const double>();
  item.facts =
      ModelFacts{&model->kind(), model->ranks(), {weights.begin(), weights.end()}, std::move(run)};
  item.content = std::make_shared<const ItemContent>(std::move(model));
  return item;
}

Item makeSweepItem(std::string name, SweepRun sweep, std::vector<ModelPtr> models) {
  const auto suggested = std::ranges::find(sweep.ranks, sweep.shownRank(), &SweptRank::rank);
  const ModelPtr& model = models.at(suggested - sweep.ranks.begin());
  Item item = makeModelItem(std::move(name), model, suggested->run);
  item.record.sweep = std::make_shared<const SweepRun>(std::move(sweep));
  item.record.sweptModels = std::make_shared<const SweepContent>(std::move(models));
  return item;
}

}  // namespace fibra
