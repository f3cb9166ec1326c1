"""The peer of bench/gpu.py: soft actor-critic in PyTorch, and the timing of an update."""

import copy
import math
import time
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

GAMMA, TAU, LEARNING_RATE = 0.99, 0.005, 3e-4


def mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    hidden = [nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(width, outputs)).cuda()


def q_values(critics: nn.ModuleList, obs: Tensor, action: Tensor) -> list[Tensor]:
    inputs = torch.cat([obs, action], dim=1)
    return [critic(inputs) for critic in critics]


class Sac:
    def __init__(self, obs: int, actions: int, width: int, batch: int, for_graph: bool) -> None:
        self.actions = actions
        self.actor = mlp(obs, width, 2 * actions)
        self.critics = nn.ModuleList(mlp(obs + actions, width, 1) for _ in range(2))
        self.targets = copy.deepcopy(self.critics)
        self.log_alpha = torch.zeros(1, device="cuda", requires_grad=True)
        self.optimisers = [
            torch.optim.Adam(weights, LEARNING_RATE, fused=True, capturable=for_graph)
            for weights in (self.critics.parameters(), self.actor.parameters(), [self.log_alpha])
        ]
        self.columns = [obs, actions, 1, obs]
        self.host_batch = torch.randn(batch, sum(self.columns)).pin_memory()

    def sample(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_std = self.actor(obs).chunk(2, dim=1)
        log_std = log_std.clamp(-20, 2)
        noise = torch.randn_like(mean)
        action = torch.tanh(mean + log_std.exp() * noise)
        log_density = -0.5 * noise.square() - log_std - 0.5 * math.log(2 * math.pi)
        return action, (log_density - torch.log(1 + 1e-6 - action.square())).sum(1, keepdim=True)

    def update(self) -> None:
        batch = self.host_batch.cuda(non_blocking=True)
        obs, action, reward, next_obs = batch.split(self.columns, dim=1)
        critic_adam, actor_adam, alpha_adam = self.optimisers
        with torch.no_grad():
            alpha = self.log_alpha.exp()
            next_action, next_log_prob = self.sample(next_obs)
            next_q = torch.minimum(*q_values(self.targets, next_obs, next_action))
            y = reward + GAMMA * (next_q - alpha * next_log_prob)
        first, second = (functional.mse_loss(q, y) for q in q_values(self.critics, obs, action))
        minimise(0.5 * (first + second), critic_adam)

        own_action, log_prob = self.sample(obs)
        own_q = torch.minimum(*q_values(self.critics, obs, own_action))
        minimise((alpha * log_prob - own_q).mean(), actor_adam)
        minimise(-(self.log_alpha * (log_prob.detach() - self.actions)).mean(), alpha_adam)
        with torch.no_grad():
            targets, weights = list(self.targets.parameters()), list(self.critics.parameters())
            torch._foreach_lerp_(targets, weights, TAU)


def minimise(loss: Tensor, optimiser: torch.optim.Optimizer) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


class Learner(Protocol):
    def update(self) -> None: ...


def seconds_per_update(learner: Learner, as_graph: bool, updates: int = 200) -> float:
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(20):
            learner.update()
        update = learner.update
        if as_graph:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=stream):
                learner.update()
            update = graph.replay
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(updates):
            update()
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / updates
