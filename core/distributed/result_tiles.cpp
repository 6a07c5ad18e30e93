#include "fibra/distributed/result_tiles.hpp"

#include <algorithm>
#include <cstring>

#include "fibra/base/parallel.hpp"

namespace fibra::distributed {
namespace {

constexpr std::uint64_t kSlabEntries = 1 << 19;

struct Header {
  std::uint64_t i = 0;
  TileSize size;
};

Buffer<std::byte> messageOf(std::size_t i, const TileView& tile) {
  const Header header{i, tile.size()};
  Buffer<std::byte> message(sizeof header);
  std::memcpy(message.data(), &header, sizeof header);
  pack(tile, message);
  return message;
}

std::pair<std::size_t, Tile> contentsOf(const Buffer<std::byte>& message) {
  Header header;
  std::memcpy(&header, message.data(), sizeof header);
  if (header.size.entries == 0) return {};
  return {header.i, copyOf(viewOf(&message[sizeof header], header.size, 0))};
}

void reportRows(const Job& job, const Tiling& tiling, std::uint64_t done) {
  job.throwIfStopped();
  job.report({"Collecting the result", static_cast<double>(done) / tiling.rows.back()});
}

}  // namespace

ResultTiles::ResultTiles(TileStore& store, bool shared)
    : store_(store), tiling_(store.tiling()), shared_(shared), sums_(tiling_.rowTiles()) {
  if (store.dense() || !shared) return;
  mailbox_.emplace(store.team(), store.ledger(), store.arena(), store.mailboxWords(),
                   store.mailboxSlots(), [this](const Buffer<std::byte>& message) {
                     auto [i, product] = contentsOf(message);
                     addOwn(i, std::move(product));
                   });
}

void ResultTiles::add(const Task& task, std::span<const Index> rows, const double* values) {
  const std::size_t width = lengthOf(tiling_.columns, task.j);
  const Address tile = store_.resultRow(task, 0);
  auto* own = reinterpret_cast<double*>(store_.arena().local(tile));
  const Ledger::Scope scope(store_.ledger(), own != nullptr ? Step::Add : Step::Send,
                            own != nullptr ? 3 * rows.size() * width * sizeof(double) : 0);
  if (shared_) {
    forEachRun(rows, [&](std::size_t place, std::size_t count) {
      store_.arena().add(values + place * width, tile + rows[place] * width * sizeof(double),
                         count * width);
    });
    return store_.arena().finish(tile.process);
  }
  parallelBlocks(rows.size(), (1 << 15) / width + 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t r = begin; r < end; ++r) {
      double* sum = own + rows[r] * width;
      for (std::size_t c = 0; c < width; ++c) sum[c] += values[r * width + c];
    }
  });
}

void ResultTiles::addOwn(std::size_t i, Tile product) {
  const Ledger::Scope scope(store_.ledger(), Step::Add, product.view().size().bytes());
  sums_[i].add(std::move(product));
}

void ResultTiles::add(const Task& task, Tile product) {
  if (product.matrix.values.empty()) return;
  const int owner = tiling_.ownerOfC(task);
  if (owner == store_.team().rank()) return addOwn(task.i, std::move(product));
  Buffer<std::byte> message = messageOf(task.i, product.view());
  product = {};
  mailbox_->send(owner, std::move(message));
}

void ResultTiles::poll() {
  if (mailbox_) mailbox_->poll();
}

void ResultTiles::finish() {
  if (mailbox_) mailbox_->finish();
  store_.arena().publish();
  if (store_.dense()) return;
  const Ledger::Scope scope(store_.ledger(), Step::Add);
  for (SparseSum& sum : sums_) finished_.push_back(sum.take());
}

void ResultTiles::collect(const Sink& sink, const Job& job) {
  const Ledger::Scope scope(store_.ledger(), Step::Collect);
  store_.dense() ? collectDense(sink, job) : collectSparse(sink, job);
}

