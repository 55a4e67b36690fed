#include "data/csv.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace vitreo {
namespace {

constexpr size_t kHeaderWithinRows = 50;
constexpr int kLookahead = 16;

std::string padded(std::string text) { return std::move(text.append(kLookahead, '\0')); }

/// Cuts text into records as RFC 4180 describes.
class Records {
 public:
  /// The text is the first of `texts`, from `padded`. Cells that had quotes are added to them.
  Records(std::deque<std::string>& texts, char delimiter)
      : texts_(&texts), text_(texts[0].data(), texts[0].size() - kLookahead), delimiter_(delimiter) {}

  /// Appends the next record's cells. False at the end of the text.
  bool next(std::vector<std::string_view>& cells) {
    if (at_ >= text_.size()) return false;
    first_line_ = line_;
    for (size_t count = 0; count <= kMaxCsvColumns; ++count, ++at_) {
      cells.push_back(cell());
      if (at_ == text_.size() || text_[at_] != delimiter_) break;
    }
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
    ++line_;
    return true;
  }

  size_t line() const { return first_line_; }
  bool quote_left_open() const { return quote_left_open_; }

 private:
  std::string_view cell() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    return at_ < text_.size() && text_[at_] == '"' ? quoted_cell() : rest_of_cell();
  }

  std::string_view rest_of_cell() {
    const char* start = text_.data() + at_;
    const char* end = start;
    // Sixteen bytes at a time. The zeros after the text stop this too, and a text file holds no other.
    for (unsigned stops = 0; stops == 0; end += stops == 0 ? kLookahead : std::countr_zero(stops)) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(end));
      const auto is = [&](char wanted) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)); };
      stops = _mm_movemask_epi8(is(delimiter_) | is('\n') | is('\r') | is(0));
    }
    at_ += end - start;
    return start != end && *start > ' ' && end[-1] > ' ' ? std::string_view(start, end) : trim({start, end});
  }

  std::string_view quoted_cell() {
    std::string& quoted = texts_->emplace_back();
    while (at_ < text_.size() && text_[at_] == '"') {
      const size_t close = std::min(text_.find('"', at_ + 1), text_.size());
      quote_left_open_ = close == text_.size();
      quoted += text_.substr(at_ + 1, close - at_ - 1);
      at_ = std::min(close + 1, text_.size());
      if (at_ < text_.size() && text_[at_] == '"') quoted += '"';
    }
    line_ += static_cast<size_t>(std::ranges::count(quoted, '\n'));
    return quoted.append(rest_of_cell());
  }

  std::deque<std::string>* texts_;
  std::string_view text_;
  char delimiter_;
  size_t at_ = 0;
  size_t line_ = 1;
  size_t first_line_ = 1;
  bool quote_left_open_ = false;
};

std::string column_name(std::string_view cell) {
  std::string name = lower(trim(cell));
  std::ranges::replace(name, ' ', '_');
  return name;
}

/// Spreadsheets run a cell that starts with one of these. Apostrophes before it are our own guard against that.
bool could_be_formula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]);
}

}  // namespace

CsvFile::CsvFile(const fs::path& path, std::span<const std::string> header_names)
    : path_(path), texts_(std::make_shared<std::deque<std::string>>()) {
  const std::string& text = texts_->emplace_back(padded(read_text(path)));
  Records records(*texts_, delimiter_);
  std::ptrdiff_t most_known = 0;
  for (const char delimiter : {',', ';', '\t'}) {
    Records trial(*texts_, delimiter);
    for (size_t row = 0; row < kHeaderWithinRows && trial.next(cells_); ++row) {
      std::vector<std::string> cells(cells_.size());
      std::ranges::transform(std::exchange(cells_, {}), cells.begin(), column_name);
      const auto known = std::ranges::count_if(std::set(cells.begin(), cells.end()), [&](const std::string& name) {
        return std::ranges::contains(header_names, name);
      });
      if (known <= most_known) continue;
      most_known = known;
      header_ = cells;
      delimiter_ = delimiter;
      records = trial;
    }
  }
  if (header_.empty()) throw InputError("{}: no header row names any of: {}", path, fmt::join(header_names, ", "));
  check_header(records.line());

  cells_.reserve(text.size() / 8);
  for (size_t first = 0; records.next(cells_); first = cells_.size()) {
    if (records.quote_left_open()) throw InputError("{}:{}: a quote is never closed", path, records.line());
    finish_row(first, records.line());
  }
}

