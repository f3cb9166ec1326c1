"""Prints, as JSON, the steps a second of RLlib's IMPALA on Gymnasium's CartPole-v1.

bench/clusters.py runs it, in a network namespace with no route out.
"""

import argparse
import json
import time

import gymnasium
import ray
import torch
from ray.rllib.algorithms.impala import IMPALAConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

WARM_UP_SECONDS = 4


def counts(result: dict) -> tuple[float, float, float]:
    """The time, and the steps that have been played and learned from."""
    learned = result.get("learners", {}).get("__all_modules__", {})
    return (
        time.perf_counter(),
        float(result.get("env_runners", {}).get("num_env_steps_sampled_lifetime", 0)),
        float(learned.get("num_env_steps_trained_lifetime", 0)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("runners", "envs", "unroll", "batch", "seconds"):
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--learners", type=int, default=0, help="0 learns in this process")
    parser.add_argument("--vectorize", default="vector_entry_point")
    given = parser.parse_args()

    torch.set_num_threads(1)
    ray.init(
        "local",
        num_cpus=given.runners + given.learners + 1,
        include_dashboard=False,
        log_to_driver=False,
    )
    algorithm = (
        IMPALAConfig()
        .environment("CartPole-v1", disable_env_checking=True)
        .env_runners(
            num_env_runners=given.runners,
            num_envs_per_env_runner=given.envs,
            rollout_fragment_length=given.unroll,
            gym_env_vectorize_mode=given.vectorize,
        )
        .learners(num_learners=given.learners)
        .training(train_batch_size_per_learner=given.batch)
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64], vf_share_layers=True))
        .reporting(min_time_s_per_iteration=WARM_UP_SECONDS)
        .build_algo()
    )
    while not (first := counts(algorithm.train()))[2]:
        continue
    while (last := counts(algorithm.train()))[0] < first[0] + given.seconds:
        continue
    seconds, played, learned = (after - before for before, after in zip(first, last, strict=True))
    version = f"RLlib {ray.__version__}, PyTorch {torch.__version__}"
    figures = {"played": played / seconds, "learned": learned / seconds}
    print(json.dumps({**figures, "version": f"{version}, Gymnasium {gymnasium.__version__}"}))
    algorithm.stop()


if __name__ == "__main__":
    main()
