#include "data/source/image_batch.h"

#include "core/error.h"

namespace vitreo {

void add_to_batch(Batch& batch, Stream stream, ImageShape shape, size_t count) {
  const ImageShape others = batch.try_emplace(stream, shape, count).first->second.shape;
  if (others != shape) {
    throw InputError("the {} stream is {}x{} in one sequence and {}x{} in another, so they cannot share a batch",
                     name_of(stream), shape.width, shape.height, others.width, others.height);
  }
}

}  // namespace vitreo