void ResultTiles::collectDense(const Sink& sink, const Job& job) {
  if (!store_.team().isRoot()) return;
  const std::uint64_t columns = tiling_.columns.back();
  const std::uint64_t step = kSlabEntries / columns + 1;
  sink.begin(tiling_.rows.back() * columns);
  Coordinates slab;
  Buffer<double> panel;
  for (Task task; task.i < tiling_.rowTiles(); ++task.i) {
    const std::uint64_t height = lengthOf(tiling_.rows, task.i);
    for (std::uint64_t first = 0; first < height; first += step) {
      reportRows(job, tiling_, tiling_.rows[task.i] + first);
      const std::uint64_t rows = std::min(step, height - first);
      slab.values.resize(rows * columns);
      for (task.j = 0; task.j < tiling_.gridColumns; ++task.j) {
        const std::uint64_t width = lengthOf(tiling_.columns, task.j);
        panel.resize(rows * width);
        store_.arena().get(store_.resultRow(task, first), panel.data(),
                           panel.size() * sizeof(double));
        store_.arena().finish();
        for (std::uint64_t r = 0; r < rows; ++r) {
          std::copy_n(panel.data() + r * width, width,
                      slab.values.data() + r * columns + tiling_.columns[task.j]);
        }
      }
      sink.append(slab);
    }
  }
}

Tile ResultTiles::gatherRows(std::size_t i, Index first, Index last) {
  const Team& team = store_.team();
  SparseSum sum;
  for (Task task{.i = i}; task.j < tiling_.gridColumns; ++task.j) {
    const int owner = tiling_.ownerOfC(task);
    Buffer<std::byte> message;
    if (owner == team.rank()) {
      const TileView tile = finished_[i].view();
      const std::size_t begin = std::ranges::lower_bound(tile.rows, first) - tile.rows.begin();
      const std::size_t end = std::ranges::lower_bound(tile.rows, last) - tile.rows.begin();
      Buffer<std::uint64_t> offsets;
      message = messageOf(
          i,
          {tile.rows.subspan(begin, end - begin), {}, sliceOf(tile.matrix, begin, end, offsets)});
      store_.ledger().moved(owner, 0, message.size());
    }
    message = team.handToRoot(owner, std::move(message));
    if (team.isRoot()) sum.add(contentsOf(message).second);
  }
  return sum.take();
}

void ResultTiles::collectSparse(const Sink& sink, const Job& job) {
  const Team& team = store_.team();
  Counts entries;
  for (const Tile& tile : finished_) entries.push_back(tile.matrix.values.size());
  team.sum(entries);
  std::uint64_t all = 0;
  for (const std::uint64_t count : entries) all += count;
  if (team.isRoot()) sink.begin(all);

  for (std::size_t i = 0; i < tiling_.rowTiles(); ++i) {
    const std::uint64_t height = lengthOf(tiling_.rows, i);
    const std::uint64_t slabs = std::min(height, (entries[i] + kSlabEntries - 1) / kSlabEntries);
    for (std::uint64_t slab = 0; slab < slabs; ++slab) {
      const auto first = static_cast<Index>(height * slab / slabs);
      Tile tile = gatherRows(i, first, static_cast<Index>(height * (slab + 1) / slabs));
      if (!team.isRoot()) continue;
      reportRows(job, tiling_, tiling_.rows[i] + first);
      Coordinates part(2);
      part.indices[0].resize(tile.matrix.values.size());
      for (std::size_t r = 0; r < tile.rows.size(); ++r) {
        std::fill(part.indices[0].data() + tile.matrix.offsets[r],
                  part.indices[0].data() + tile.matrix.offsets[r + 1],
                  tiling_.rows[i] + tile.rows[r]);
      }
      part.indices[1] = std::move(tile.matrix.indices);
      part.values = std::move(tile.matrix.values);
      sink.append(part);
    }
    finished_[i] = {};
  }
}

}  // namespace fibra::distributed
