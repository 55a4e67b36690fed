#include "trainer/tasks/text_losses.h"

#include <torch/torch.h>

#include "trainer/tasks/losses.h"

namespace vitreo {

Losses text_losses(const EmbeddedPassages& passages, double order_weight) {
  const auto& [level, frames, parents, children, owners, owned_by] = passages;
  const std::vector<Tensor> views = frames.mean(2).unbind(0);
  std::vector<Tensor> terms;
  for (const Tensor& view : views) {
    terms.insert(terms.end(), {contrastive_loss(view, parents, 0.5), contrastive_loss(view, parents, 0.75)});
    if (level == Level::clip) terms.push_back(multiple_instance_loss(view, children, owners));
  }
  if (views.size() == 3) terms.push_back(simclr_loss(views[1], views[2]));
  if (level != Level::clip) {
    // Cosines do not see the scale, so the sum of the children stands for their mean.
    const Tensor families = make_membership(owners, parents.size(0), children.scalar_type()).matmul(children);
    terms.insert(terms.end(), {contrastive_loss(views[0], families, 0.5), contrastive_loss(parents, families, 0.5)});
  }
  Losses losses = {{name_of(level), torch::stack(terms).mean()}};
  if (level != Level::video || order_weight == 0) return losses;

  std::vector<Tensor> each_video;
  for (int64_t video = 0; video < parents.size(0); ++video) {
    const auto own = std::ranges::equal_range(owned_by, video);
    each_video.push_back(
        order_loss(frames[0][video], children.narrow(0, own.begin() - owned_by.begin(), std::ssize(own))));
  }
  losses.emplace_back("order", order_weight * torch::stack(each_video).mean());
  return losses;
}

}  // namespace vitreo
