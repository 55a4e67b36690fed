"""Holds the losses and MS-TCN++ against plain PyTorch statements of them, in value and gradient."""

import torch
import torch.nn.functional as F

from tests.accept.figures import figure
from tests.accept.probe import gap, probe


def logits(a, b):
    return F.normalize(a, dim=-1) @ F.normalize(b, dim=-1).T / 0.1


def cross_entropy(a, b):
    return F.cross_entropy(logits(a, b), torch.arange(len(a)))


def nce(a, b):
    return 0.5 * cross_entropy(a, b) + 0.5 * cross_entropy(b, a)


def ntx(a, b):
    return 0.75 * cross_entropy(a, b) + 0.25 * cross_entropy(b, a)


def mil_nce(clips, texts, owners):
    scores, losses = logits(clips, texts), []
    for clip in range(len(clips)):
        own, others = owners == clip, torch.arange(len(clips)) != clip
        rivals = torch.cat([scores[clip], scores[others][:, own].flatten()])
        losses.append(rivals.logsumexp(0) - scores[clip, own].logsumexp(0))
    return torch.stack(losses).mean()


def simclr(first, second):
    scores, count = logits(torch.cat([first, second]), torch.cat([first, second])), 2 * len(first)
    losses = [
        scores[i, torch.arange(count) != i].logsumexp(0) - scores[i, (i + len(first)) % count] for i in range(count)
    ]
    return torch.stack(losses).mean()


def soft_dtw(costs, softness=0.1):
    best = {(-1, -1): torch.zeros(())}
    for i, row in enumerate(costs):
        for j, cost in enumerate(row):
            before = torch.stack([best[cell] for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if cell in best])
            best[i, j] = cost - softness * (-before / softness).logsumexp(0)
    return best[len(costs) - 1, len(costs[0]) - 1]


def order(frames, texts):
    a, b = (0.01 * soft_dtw(-logits(some, frames).log_softmax(1)) for some in (texts, texts.flip(0)))
    return a + 0.5 * F.relu(a - b)


def clip_level(frames, parents, children, owners):
    views = frames.mean(2)
    terms = [term for v in views for term in (nce(v, parents), ntx(v, parents), mil_nce(v, children, owners))]
    return torch.stack([*terms, simclr(views[1], views[2])]).mean()


def keystep_level(frames, parents, children, owners):
    v, c = frames[0].mean(1), torch.stack([children[owners == i].mean(0) for i in range(len(parents))])
    return (nce(v, parents) + ntx(v, parents) + nce(v, c) + nce(parents, c)) / 4


def video_level(frames, parents, children, owners):
    orders = [order(video, children[owners == i]) for i, video in enumerate(frames[0])]
    return keystep_level(frames, parents, children, owners) + 0.1 * torch.stack(orders).mean()


def triplet(anchors, positives, negatives):
    near, far = 1 - F.cosine_similarity(anchors, positives), 1 - F.cosine_similarity(anchors, negatives)
    return (near + F.relu(1 - far)).mean()


def ms_tcn(weights, features, phases, online):
    def convolve(name, x, out=64, dilation=0):
        shape = (out, x.shape[1], 3 if dilation else 1)
        weight = weights.setdefault(
            f"model.{name}.weight", (torch.randn(shape) / (3 * shape[1]) ** 0.5).requires_grad_()
        )
        bias = weights.setdefault(f"model.{name}.bias", (0.1 * torch.randn(out)).requires_grad_())
        padded = F.pad(x, (2 * dilation, 0) if online else (dilation, dilation))
        return F.conv1d(padded, weight, bias, dilation=max(dilation, 1))

    x = convolve("stage0_in", features)
    for i in range(11):
        pair = [convolve(f"stage0_layer{i}_{way}", x, dilation=2**n) for way, n in (("falling", 10 - i), ("rising", i))]
        x = x + F.relu(convolve(f"stage0_layer{i}_mix", torch.cat(pair, 1)))
    outputs = [convolve("stage0_out", x, 5)]
    for stage in range(1, 4):
        x = convolve(f"stage{stage}_in", outputs[-1].softmax(1))
        for i in range(10):
            name = f"stage{stage}_layer{i}"
            x = x + convolve(name + "_mix", F.relu(convolve(name + "_rising", x, dilation=2**i)))
        outputs.append(convolve(f"stage{stage}_out", x, 5))

    def stage_loss(output):
        log_p = output.log_softmax(1)
        jumps = (log_p[:, :, 1:] - log_p[:, :, :-1].detach()).square().clamp(max=16)
        return F.cross_entropy(output, phases.nan_to_num(-100).long()) + 0.15 * jumps.mean()

    return sum(map(stage_loss, outputs))


def compare(title, ours, loss, inputs):
    loss.backward()
    gradients = [gap(ours[name], tensor.grad) for name, tensor in inputs.items() if tensor.requires_grad]
    figure(
        f"{title}: loss and {len(gradients)} gradients, against PyTorch",
        max(gap(ours["loss"], loss), *gradients),
        high=1e-6,
    )


def check(scratch):
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    vectors = lambda *shape: torch.randn(*shape, 32, requires_grad=True)  # noqa: E731
    for level, statement, views, frames in (
        ("clip", clip_level, 3, 4),
        ("keystep", keystep_level, 1, 16),
        ("video", video_level, 1, 64),
    ):
        owners = torch.arange(6).repeat_interleave(torch.tensor([3, 1, 5, 2, 4, 6]))
        given = {"frames": vectors(views, 6, frames), "parents": vectors(6), "children": vectors(21), "owners": owners}
        compare(f"The {level} level", probe(scratch, level, given), statement(**given), given)

    given = {"anchors": vectors(16), "positives": vectors(16), "negatives": vectors(16)}
    compare("The triplet", probe(scratch, "triplet", given), triplet(**given), given)

    for sight in ("offline", "online"):
        weights, given = {}, {"features": torch.randn(1, 32, 700), "phases": torch.randint(5, (1, 700)).double()}
        given["phases"][0, 100:150] = torch.nan
        loss = ms_tcn(weights, **given, online=sight == "online")
        compare(f"MS-TCN++, {sight}", probe(scratch, sight, weights | given), loss, weights)
    torch.set_default_dtype(torch.float32)
