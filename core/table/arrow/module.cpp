#include "module.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/cast.h>
#include <arrow/csv/parser.h>
#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace fibra::table {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Arrow's CSV parser aborts when a pool tells it that memory has run out.
class ThrowingPool final : public arrow::ProxyMemoryPool {
 public:
  ThrowingPool() : ProxyMemoryPool(arrow::default_memory_pool()) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    return orThrow(ProxyMemoryPool::Allocate(size, alignment, out));
  }
  arrow::Status Reallocate(std::int64_t oldSize, std::int64_t newSize, std::int64_t alignment,
                           std::uint8_t** bytes) override {
    return orThrow(ProxyMemoryPool::Reallocate(oldSize, newSize, alignment, bytes));
  }

 private:
  static arrow::Status orThrow(arrow::Status status) {
    if (status.IsOutOfMemory()) throw std::bad_alloc();
    return status;
  }
};

arrow::csv::ParseOptions optionsOf(CsvSyntax syntax) {
  arrow::csv::ParseOptions options;
  options.delimiter = syntax.delimiter;
  options.quoting = syntax.quotes;
  options.newlines_in_values = true;
  options.ignore_empty_lines = false;
  return options;
}

/// An Arrow visitor that appends each field to `texts`.
template <class Texts>
auto appendingTo(Texts& texts) {
  return [&texts](const std::uint8_t* bytes, std::uint32_t size, bool /*quoted*/) {
    texts.emplace_back(reinterpret_cast<const char*>(bytes), size);
    return arrow::Status::OK();
  };
}

class CsvGrid final : public Grid {
 public:
  /// With `columns` at −1, the first row gives their number.
  CsvGrid(std::string_view text, arrow::csv::ParseOptions options, int columns, int mostRows)
      : parser_(&pool_, std::move(options), columns, 0, mostRows) {
    std::uint32_t parsed = 0;
    check(parser_.ParseFinal(text, &parsed));
  }

  std::size_t rows() const override { return parser_.num_rows(); }

  void read(std::size_t column, Cells& cells) override {
    cells.clear();
    check(parser_.VisitColumn(static_cast<int>(column), appendingTo(cells)));
  }

  std::vector<std::string> lastRow() const {
    std::vector<std::string> fields;
    if (rows() > 0) check(parser_.VisitLastRow(appendingTo(fields)));
    return fields;
  }

 private:
  ThrowingPool pool_;
  arrow::csv::BlockParser parser_;
};

const arrow::DataType& storageOf(const std::shared_ptr<arrow::DataType>& stored) {
  const arrow::DataType& type = *stored;
  return type.id() == arrow::Type::EXTENSION
             ? *static_cast<const arrow::ExtensionType&>(type).storage_type()
             : type;
}

/// In hexadecimal, and with a UUID's hyphens if it has 16 bytes.
std::shared_ptr<arrow::Array> inHexadecimal(const arrow::FixedSizeBinaryArray& array) {
  arrow::StringBuilder texts;
  for (std::int64_t row = 0; row < array.length(); ++row) {
    std::string text;
    for (const unsigned char byte : array.IsNull(row) ? std::string_view() : array.GetView(row))
      (text += "0123456789abcdef"[byte >> 4]) += "0123456789abcdef"[byte & 15];
    if (text.size() == 32) text.insert(20, "-").insert(16, "-").insert(12, "-").insert(8, "-");
    check(texts.Append(text));
  }
  return checked(texts.Finish());
}

/// Writes times, or counts of a duration's unit, alike whatever the unit: in seconds, with no zeros
/// at the end of the fraction. `places` is how many digits of each text are to become its fraction.
std::shared_ptr<arrow::Array> inSeconds(const arrow::Array& array, std::size_t places) {
  const auto& written = static_cast<const arrow::StringArray&>(array);
  arrow::StringBuilder texts;
  std::string text;
  for (std::int64_t row = 0; row < written.length(); ++row) {
    text = written.IsNull(row) ? std::string_view() : written.GetView(row);
    if (places > 0 && !text.empty()) {
      const std::size_t sign = text[0] == '-' ? 1 : 0;
      text.insert(sign, places + 1 - std::min(text.size() - sign, places + 1), '0');
      text.insert(text.size() - places, ".");
    }
    if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    check(texts.Append(text));
  }
  return checked(texts.Finish());
}