CsvFile::CsvFile(fs::path path, const CsvRecord& header, std::span<const CsvRecord> rows, char delimiter)
    : path_(std::move(path)), delimiter_(delimiter), texts_(std::make_shared<std::deque<std::string>>()) {
  std::ranges::transform(header.cells, std::back_inserter(header_), column_name);
  check_header(header.line);
  for (const CsvRecord& row : rows) {
    const size_t first = cells_.size();
    for (const std::string& cell : row.cells) cells_.emplace_back(texts_->emplace_back(cell));
    finish_row(first, row.line);
  }
}

void CsvFile::check_header(size_t line) {
  if (header_.size() > kMaxCsvColumns) throw InputError("{}: has more than {} columns", path_, kMaxCsvColumns);
  while (!header_.empty() && header_.back().empty()) header_.pop_back();
  for (const std::string& name : header_) {
    if (!name.empty() && std::ranges::count(header_, name) > 1) {
      throw InputError("{}:{}: two columns are named {:?}", path_, line, name);
    }
  }
}

void CsvFile::finish_row(size_t first, size_t line) {
  const size_t cell_count = cells_.size() - first;
  while (cells_.size() > first && cells_.back().empty()) cells_.pop_back();
  if (cells_.size() == first) return;
  if (cells_.size() - first > header_.size() || cell_count < header_.size()) {
    throw InputError("{}:{}: has {} cells, but the header has {}", path_, line, cell_count, header_.size());
  }
  cells_.resize(first + header_.size());
  for (std::string_view& cell : std::span(cells_).subspan(first)) {
    if (cell.starts_with('\'') && could_be_formula(cell)) cell.remove_prefix(1);
  }
  lines_.push_back(line);
}

std::optional<size_t> CsvFile::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, name);
  return found == header_.end() ? std::nullopt : std::optional<size_t>(found - header_.begin());
}

size_t CsvFile::required_column(std::string_view name) const {
  if (const auto found = column(name)) return *found;
  throw InputError("{}: has no column '{}' (it has: {})", path_, name, fmt::join(header_, ", "));
}

double CsvFile::number(size_t row, size_t column) const {
  const std::string_view cell = this->cell(row, column);
  if (const auto value = parse_number(cell)) return *value;
  if (cell.empty() || lower(cell) == "nan" || cell == "NA") return std::nan("");
  if (const size_t comma = cell.find(','); comma != std::string::npos) {
    std::string with_point(cell);
    with_point[comma] = '.';
    // Only a file that does not separate cells by semicolons could mean a thousand by "1,000".
    if (delimiter_ != ';' && cell.size() - comma == 4 && comma <= 3 && !cell.starts_with('0')) {
      throw InputError("{}: {} is {:?}, where the comma may mark decimals or thousands; write it without a comma",
                       place(row), header_[column], cell);
    }
    if (const auto value = parse_number(with_point)) return *value;
  }
  throw InputError("{}: {} must be a number, not {:?}", place(row), header_[column], cell);
}

std::string CsvFile::place(size_t row) const { return fmt::format("{}:{}", path_, lines_[row]); }

std::vector<CsvRecord> parse_records(const fs::path& path, std::string_view text, char delimiter, size_t first_line) {
  std::deque<std::string> texts = {padded(std::string(text))};
  Records records(texts, delimiter);
  std::vector<CsvRecord> rows;
  for (std::vector<std::string_view> cells; records.next(cells); cells.clear()) {
    const size_t line = first_line - 1 + records.line();
    if (records.quote_left_open()) throw InputError("{}:{}: a quote is never closed", path, line);
    if (cells.size() > kMaxCsvColumns) throw InputError("{}:{}: has more than {} columns", path, line, kMaxCsvColumns);
    if (std::ranges::count(cells, "") < std::ssize(cells)) rows.push_back({line, {cells.begin(), cells.end()}});
  }
  return rows;
}

std::vector<CsvRecord> read_records(const fs::path& path) {
  const std::string text = read_text(path, size_t{1} << 20U);
  std::vector<CsvRecord> best;
  std::ptrdiff_t most_divided = -1;
  // Names hold commas more often than semicolons or tabs, so the comma comes last.
  for (const char delimiter : {'\t', ';', ','}) {
    std::vector<CsvRecord> rows = parse_records(path, text, delimiter);
    const auto divided = std::ranges::count_if(rows, [](const CsvRecord& row) { return row.cells.size() > 1; });
    if (divided > most_divided) best = std::move(rows);
    most_divided = std::max(most_divided, divided);
  }
  return best;
}

std::string csv_cell(std::string_view text) {
  std::string cell = (could_be_formula(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && trim(cell) == cell) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace vitreo
