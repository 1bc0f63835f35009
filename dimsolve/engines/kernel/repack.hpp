// Repacking: a smaller frame for a small version space.
//
// Once a version space is far smaller than its frame, its columns are squeezed into fewer words, and the instances that
// can no longer force a mistake are left out. That costs as much as many scans, and makes every scan below cheaper.
#pragma once

#include "game.hpp"

namespace dimsolve {

// The items of the `size` hypotheses in `space`, if a frame has such items.
template <class Item>
const Item* of_members(Arena& arena, const Item* items, Terms space, int size) {
  if (!items) return nullptr;
  Item* const kept = arena.take<Item>(size);
  Item* next = kept;
  for_each_member(space, [&](std::size_t h) { *next++ = items[h]; });
  return kept;
}

// Writes every instance of a frame, for the hypotheses in `space` alone, to the same place in another.
inline void pack_frame(Worker& worker, const Loops& loops, const Frame& from, Terms space, const Frame& to) {
  const Arena::Scope scope(worker.arena);
  Word* scratch = worker.arena.take<Word>(8 * kLanes * blocks_for(space.count));
  constexpr std::int64_t kBatch = 64;
  for (std::int64_t done = 0, slots = slots_of(from); done < slots; done += kBatch) {
    const std::int64_t count = std::min(kBatch, slots - done);
    worker.spend(2 * count * space.count);
    loops.pack_lanes(from.masks + done * from.words * kLanes, from.words, space, count,
                     const_cast<Word*>(to.masks) + done * to.words * kLanes, to.words, scratch);
  }
}

// A frame of the `size` hypotheses in `space`, with the `wanted` instances that are to be kept, in order.
// `keeps(frame, slots, instance)` sees each one's packed slots, and the frame so far.
template <class Keeps>
Frame repacked(Worker& worker, const Loops& loops, const Frame& from, Terms space, int size, const bool* wanted,
               Keeps keeps) {
  Arena& arena = worker.arena;
  Frame to = from;
  to.size = size;
  to.words = words_for(size);
  to.instances = 0;
  int* instance = arena.take<int>(from.instances);
  to.keys = of_members(arena, from.keys, space, size);
  to.rows = of_members(arena, from.rows, space, size);
  to.instance = instance;
  to.masks = arena.take<Word>(std::size_t(slots_of(from)) * to.words * kLanes);
  const auto slots = [&](int i) { return int(from.first[i / kLanes + 1] - from.first[i / kLanes]); };
  const auto at = [&](int i) { return const_cast<Word*>(column(to, i)); };
  const auto clear = [&](int i, int slot) {
    for (std::size_t w = std::size_t(slot) * to.words; w < std::size_t(slots(i)) * to.words; ++w) at(i)[w * kLanes] = 0;
  };
  // An instance is packed where it stood and then moves forward, so the old blocks have slots enough.
  const bool whole = 4 * std::count(wanted, wanted + from.instances, true) > from.instances;
  if (whole) pack_frame(worker, loops, from, space, to);
  for (int i = 0; i < from.instances; ++i) {
    if (!wanted[i]) continue;
    if (!whole) loops.pack(column(from, i), from.words, space, slots(i), at(i), to.words);
    if (!keeps(to, at(i), from.instance[i])) continue;
    const int place = to.instances++;
    instance[place] = from.instance[i];
    if (place == i) continue;
    Word* source = at(i);
    Word* target = at(place);
    for (std::size_t w = 0, end = std::size_t(slots(i)) * to.words; w < end; ++w)
      target[w * kLanes] = source[w * kLanes];
    clear(place, slots(i));
  }
  for (int i = to.instances; i % kLanes; ++i) clear(i, 0);
  return to;
}

// Gives the candidates, which are in order, their indices in a frame that lacks only useless instances.
template <class Moved>
void renumber(const Frame& from, const Frame& to, std::span<Candidate> candidates, Moved moved) {
  for (int index = 0; Candidate& candidate : candidates) {
    while (to.instance[index] != from.instance[candidate.index]) ++index;
    if (index == candidate.index) continue;
    moved(candidate.index, index);
    candidate.index = index;
  }
}

}  // namespace dimsolve
