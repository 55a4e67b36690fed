#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "data/sequence.h"

namespace vitreo {

/// The bytes of a JPEG or PNG file.
std::string encode_image(std::span<const uint8_t> pixels, ImageShape shape, ImageFormat format, int jpeg_quality = 92);

/// Fills `pixels` from the bytes of an image file. False if they are not an image of that shape.
bool decode_image(std::string_view bytes, ImageShape shape, std::span<uint8_t> pixels);

}  // namespace vitreo