std::shared_ptr<arrow::Array> asText(std::shared_ptr<arrow::Array> array) {
  check(array->ValidateFull());
  if (array->type_id() == arrow::Type::EXTENSION)
    array = static_cast<const arrow::ExtensionArray&>(*array).storage();
  if (array->type_id() == arrow::Type::FIXED_SIZE_BINARY)
    return inHexadecimal(static_cast<const arrow::FixedSizeBinaryArray&>(*array));
  if (array->type_id() == arrow::Type::TIMESTAMP) {
    const auto unit = static_cast<const arrow::TimestampType&>(*array->type()).unit();
    array = checked(array->View(arrow::timestamp(unit)));
  }
  // Bytes that are not UTF-8 matter only in a column that is used, where they are reported.
  arrow::compute::CastOptions options;
  options.allow_invalid_utf8 = true;
  std::shared_ptr<arrow::Array> texts =
      checked(arrow::compute::Cast(*array, arrow::utf8(), options));
  if (array->type_id() == arrow::Type::DURATION) {
    const auto unit = static_cast<const arrow::DurationType&>(*array->type()).unit();
    return inSeconds(*texts, 3 * static_cast<std::size_t>(unit));
  }
  const bool hasClock =
      array->type_id() == arrow::Type::TIMESTAMP || arrow::is_time(array->type_id());
  return hasClock ? inSeconds(*texts, 0) : texts;
}

/// pandas stores a period as a count, which would pass for a number.
bool canBeText(const arrow::Field& field) {
  const bool period = field.metadata() &&
                      field.metadata()->Get("ARROW:extension:name").ValueOr("") == "pandas.period";
  return !period && arrow::compute::CanCast(storageOf(field.type()), *arrow::utf8());
}

class ParquetGrid final : public Grid {
 public:
  ParquetGrid(std::shared_ptr<arrow::RecordBatch> batch, std::span<const std::size_t> wanted)
      : batch_(std::move(batch)), wanted_(wanted.begin(), wanted.end()), texts_(wanted.size()) {}

  std::size_t rows() const override { return batch_->num_rows(); }

  void read(std::size_t column, Cells& cells) override {
    const auto position = std::ranges::find(wanted_, column) - wanted_.begin();
    std::shared_ptr<arrow::Array>& texts = texts_.at(position);
    if (!texts) texts = asText(batch_->column(static_cast<int>(position)));
    const auto& strings = static_cast<const arrow::BinaryArray&>(*texts);
    cells.clear();
    for (std::int64_t row = 0; row < strings.length(); ++row)
      cells.push_back(strings.IsNull(row) ? std::string_view() : strings.GetView(row));
  }

 private:
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::vector<std::size_t> wanted_;
  std::vector<std::shared_ptr<arrow::Array>> texts_;
};

ColumnType typeOf(const arrow::DataType& type) {
  if (type.id() == arrow::Type::TIMESTAMP &&
      !static_cast<const arrow::TimestampType&>(type).timezone().empty()) {
    return ColumnType::UtcTime;
  }
  return arrow::is_primitive(type.id()) || arrow::is_decimal(type.id()) ? ColumnType::Typed
                                                                        : ColumnType::Text;
}

class ArrowParquetFile final : public ParquetFile {
 public:
  explicit ArrowParquetFile(const std::filesystem::path& path) {
    // Page by page, so that memory does not follow the size of a row group.
    parquet::ReaderProperties reading(&pool_);
    reading.enable_buffered_stream();
    reading.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties conversion;
    conversion.set_pre_buffer(false);
    conversion.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds end in 2262.
    conversion.set_batch_size(kBatchRows);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.OpenFile(path.string(), false, reading));
    file_ = checked(builder.memory_pool(&pool_)->properties(conversion)->Build());
    for (const parquet::arrow::SchemaField& field : file_->manifest().schema_fields) {
      if (!field.is_leaf() || !canBeText(*field.field)) continue;
      const bool old = file_->manifest().descr->Column(field.column_index)->physical_type() ==
                       parquet::Type::INT96;
      columns_.push_back(
          {field.field->name(), old ? ColumnType::SparkTime : typeOf(*field.field->type())});
      if (columns_.back().type == ColumnType::UtcTime) {
        columns_.back().zone =
            static_cast<const arrow::TimestampType&>(*field.field->type()).timezone();
      }
      leaves_.push_back(field.column_index);
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }
  std::uint64_t rows() const override { return file_->parquet_reader()->metadata()->num_rows(); }

