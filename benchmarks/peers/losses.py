"""The losses of the `demo` recipe."""

import torch
import torch.nn.functional as F
from torch import Tensor


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp_min(1e-6)


def similarities(a: Tensor, b: Tensor) -> Tensor:
    return F.normalize(a) @ F.normalize(b).T / 0.1


def contrastive(a: Tensor, b: Tensor, forward: float = 0.5) -> Tensor:
    logits, labels = similarities(a, b), torch.arange(len(a), device=a.device)
    return forward * F.cross_entropy(logits, labels) + (1 - forward) * F.cross_entropy(logits.T, labels)


def against_text(passages: Tensor, parents: Tensor, children: Tensor, owners: Tensor, clips: bool) -> Tensor:
    own = F.one_hot(owners, len(parents)).T.float()
    terms = [contrastive(passages, parents), contrastive(passages, parents, 0.75)]
    if clips:
        scores = similarities(passages, children).exp()
        matched = (scores * own).sum(1)
        terms.append(-(matched / (scores.sum(1) + own @ scores.sum(0) - matched)).log().mean())
    else:
        terms += [contrastive(passages, own @ children), contrastive(parents, own @ children)]
    return torch.stack(terms).mean()


def regression(estimates: Tensor, jaw: Tensor, distance_um: Tensor, weights: tuple[float, float]) -> Tensor:
    thirds = F.one_hot((3 * jaw.nan_to_num()).clamp(0, 2).long(), 3) * ~jaw.isnan()[..., None]
    balance = (thirds / (thirds.flatten(0, -2).sum(0) + 3)).sum(-1)
    squeezed = 0.5 * (distance_um / 400).asinh()
    jaw_error = weighted_mean((estimates[..., 0] - jaw.nan_to_num()).abs(), balance)
    distance_error = weighted_mean((estimates[..., 1] - squeezed.nan_to_num()).abs(), ~squeezed.isnan())
    return weights[0] * jaw_error + weights[1] * distance_error


def cell_weights(position_px: Tensor, cells: int, stride_px: int) -> Tensor:
    cell = ((position_px + 0.5) / stride_px - 0.5).clamp(0, cells - 1)[..., None]
    return (1 - (torch.arange(cells) - cell).abs()).relu().nan_to_num()


def location(logits: Tensor, weights: Tensor) -> Tensor:
    return weighted_mean(-logits.log_softmax(-1), weights)


def triplet(anchors: Tensor, positives: Tensor, instruments: Tensor) -> Tensor:
    others = (instruments[:, None] != instruments) + torch.rand(len(anchors), len(anchors))
    negatives = positives[(others - 2 * torch.eye(len(anchors))).argmax(1)]
    return (1 - F.cosine_similarity(anchors, positives) + F.cosine_similarity(anchors, negatives).relu()).mean()


def segmentation(logits: Tensor, phases: Tensor) -> Tensor:
    """Of [stage, sequence, phase, time] against [sequence, time]."""
    log_p = logits.log_softmax(2)
    jumps = (log_p[..., 1:] - log_p.detach()[..., :-1]).square().clamp(max=16)
    return len(logits) * (F.nll_loss(log_p.flatten(0, 1), phases.repeat(len(logits), 1)) + 0.15 * jumps.mean())
