// Reads the long lists of a certificate into arrays.
//
// Only their frame is read here: brackets, and the numbers of nodes and states. Cells, replies and the like are few,
// so each distinct piece of text is handed to Python, which reads it as the one-file checker does. A list that is
// spelt in any other way is left to Python whole.
#pragma once

#include <string_view>
#include <tuple>
#include <unordered_map>

#include "threads.hpp"

namespace checker {

using Numbers = std::vector<int>;

struct Unusual {};

class Pieces {
 public:
  std::vector<std::string_view> texts;

  int number(std::string_view text) {
    int& found = text.size() == 1 ? letters_[static_cast<unsigned char>(text[0])] : longer_[text];
    if (!found) {
      if (texts.size() == kMost) throw Unusual{};
      texts.push_back(text);
      found = int(texts.size());
    }
    return found - 1;
  }

 private:
  static constexpr std::size_t kMost = 1 << 21;
  int letters_[256] = {};
  std::unordered_map<std::string_view, int> longer_;
};

class Cursor {
 public:
  Cursor(std::string_view text, const Threads& threads)
      : at_(text.data()), end_(at_ + text.size()), threads_(threads) {}

  const char* here() {
    peek();
    return at_;
  }
  bool ended() { return here() == end_; }

  char peek() {
    while (at_ != end_ && is_space(*at_)) ++at_;
    return at_ == end_ ? 0 : *at_;
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  void expect(char wanted) { require(take(wanted)); }

  bool take_key(std::string_view quoted) {
    if (!std::string_view(here(), end_).starts_with(quoted)) return false;
    at_ += quoted.size();
    expect(':');
    return true;
  }

  int number() {
    const char* first = here();
    int value = 0;
    for (; at_ != end_ && *at_ >= '0' && *at_ <= '9' && at_ - first < 9; ++at_) value = 10 * value + (*at_ - '0');
    require(at_ != first && (*first != '0' || at_ == first + 1));
    return value;
  }

  // The text of one value. It need not be valid.
  std::string_view value() {
    const char* first = here();
    for (long depth = 0; at_ != end_; ++at_) {
      const char c = *at_;
      if (c >= '0' && c <= '9') continue;
      if (!depth && (c == ',' || c == ':' || c == ']' || c == '}' || is_space(c))) {
        require(at_ != first);
        return {first, at_};
      }
      threads_.poll();
      if (c == '[' || c == '{') ++depth;
      if (c == ']' || c == '}') --depth;
      if (c == '"') skip_string();
    }
    throw Unusual{};
  }

  // A key and its value.
  void skip_member() {
    value();
    expect(':');
    value();
  }

  template <class Read>
  void items(char open, char close, Read read) {
    expect(open);
    if (take(close)) return;
    do {
      threads_.poll();
      read();
    } while (take(','));
    expect(close);
  }

  template <class Read>
  void array(Read read) {
    items('[', ']', read);
  }

  static void require(bool usual) {
    if (!usual) throw Unusual{};
  }

 private:
  static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

  void skip_string() {
    for (bool escaped = false; ++at_ != end_; escaped = !escaped && *at_ == '\\')
      if (*at_ == '"' && !escaped) return;
    throw Unusual{};
  }

  const char *at_, *end_;
  const Threads& threads_;
};

// The key of an object in the file, one of its own keys, and the text of that key's value.
using Outline = std::vector<std::tuple<std::string_view, std::string_view, std::string_view>>;

inline Outline outline(Cursor text) {
  Outline found;
  const auto key = [&] {
    Cursor::require(text.peek() == '"' && found.size() < 1000);
    const std::string_view quoted = text.value();
    text.expect(':');
    return quoted;
  };
  text.items('{', '}', [&] {
    const std::string_view outer = key();
    if (text.peek() != '{' || outer == "\"comment\"") return void(text.value());
    text.items('{', '}', [&] {
      const std::string_view inner = key();
      found.emplace_back(outer, inner, text.value());
    });
  });
  return found;
}

// What a reader found: arrays, and the distinct pieces that some of their numbers stand for.
struct Lists {
  std::vector<Numbers> arrays;
  std::vector<Pieces> pieces;
};

// The cells row by row, and the number of them in a row.
inline void read_rows(Cursor& text, Lists& out) {
  out = {std::vector<Numbers>(2), std::vector<Pieces>(1)};
  Numbers &cells = out.arrays[0], &width = out.arrays[1];
  text.array([&] {
    const std::size_t before = cells.size();
    text.array([&] { cells.push_back(out.pieces[0].number(text.value())); });
    if (width.empty()) width.push_back(int(cells.size()));
    Cursor::require(cells.size() > before && cells.size() - before == std::size_t(width[0]));
  });
  Cursor::require(!cells.empty());
}

// For each entry its parent, and the rest of it.
inline void read_states(Cursor& text, Lists& out) {
  out = {std::vector<Numbers>(2), std::vector<Pieces>(1)};
  text.array([&] {
    text.expect('[');
    out.arrays[0].push_back(text.number());
    text.expect(',');
    const std::string_view first = text.value();
    std::string_view last = first;
    while (text.take(',')) last = text.value();
    out.arrays[1].push_back(out.pieces[0].number({first.data(), last.data() + last.size()}));
    text.expect(']');
  });
}

// Arrays of two numbers or more: where each starts and the last ends, and the numbers.
inline void read_links(Cursor& text, Lists& out) {
  out.arrays = {{0}, {}};
  Numbers &starts = out.arrays[0], &numbers = out.arrays[1];
  text.array([&] {
    text.array([&] { numbers.push_back(text.number()); });
    Cursor::require(numbers.size() >= std::size_t(starts.back()) + 2);
    starts.push_back(int(numbers.size()));
  });
}

// The text of lower.nodes, then that of lower.tree. Nodes are numbered as by the one-file checker's `read_tree`.
class NodeReader {
 public:
  enum { kSubjects, kStarts, kLabels, kChildren, kNamed, kRenamed, kArrays };

