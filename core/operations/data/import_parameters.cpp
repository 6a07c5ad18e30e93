#include "fibra/operations/data/import_operation.hpp"

namespace fibra {
namespace {

// Each list of choices is in the order of the enumeration that it stands for.

std::vector<Parameter> usualParameters() {
  using enum ParameterType;
  return {
      {.name = "value",
       .type = Text,
       .label = "Value column",
       .help = "The column to aggregate. Unless set: rows are counted."},
      {.name = "aggregate",
       .type = Choice,
       .label = "Each cell holds",
       .help = "What to make of a cell's rows. Unless set: sum with a value column, else count.",
       .choices = {{"count", "the number of rows"},
                   {"sum", "the sum"},
                   {"mean", "the mean"},
                   {"min", "the minimum"},
                   {"max", "the maximum"},
                   {"presence", "1, if there is a row"}}},
      {.name = "absent",
       .type = Choice,
       .label = "A cell without a row is",
       .help =
           "What a cell without a row stands for. Unless set: zero for counts, presence and sums "
           "of events; unknown for a mean, minimum or maximum, and beside missing values.",
       .choices = {{"zero", "Zero"}, {"unknown", "Unknown (not measured)"}}},
      {.name = "timezone",
       .type = Text,
       .label = "Time zone",
       .help = "Times are binned on this zone's clock, such as America/New_York. Those written "
               "without a zone are taken to be on it already. Unless set: each time keeps its own "
               "clock."},
      {.name = "min-count",
       .type = Integer,
       .label = "Least rows for a label",
       .help = "Drop the labels that have fewer rows, and those rows. Bins are not dropped.",
       .defaultValue = std::int64_t{1},
       .minimum = 1,
       .maximum = 1e15},
  };
}

std::vector<Parameter> shapingParameters() {
  using enum ParameterType;
  return {
      {"files-as", Text, "Files are the mode",
       "Each file, or each sheet of a lone workbook, is one label of a mode with this name, which "
       "comes first."},
      {"columns-as", Text, "Columns are the mode",
       "For a wide table: the columns that are not otherwise used become a mode with this name, "
       "which comes last. With --split: two names, A,B."},
      {"rows-as", Text, "Rows are the mode",
       "A name for the first mode that is made of a column, which in a matrix has no heading."},
      {"split", Text, "Split headings at",
       "The text between the two labels in each heading, such as _."},
      {"split-labels", File, "First labels are in",
       "A table whose first column lists the labels that headings start with. The longest that "
       "fits wins."},
      {"except", Text, "Leave out the columns",
       "Of a wide table: columns of numbers that are no values, parted by commas."},
      {"sheet", Text, "Sheet", "Of a workbook that has several. * reads them all."},
  };
}

std::vector<Parameter> advancedParameters() {
  using enum ParameterType;
  const auto ofFile = [](const char* name, const char* label, const char* help,
                         std::vector<fibra::Choice> choices) {
    return Parameter{.name = name,
                     .type = choices.empty() ? Text : Choice,
                     .label = label,
                     .help = help,
                     .choices = std::move(choices),
                     .advanced = true};
  };
  return {
      {.name = "bad-rows",
       .type = Choice,
       .label = "Unreadable rows",
       .help = "What becomes of a row that cannot be read.",
       .defaultValue = "stop",
       .choices = {{"stop", "Stop the import"}, {"drop", "Are dropped and counted"}},
       .advanced = true},
      ofFile("totals", "Rows named Total",
             "Unless set: dropped if they hold the sum of the others.",
             {{"drop", "Are totals: drop them"}, {"keep", "Are data: keep them"}}),
      ofFile("labels", "Labels such as 7.0", "Unless set: 7.0 is the label 7.",
             {{"numbers", "Are numbers: 7.0 is 7"}, {"typed", "Stay as typed"}}),
      ofFile("delimiter", "Fields are parted by",
             "comma, semicolon, tab, bar, space, blanks (any run of them), or any other text, such "
             "as ::. Unless set: found from the first rows.",
             {}),
      ofFile("header", "The first row is", "Whether the first row names the columns.",
             {{"yes", "A header"}, {"no", "Data"}}),
      {.name = "skip",
       .type = Integer,
       .label = "Lines above the table",
       .help = "Unless set: titles are found and passed over.",
       .minimum = 0,
       .maximum = 10'000,
       .advanced = true},
      ofFile("decimal", "Decimal mark", "Unless set: found from each column's numbers.",
             {{"point", "Point: 1,234.5"}, {"comma", "Comma: 1.234,5"}}),
      ofFile(
          "date-order", "Dates are written", "For dates such as 03/04/2020.",
          {{"dmy", "Day, month, year"}, {"mdy", "Month, day, year"}, {"ymd", "Year, month, day"}}),
      ofFile("time-unit", "Times count", "Unless set: found from their size.",
             {{"s", "Seconds from 1970"},
              {"ms", "Milliseconds from 1970"},
              {"us", "Microseconds from 1970"},
              {"ns", "Nanoseconds from 1970"},
              {"spreadsheet", "Days, as in a spreadsheet"},
              {"digits", "Nothing: 20200304 is a date"},
              {"yymmdd", "Nothing: 200304 is a day"}}),
      {.name = "first-year",
       .type = Integer,
       .label = "Two-digit years start in",
       .help = "The first of the hundred years that two digits stand for. Unless set: 1969.",
       .minimum = 1000,
       .maximum = 9900,
       .advanced = true},
      ofFile("abbreviations", "CST, IST and the like are of",
             "The time zone whose abbreviations the times have, such as Asia/Kolkata.", {}),
      ofFile("quotes", "Quotation marks", "Unless set: they enclose fields, as in CSV.",
             {{"text", "Are plain text"},
              {"csv", "Enclose fields"},
              {"backslash", "Enclose fields, with \\\" inside"}}),
      ofFile("encoding", "Encoding", "Such as windows-1252 or UTF-16. Unless set: UTF-8.", {}),
      threadsParameter(),
  };
}

}  // namespace

Parameters importParameters() {
  static const std::vector<Parameter> parameters = [] {
    std::vector<Parameter> all = usualParameters();
    for (Parameter& parameter : shapingParameters()) all.push_back(std::move(parameter));
    for (Parameter& parameter : advancedParameters()) all.push_back(std::move(parameter));
    return all;
  }();
  return parameters;
}

}  // namespace fibra
