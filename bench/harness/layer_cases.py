"""The cases that time convolutions and a recurrent cell."""

from harness.cases import CARTPOLE, PPO_ZOO, Case, Task

PYTORCH, SB3_CONTRIB = "PyTorch", "sb3-contrib"
LSTM_WIDTH = 64
ATARI = Task("frames", 4 * 84 * 84, 6)


class NatureCase(Case):
    """A step is one update."""

    @property
    def flops(self) -> float:
        """The first layer's input gets no gradient."""
        first, *others = (
            20 * 20 * (8 * 8 * 4) * 32,
            9 * 9 * (4 * 4 * 32) * 64,
            7 * 7 * (3 * 3 * 64) * 64,
            (7 * 7 * 64) * self.width,
            self.width * self.task.actions,
        )
        return float(2 * self.options["batch_size"] * (2 * first + 3 * sum(others)))


class RecurrentCase(Case):
    @property
    def flops(self) -> float:
        """Near enough to size a window."""
        weights = 4 * LSTM_WIDTH**2 + 2 * (LSTM_WIDTH + self.width) * self.width
        return float(2 * weights * (1 + 3 * self.options["n_epochs"]))


NATURE_CASES = [
    NatureCase(
        f"nature-{batch}", "", ATARI, 512, {"batch_size": batch}, share=0.65, lead={PYTORCH: 1}
    )
    for batch in (32, 256)
]
PPO_LSTM = RecurrentCase("ppo-lstm", "ppo", CARTPOLE, 64, PPO_ZOO, n_envs=8, lead={SB3_CONTRIB: 15})
LAYER_CASES = {case.name: case for case in (*NATURE_CASES, PPO_LSTM)}
