"""What is timed, how much arithmetic that takes, and how fast it has to be."""

from dataclasses import dataclass, field
from typing import Any

SB3, SBX, RLTOOLS = "SB3", "SBX", "RLtools"


@dataclass(frozen=True)
class Task:
    name: str
    observations: int
    actions: int
    is_mujoco: bool = False


PENDULUM = Task("Pendulum-v1", 3, 1)
CARTPOLE = Task("CartPole-v1", 4, 2)
CHEETAH = Task("HalfCheetah-v5", 17, 6, is_mujoco=True)


@dataclass(frozen=True)
class Case:
    name: str
    algorithm: str
    task: Task
    width: int  # Of both hidden layers, in every network.
    options: dict[str, Any]  # Under the names that tropism, SB3 and SBX share.
    activation: str = "relu"
    n_envs: int = 1
    share: float | None = None  # The target, as a share of the limit.
    floor: float | None = None  # The share that an untuned C loop reaches.
    lead: dict[str, float] = field(default_factory=dict)  # The target, as times each peer.
    two_threads: float = 0.95  # The target, as times one thread.

    @property
    def period(self) -> int:
        """Steps after which the work repeats. A window is a whole number of periods."""
        o = self.options
        if self.algorithm == "ppo":
            return int(self.n_envs * o["n_steps"])
        return int(o["train_freq"] * o.get("policy_delay", 1))

    @property
    def warm_up(self) -> int:
        """Steps that are not timed: random ones, and those that fill caches or compile."""
        return int(self.options.get("learning_starts", 0) + 2 * self.period)

    @property
    def updates_per_step(self) -> float:
        o = self.options
        if self.algorithm == "ppo":
            return float(o["n_epochs"] / o["batch_size"])
        return float(o["gradient_steps"] / o["train_freq"])

    @property
    def flops(self) -> float:
        """Of the matrix products in one step, without gradients that nobody needs."""
        s, a, h = self.task.observations, self.task.actions, self.width

        def weights(inputs: int, outputs: int) -> int:
            return inputs * h + h * h + h * outputs

        actor, critic = weights(s, 2 * a if self.algorithm == "sac" else a), weights(s + a, 1)
        acting = actor + weights(s, 1) if self.algorithm == "ppo" else actor
        per_sample = {
            "sac": 4 * actor + 12 * critic - (5 * s + 2 * a) * h,
            "td3": 2.5 * actor + 9 * critic - (3 * s + 2 * a) * h,
            "dqn": 4 * actor - s * h,
            "ppo": 3 * acting - 2 * s * h,
        }[self.algorithm]
        return float(2 * (acting + self.updates_per_step * self.options["batch_size"] * per_sample))

    def limit(self, peak_flops: float, mujoco_rate: float) -> float:
        """Steps a second if only the products, at the peak, and MuJoCo took any time."""
        return 1 / (self.flops / peak_flops + (1 / mujoco_rate if self.task.is_mujoco else 0))


def off_policy(batch_size: int, **others: float) -> dict[str, Any]:
    usual = {"train_freq": 1, "gradient_steps": 1, "learning_starts": 256, "buffer_size": 100_000}
    return {"batch_size": batch_size, "learning_rate": 1e-3, **usual, **others}


def ppo(n_steps: int, batch_size: int, n_epochs: int, **others: float) -> dict[str, Any]:
    return {"n_steps": n_steps, "batch_size": batch_size, "n_epochs": n_epochs, **others}


# Exploration stays at its last rate, so that every window does the same work.
DQN_ZOO = off_policy(
    64,
    train_freq=256,
    gradient_steps=128,
    learning_rate=2.3e-3,
    target_update_interval=10,
    exploration_initial_eps=0.04,
    exploration_final_eps=0.04,
)
PPO_ZOO = ppo(32, 256, 20, gamma=0.98, gae_lambda=0.8, learning_rate=1e-3)
PPO_DEFAULT = ppo(2048, 64, 10)
PPO_PENDULUM = ppo(1024, 256, 2, gamma=0.9, learning_rate=1e-3)

# fmt: off
CASES = {case.name: case for case in (
    Case("sac-64", "sac", PENDULUM, 64, off_policy(100),
         share=0.80, floor=0.70, lead={SB3: 40, RLTOOLS: 1.7}),
    Case("td3-64", "td3", PENDULUM, 64, off_policy(100, policy_delay=2),
         share=0.80, floor=0.70, lead={SB3: 30, RLTOOLS: 1.7}),
    Case("sac-256", "sac", PENDULUM, 256, off_policy(256),
         share=0.84, floor=0.75, lead={SB3: 2.8, RLTOOLS: 1.4}, two_threads=1.6),
    Case("ppo-zoo", "ppo", CARTPOLE, 64, PPO_ZOO, "tanh", n_envs=8,
         share=0.72, floor=0.64, lead={SB3: 22}),
    Case("ppo-default", "ppo", CARTPOLE, 64, PPO_DEFAULT, "tanh",
         share=0.67, floor=0.57, lead={SB3: 150}),
    Case("ppo-pendulum", "ppo", PENDULUM, 64, PPO_PENDULUM, n_envs=4,
         share=0.74, floor=0.65, lead={SB3: 90, RLTOOLS: 1.4}, two_threads=1.6),
    Case("dqn-zoo", "dqn", CARTPOLE, 256, DQN_ZOO,
         share=0.81, floor=0.74, lead={SB3: 7}),
    Case("sac-cheetah", "sac", CHEETAH, 256, off_policy(256, learning_rate=3e-4)),
    Case("ppo-cheetah", "ppo", CHEETAH, 64, PPO_DEFAULT, "tanh"),
)}
# fmt: on
