"""The small network that judges frozen sentence vectors."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

_EPOCHS, _BATCH, _FEWEST_STEPS_AN_EPOCH = 20, 128, 20
_WIDTHS = (256, 128, 64)


def accuracies_by_epoch(
    vectors: NDArray[np.float32], labels: NDArray[np.intp], parts: NDArray[np.intp], seed: int
) -> NDArray[np.float64]:
    """Learns from the rows of part 0, and gives [epochs, 2] accuracies on parts 1 and 2."""
    torch.manual_seed(seed)
    known = vectors[parts == 0]
    inputs = torch.from_numpy((vectors - known.mean(axis=0)) / (known.std(axis=0) + 1e-6))
    truth, rows = torch.from_numpy(labels), torch.from_numpy(np.flatnonzero(parts == 0))
    unseen, network = torch.from_numpy(parts > 0), nn.Sequential()
    for before, after in zip((vectors.shape[1], *_WIDTHS), _WIDTHS, strict=False):
        network.extend([nn.Dropout(0.2), nn.Linear(before, after), nn.ReLU()])
    network.append(nn.Linear(_WIDTHS[-1], int(labels.max()) + 1))
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    size, accuracies = min(_BATCH, len(rows) // _FEWEST_STEPS_AN_EPOCH + 1), []
    for _ in range(_EPOCHS):
        network.train()
        for batch in rows[torch.randperm(len(rows))].split(size):
            optimiser.zero_grad()
            torch.autograd.backward(
                nn.functional.cross_entropy(network(inputs[batch]), truth[batch])
            )
            optimiser.step()
        with torch.no_grad():
            right = (network.eval()(inputs[unseen]).argmax(1) == truth[unseen]).numpy()
        accuracies.append([right[parts[parts > 0] == part].mean() for part in (1, 2)])
    return np.array(accuracies)