  std::unique_ptr<Grid> next(std::span<const std::size_t> wanted) override {
    if (!batches_) {
      std::vector<int> groups(file_->num_row_groups());
      std::iota(groups.begin(), groups.end(), 0);
      std::vector<int> leaves;
      for (const std::size_t column : wanted) leaves.push_back(leaves_[column]);
      batches_ = checked(file_->GetRecordBatchReader(groups, leaves));
    }
    std::shared_ptr<arrow::RecordBatch> batch = checked(batches_->Next());
    return batch ? std::make_unique<ParquetGrid>(std::move(batch), wanted) : nullptr;
  }

 private:
  static constexpr std::int64_t kBatchRows = 1 << 14;
  /// A damaged page may claim any size. Real ones hold about a megabyte.
  static constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;

  ThrowingPool counted_;
  arrow::CappedMemoryPool pool_{&counted_, kMostBytes};
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<Column> columns_;
  std::vector<int> leaves_;
};

std::shared_ptr<arrow::Array> arrayOf(const WrittenColumn& column, std::size_t first,
                                      std::size_t end) {
  const auto build = [&]<class Value>(auto builder, const Value& /*type*/) {
    for (std::size_t row = first; row < end; ++row) {
      const auto cell = column.at(row);
      check(std::holds_alternative<Value>(cell) ? builder.Append(std::get<Value>(cell))
                                                : builder.AppendNull());
    }
    return checked(builder.Finish());
  };
  return column.holdsNumbers ? build(arrow::DoubleBuilder(), 0.0)
                             : build(arrow::StringBuilder(), std::string());
}

class Module final : public ArrowModule {
 public:
  std::unique_ptr<Grid> parseCsv(std::string_view text, CsvSyntax syntax, std::size_t columns,
                                 std::vector<Misfit>& misfits) const override {
    arrow::csv::ParseOptions options = optionsOf(syntax);
    options.invalid_row_handler = [&misfits](const arrow::csv::InvalidRow& row) {
      misfits.push_back({static_cast<std::size_t>(row.number), std::string(row.text)});
      return arrow::csv::InvalidRowResult::Skip;
    };
    return std::make_unique<CsvGrid>(text, std::move(options), static_cast<int>(columns),
                                     std::numeric_limits<int>::max());
  }

  std::vector<std::string> splitRow(std::string_view row, CsvSyntax syntax) const override {
    return CsvGrid(row, optionsOf(syntax), -1, 1).lastRow();
  }

  std::unique_ptr<ParquetFile> openParquet(const std::filesystem::path& path) const override {
    return std::make_unique<ArrowParquetFile>(path);
  }

  void writeParquet(const std::filesystem::path& path, std::span<const WrittenColumn> columns,
                    std::size_t rows, const std::function<bool(double)>& goesOn) const override {
    constexpr std::size_t kRowsAtOnce = 1 << 16;
    arrow::FieldVector fields;
    for (const WrittenColumn& column : columns)
      fields.push_back(
          arrow::field(column.name, column.holdsNumbers ? arrow::float64() : arrow::utf8()));
    const auto schema = arrow::schema(fields);
    const auto file = checked(arrow::io::FileOutputStream::Open(path.string()));
    const auto writer = checked(parquet::arrow::FileWriter::Open(
        *schema, arrow::default_memory_pool(), file,
        parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build()));
    for (std::size_t first = 0;
         first < rows && goesOn(static_cast<double>(first) / static_cast<double>(rows));
         first += kRowsAtOnce) {
      const std::size_t end = std::min(first + kRowsAtOnce, rows);
      arrow::ArrayVector arrays;
      for (const WrittenColumn& column : columns) arrays.push_back(arrayOf(column, first, end));
      check(writer->WriteRecordBatch(
          *arrow::RecordBatch::Make(schema, static_cast<std::int64_t>(end - first), arrays)));
    }
    check(writer->Close());
    check(file->Close());
  }
};

}  // namespace
}  // namespace fibra::table

#ifdef _WIN32
#define FIBRA_EXPORTED __declspec(dllexport)
#else
#define FIBRA_EXPORTED
#endif

extern "C" FIBRA_EXPORTED const fibra::table::ArrowModule* fibraArrowModule() {
  static const fibra::table::Module module;
  return &module;
}
