// The C++ wrapper: a bitset, and filters of strings, of integers and of a type of your own.
#include <bloomkit/bloomkit.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>

struct Cell {
  int x;
  int y;
};

// Functors need not mix well. Between them they only have to tell keys apart.
struct Column {
  int operator()(const Cell &cell) const { return cell.x; }
};
struct Row {
  int operator()(const Cell &cell) const { return cell.y; }
};

int main() try {
  bloomkit::Bitset seats(100);
  seats.set(7);
  seats.set(8);
  seats.reset(7);
  std::cout << "seats taken: " << seats.count() << '\n';

  bloomkit::Filter<std::string> words;  // grows, and holds 1%
  words.set("apple");
  std::cout << "apple: " << words.test("apple") << ", pear: " << words.test("pear") << '\n';

  bloomkit::Filter<Cell, Column, Row> visited(1000, 0.001);  // 1,000 keys at 0.1%
  visited.set({3, 4});
  std::cout << "3,4: " << visited.test({3, 4}) << ", 4,3: " << visited.test({4, 3}) << '\n';

  std::vector<int> ids(5000);
  std::iota(ids.begin(), ids.end(), 0);
  bloomkit::Filter<int> known(1000, 0.01);
  try {
    known.set(ids);
  } catch (const bloomkit::Overfull &) {
    std::cout << "too many for 1%, but all stored\n";
  }
  std::vector<uint8_t> found(ids.size());
  known.test(ids, found);
  std::cout << "found: " << std::count(found.begin(), found.end(), 1) << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