  explicit NodeReader(Lists& out) : out_(out) {
    out = {std::vector<Numbers>(kArrays), std::vector<Pieces>(2)};
    out.arrays[kStarts].push_back(0);
  }

  void read_nodes(Cursor& text) {
    text.array([&] { read_named(text); });
  }

  void read_named(Cursor& text) {
    const int n = text.peek() == '{' ? inner_node(text) : child(text);
    out_.arrays[kNamed].push_back(n);
  }

 private:
  int add(int subject) {
    out_.arrays[kSubjects].push_back(subject);
    out_.arrays[kStarts].push_back(int(out_.arrays[kLabels].size()));
    return int(out_.arrays[kSubjects].size()) - 1;
  }

  int earlier(Cursor& text) {
    const std::size_t i = text.number();
    Cursor::require(i < out_.arrays[kNamed].size());
    return out_.arrays[kNamed][i];
  }

  int child(Cursor& text) {
    if (!text.take('{')) return earlier(text);
    if (text.take_key("\"witness\"")) {
      const int witness = text.number();
      text.expect('}');
      return add(witness);
    }
    Cursor::require(text.take_key("\"renamed\""));
    const int original = earlier(text);
    const char* rest = text.here();
    while (text.take(',')) text.skip_member();
    const int n = add(original), piece = out_.pieces[1].number({rest, text.here()});
    out_.arrays[kRenamed].insert(out_.arrays[kRenamed].end(), {n, piece});
    text.expect('}');
    return n;
  }

  int inner_node(Cursor& text) {
    if (Cursor ahead = text; !(ahead.take('{') && ahead.take_key("\"instance\""))) return child(text);
    text.expect('{');
    text.take_key("\"instance\"");
    const int instance = text.number();
    text.expect(',');
    Cursor::require(text.take_key("\"edges\""));
    labels_.clear();
    children_.clear();
    text.array([&] {
      text.expect('{');
      const char* first = text.here();
      const char* last = first;
      while (!text.take_key("\"child\"")) {
        text.skip_member();
        text.expect(',');
        last = text.here();
      }
      labels_.push_back(out_.pieces[0].number({first, last}));
      children_.push_back(child(text));
      text.expect('}');
    });
    Cursor::require(!labels_.empty());
    out_.arrays[kLabels].insert(out_.arrays[kLabels].end(), labels_.begin(), labels_.end());
    out_.arrays[kChildren].insert(out_.arrays[kChildren].end(), children_.begin(), children_.end());
    text.expect('}');
    return add(instance);
  }

  Lists& out_;
  Numbers labels_, children_;
};

}  // namespace checker
