#pragma once

#include "trainer/engine/task.h"

// Rows of an embedding matrix are items, and row i of one matrix belongs with row i of the other.
namespace vitreo {

using torch::Tensor;

/// 0 if all weights are.
Tensor weighted_mean(const Tensor& values, const Tensor& weights);

/// In-batch cross-entropy over cosine / 0.1: the share `forward` from a to b, and the rest from b to a.
/// A share of 1/2 is PeskaVLP's NCE, and 3/4 its NTX.
Tensor contrastive_loss(const Tensor& a, const Tensor& b, double forward);

/// [parent, child]: 1 where `owners` gives the child that parent, and otherwise 0.
Tensor make_membership(const Tensor& owners, int64_t parent_count, torch::Dtype type);

/// MIL-NCE. Each text belongs to the clip that `owners` gives, and any of a clip's texts may be its match. An owner of
/// -1 marks padding.
Tensor multiple_instance_loss(const Tensor& clips, const Tensor& texts, const Tensor& owners);

/// SimCLR's NT-Xent: each view must find the other of its item among all the views.
Tensor simclr_loss(const Tensor& first, const Tensor& second);

/// PeskaVLP's soft-DTW term for one video: its texts should align with its frames, and better in their true order than
/// in reverse.
Tensor order_loss(const Tensor& frames, const Tensor& texts);

/// d(a, p) + max(0, 1 - d(a, n)), with the cosine distance d.
Tensor triplet_loss(const Tensor& anchors, const Tensor& positives, const Tensor& negatives);

/// MS-TCN++'s loss, summed over stages: cross-entropy and truncated smoothing. `logits` is [stage, sequence, phase,
/// time]; `phases` is [sequence, time] with NaN where unlabelled; `present` is 0 on padding.
Tensor segmentation_loss(const Tensor& logits, const Tensor& phases, const Tensor& present);

/// Cross-entropy of [frame, phase] logits, where the phase is not NaN.
Tensor phase_loss(const Tensor& logits, const Tensor& phases);

/// The mean absolute error where the target is not NaN, and 0 if it always is.
Tensor masked_l1(const Tensor& predicted, const Tensor& target);

/// Adds the `jaw` and `distance` terms for estimates and targets that have those on their last axis.
void add_regression_losses(Losses& losses, const Tensor& estimates, const Tensor& targets, double jaw_weight,
                           double distance_weight);

/// [..., cell] weights that share 1 between the two cells on either side of each position; all 0 for NaN.
Tensor cell_weights(const Tensor& position_px, int64_t cells, int64_t stride_px);

/// Cross-entropy against weights over the last axis, averaged over the rows that have any.
Tensor location_loss(const Tensor& logits, const Tensor& weights);

}  // namespace vitreo
