"""Prints, as JSON, the steps a second of RLlib's IMPALA on Gymnasium's CartPole-v1.

Usage: rllib_impala.py UNROLL SECONDS
bench/clusters.py runs it, in a network namespace with no route out.
"""

import json
import sys
import time

import gymnasium
import ray
import torch
from ray.rllib.algorithms.impala import IMPALAConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

LAYOUTS = (1, 64), (2, 64), (2, 256)  # Runners, and the copies of the environment in each.
ITERATION_SECONDS = 2


def counts(result: dict) -> tuple[float, float, float]:
    """The time, and the steps that have been played and learned from."""
    learned = result.get("learners", {}).get("__all_modules__", {})
    return (
        time.perf_counter(),
        float(result.get("env_runners", {}).get("num_env_steps_sampled_lifetime", 0)),
        float(learned.get("num_env_steps_trained_lifetime", 0)),
    )


def measure(runners: int, copies: int, unroll: int, seconds: float) -> dict[str, float]:
    """The learner is in this process, and the networks share their layers: both are faster."""
    algorithm = (
        IMPALAConfig()
        .environment("CartPole-v1", disable_env_checking=True)
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=copies,
            rollout_fragment_length=unroll,
            gym_env_vectorize_mode="vector_entry_point",
        )
        .learners(num_learners=0)
        .training(train_batch_size_per_learner=copies * unroll)
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64], vf_share_layers=True))
        .reporting(min_time_s_per_iteration=ITERATION_SECONDS)
        .build_algo()
    )
    while not (first := counts(algorithm.train()))[2]:
        continue
    while (last := counts(algorithm.train()))[0] < first[0] + seconds:
        continue
    algorithm.stop()
    elapsed, played, learned = (after - before for before, after in zip(first, last, strict=True))
    rates = {"played": played / elapsed, "learned": learned / elapsed}
    return {"runners": runners, "copies": copies, **rates}


def main() -> None:
    unroll, seconds = int(sys.argv[1]), float(sys.argv[2])
    torch.set_num_threads(1)
    ray.init("local", num_cpus=3, include_dashboard=False, log_to_driver=False)
    layouts = [measure(runners, copies, unroll, seconds) for runners, copies in LAYOUTS]
    versions = f"PyTorch {torch.__version__}, Gymnasium {gymnasium.__version__}"
    print(json.dumps({"layouts": layouts, "version": f"RLlib {ray.__version__}, {versions}"}))


if __name__ == "__main__":
    main()
