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

  // Calls use(i, k, cell) with the cell of the i-th of these rows at the k-th of these instances, row by row.
  template <class Use>
  void visit(std::span<const int> rows, std::span<const int> instances, Use use) const {
    const auto read = [&](const auto* matrix) {
      for (int i = 0; i < int(rows.size()); ++i) {
        const auto* row = matrix + std::size_t(rows[i]) * width;
        for (int k = 0; k < int(instances.size()); ++k) use(i, k, int(row[instances[k]]));
      }
    };
    if (bytes == 1) return read(static_cast<const std::uint8_t*>(codes));
    if (bytes == 2) return read(static_cast<const std::uint16_t*>(codes));
    read(static_cast<const std::int32_t*>(codes));
  }
};

}  // namespace checker
