// The class, as a matrix of cell numbers.
#pragma once

#include <cstddef>
#include <cstdint>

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
};

}  // namespace checker
