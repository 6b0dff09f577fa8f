// The key as members of each line's JSON value. simdjson's on-demand parser reads no other string
// or number, so those may hold what it would refuse.
#include <simdjson.h>

#include "records/fields.h"
#include "records/json_number.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

namespace json = simdjson::ondemand;

static_assert(Buffer::kPaddingBytes >= simdjson::SIMDJSON_PADDING);

// The names that lead to a member. For an array, each is a position.
using Path = std::vector<std::string>;

// A member's name, or a JSON pointer as RFC 6901 has it.
Path PathOf(const std::string &field) {
  if (!field.starts_with('/')) return {field};
  Path path;
  for (size_t at = 0; at < field.size(); ++at) {
    if (field[at] == '/') {
      path.emplace_back();
    } else if (field[at] == '~' && (field[at + 1] == '0' || field[at + 1] == '1')) {
      path.back() += field[++at] == '0' ? '~' : '/';
    } else {
      path.back() += field[at];
    }
  }
  return path;
}

// What "a.b" would mean to jq.
std::string PointerForDots(std::string name) {
  std::replace(name.begin(), name.end(), '.', '/');
  return name.starts_with('/') ? name : '/' + name;
}

struct Member {
  bool is_there = false;
  bool is_key = true;
  std::string_view text;  // empty for null; if it is no key, as it is spelled
};

Member Read(json::value value, Buffer &room) {
  std::string_view token = value.raw_json_token();
  token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
  std::string_view text;
  if (token.starts_with('"')) {
    if (token.size() > 1 && token.ends_with('"') && token.find('\\') == token.npos) {
      return {true, true, token.substr(1, token.size() - 2)};
    }
    if (value.get_string().get(text) == simdjson::SUCCESS) text = room.Copy(text);
  } else if (token == "null" || token == "NaN") {  // Python writes the second for a missing float
    return {true, true, {}};
  } else if (!token.empty()) {
    text = token == "true" || token == "false" ? token : NumberKey(token, room);
  }
  return {true, !text.empty(), text.empty() ? token : text};
}

// Goes through the whole of `node`, since of members with one name the last counts, as in jq.
// NOLINTBEGIN(misc-no-recursion): only as deep as the path
template <class Node>
Member Find(Node &node, std::span<const std::string> path, Buffer &room) {
  Member found;
  const auto enter = [&](json::value child) {
    found = path.size() == 1 ? Read(child, room) : Find(child, path.subspan(1), room);
  };
  json::json_type type{};
  if (node.type().get(type) != simdjson::SUCCESS) return found;
  if (type == json::json_type::object) {
    for (auto member : node.get_object()) {
      std::string_view name;
      if (member.unescaped_key().get(name) == simdjson::SUCCESS && name == path[0])
        enter(member.value());
    }
  } else if (type == json::json_type::array) {
    const std::optional<size_t> wanted = ParseInteger<size_t>(path[0]);
    size_t position = 0;
    for (const json::value element : node.get_array()) {
      if (position++ == wanted) enter(element);
    }
  }
  return found;
}
// NOLINTEND(misc-no-recursion)

std::string NamesIn(json::document &record) {
  record.rewind();
  if (record.type() != json::json_type::object) return "none";
  std::vector<std::string> names;
  for (json::field member : record.get_object()) {
    std::string_view name;
    if (member.unescaped_key().get(name) == simdjson::SUCCESS) names.emplace_back(name);
  }
  return names.empty() ? "none" : QuotedList(names);
}

class JsonPicker final : public FieldPicker {
 public:
  explicit JsonPicker(const RecordFormat &format) {
    for (const std::string &field : format.fields) parts_.push_back({field, PathOf(field)});
    fields_.resize(parts_.size());
  }

  // A field that no record has is most likely misspelled. That is an error, unless it did no harm:
  // no record had any part of its key, and so dedupe printed them all.
  void Finish(const KeyRules &rules) const override {
    const auto was_seen = [](const Part &part) { return part.was_seen; };
    const auto unseen = std::find_if_not(parts_.begin(), parts_.end(), was_seen);
    if (unseen == parts_.end() || first_names_.empty()) return;
    const std::string cause =
        "no record has the field " + Quoted(unseen->field) + "; the first has " + first_names_;
    if (rules.empty != EmptyKey::kAlwaysNew || std::any_of(parts_.begin(), parts_.end(), was_seen))
      throw Error(cause);
    Complain(cause);
  }

 private:
  struct Part {
    std::string field;
    Path path;
    bool was_seen = false;
  };

  bool FindFields(RecordBatch &batch, size_t i) override try {
    const std::string_view line = batch.Key(i);
    const size_t start = line.find_first_not_of(" \t\r\n");
    if (start == line.npos) return false;
    json::document record =
        parser_.iterate(line.data(), line.size(), line.size() + Buffer::kPaddingBytes);
    for (size_t n = 0; n < parts_.size(); ++n) {
      Part &part = parts_[n];
      if (line[start] != '{' && (line[start] != '[' || part.field[0] != '/')) {
        return batch.Reject(
            i, Quoted(line) + " is not a JSON object" + (line[start] == '[' ? kArrayAdvice : ""));
      }
      if (n > 0) record.rewind();
      const Member member = Find(record, part.path, batch.field_bytes);
      if (record.current_location().error() != simdjson::OUT_OF_BOUNDS) {
        return batch.Reject(i, Quoted(line) + " is not one JSON value: more follows it");
      }
      if (!member.is_key) {
        return batch.Reject(
            i, "the field " + Quoted(part.field) + " starts " + Quoted(member.text) +
                   ", but a key is a valid string, true, false, null, or a number under 1e400");
      }
      if (!member.is_there && !part.was_seen) NoteMissing(part, record, batch, i);
      part.was_seen = part.was_seen || member.is_there;
      fields_[n] = SliceOf(member.text);
    }
    return true;
  } catch (const simdjson::simdjson_error &error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    const bool is_text_fault =
        error.error() == simdjson::UTF8_ERROR || error.error() == simdjson::UNESCAPED_CHARS;
    return batch.Reject(
        i, Quoted(batch.Key(i)) + " is not one JSON value: " +
               (is_text_fault ? error.what()
                              : std::string("it may be cut, or hold a comment or a stray comma") +
                                    kArrayAdvice));
  }

  void NoteMissing(const Part &part, json::document &record, RecordBatch &batch, size_t i) {
    if (first_names_.empty()) first_names_ = NamesIn(record);
    const std::string pointer = PointerForDots(part.field);
    if (pointer == part.field) return;
    record.rewind();
    if (Find(record, PathOf(pointer), batch.field_bytes).is_there) {
      throw batch.ErrorIn(i, "there is no field " + Quoted(part.field) +
                                 "; for the nested one, give -f " + pointer);
    }
  }

  static constexpr const char *kArrayAdvice =
      "; if the file is one array, convert it with jq -c '.[]'";

  std::vector<Part> parts_;
  std::string first_names_;  // of the first record that lacked a field
  json::parser parser_;
};

}  // namespace

std::unique_ptr<FieldPicker> MakeJsonPicker(const RecordFormat &format) {
  return std::make_unique<JsonPicker>(format);
}

}  // namespace bloomkit::cli
