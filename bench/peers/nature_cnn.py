"""The update of bench/cnn_update.c in PyTorch, with the layout and the Adam that suit it best."""

import torch
from torch import nn

FRAMES, SIDE, ACTIONS = 4, 84, 6


class NatureUpdate:
    def __init__(self, batch: int, device: str, for_graph: bool = False) -> None:
        layers = [nn.Conv2d(FRAMES, 32, 8, 4), nn.ReLU(True), nn.Conv2d(32, 64, 4, 2)]
        layers += [nn.ReLU(True), nn.Conv2d(64, 64, 3, 1), nn.ReLU(True), nn.Flatten()]
        layers += [nn.Linear(7 * 7 * 64, 512), nn.ReLU(True), nn.Linear(512, ACTIONS)]
        self.network = nn.Sequential(*layers).to(device, memory_format=torch.channels_last)
        self.adam = torch.optim.Adam(
            self.network.parameters(), 1e-6, fused=True, capturable=for_graph
        )
        frames = torch.randint(256, (batch, SIDE, SIDE, FRAMES), dtype=torch.uint8)
        self.frames = frames if device == "cpu" else frames.pin_memory()
        self.targets = torch.rand(batch, ACTIONS, device=device) * 2 - 1
        self.device = device

    def update(self) -> None:
        frames = self.frames.to(self.device, non_blocking=True).permute(0, 3, 1, 2)
        loss = nn.functional.mse_loss(self.network(frames.float().div_(255)), self.targets)
        self.adam.zero_grad()
        torch.autograd.backward(loss)
        self.adam.step()
