#pragma once

#include <span>

#include "core/random.h"

// Square RGBA images from a key, with premultiplied alpha.
namespace vitreo {

/// An opaque image that shows no surgery: a flat colour, a test pattern, noise, a slide or a pile of shapes.
void draw_non_surgical_image(Key key, int side_px, std::span<uint8_t> rgba);

/// What a recorder may put over a frame: captions, a logo, a side panel or black bars. Half of the overlays are empty.
void draw_screen_overlay(Key key, int side_px, std::span<uint8_t> rgba);

}  // namespace vitreo
