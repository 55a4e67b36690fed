#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string_view>

namespace vitreo {

/// An address in a tree of random streams. What one branch draws never changes another's numbers.
class Key {
 public:
  constexpr explicit Key(uint64_t seed = 0) : bits_(scramble(seed)) {}

  constexpr Key child(std::string_view name, uint64_t index = 0) const {
    uint64_t bits = bits_;
    for (const char c : name) bits = scramble(bits ^ static_cast<unsigned char>(c));
    return Key{scramble(bits) ^ index};
  }

  constexpr uint64_t bits() const { return bits_; }
  constexpr uint32_t bits32() const { return static_cast<uint32_t>(bits_ >> 32U); }

  /// SplitMix64's output function.
  static constexpr uint64_t scramble(uint64_t x) {
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31U);
  }

 private:
  uint64_t bits_;
};

/// The stream of numbers at a key. It avoids <random>, whose distributions differ between standard libraries.
class Random {
 public:
  explicit Random(Key key = Key{}) : origin_(key.bits()) {}

  uint64_t bits() { return Key::scramble(origin_ + 0x9e3779b97f4a7c15ULL * count_++); }

  /// In [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40U) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  float log_uniform(float low, float high) { return low * std::pow(high / low, uniform()); }
  float angle() { return uniform(0, 2 * std::numbers::pi_v<float>); }
  float sign() { return chance(0.5F) ? 1.0F : -1.0F; }
  bool chance(float probability) { return uniform() < probability; }

  float normal(float mean = 0, float sd = 1) {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return mean + sd * radius * std::cos(angle());
  }

  /// In [0, count).
  size_t index(size_t count) { return bits() % count; }

  /// An index, with probability proportional to its weight.
  size_t weighted(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight;
    double left = total * uniform();
    size_t chosen = 0;
    while (chosen + 1 < weights.size() && left >= weights[chosen]) left -= weights[chosen++];
    return chosen;
  }

  template <class Container>
  const auto& pick(const Container& items) {
    return items[index(items.size())];
  }

 private:
  uint64_t origin_;
  uint64_t count_ = 0;
};

}  // namespace vitreo
