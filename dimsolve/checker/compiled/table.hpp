// The class, as a matrix of cell numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace checker {

struct Table {
  const void* codes;
  int bytes;  // of one number
  int size, width, cells;

  int cell(int h, int x) const {
    const std::size_t i = std::size_t(h) * width + x;
    if (bytes == 1) return static_cast<const std::uint8_t*>(codes)[i];
    return bytes == 2 ? static_cast<const std::uint16_t*>(codes)[i] : static_cast<const std::int32_t*>(codes)[i];
  }

  // A bit for each of up to 64 instances, the first highest: whether the row has another cell there than the one given.
  std::uint64_t differences(int h, std::span<const int> instances, const int* given) const {
    const auto compare = [&](const auto* row) {
      std::uint64_t bits = 0;
      for (const int x : instances) bits += bits + (row[x] != *given++);
      return bits;
    };
    const std::size_t i = std::size_t(h) * width;
    if (bytes == 1) return compare(static_cast<const std::uint8_t*>(codes) + i);
    return bytes == 2 ? compare(static_cast<const std::uint16_t*>(codes) + i)
                      : compare(static_cast<const std::int32_t*>(codes) + i);
  }
};

}  // namespace checker
