"""Plausible slips in the learning code, each of which still compiles and trains."""

from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    likeliest: str  # The test to try first.


BUGS = [
    Bug(
        "GAE's trace fades by lambda alone",
        "src/rl/advantage.c",
        "delta + gamma * lambda * trace",
        "delta + lambda * trace",
        "rl/vtrace",
    ),
    Bug(
        "V-trace caps its trace as it does rho",
        "src/rl/losses.c",
        "(float)in->trace_cap",
        "(float)in->rho_cap",
        "algo/oracles",
    ),
    Bug(
        "an unroll takes a time limit for a terminal state",
        "src/data/unrolls.c",
        "trop_kind_of(layout, next) == TROP_ROW_TERMINATED ?",
        "trop_kind_of(layout, next) == TROP_ROW_TERMINATED ||"
        " trop_kind_of(layout, next) == TROP_ROW_TRUNCATED ?",
        "rl/vtrace",
    ),
    Bug(
        "an n-step return that is cut short is still discounted n times",
        "src/data/replay.c",
        "? 0 : (float)discount;",
        "? 0 : (float)pow(replay->plan.gamma, replay->plan.n_steps);",
        "data/replay",
    ),
    Bug(
        "new steps get priority 1, not the highest so far",
        "src/data/replay.c",
        "replay->highest_priority = fmax(replay->highest_priority, priority);",
        "",
        "data/replay",
    ),
    Bug(
        "the priorities' beta never rises to 1",
        "src/algo/batches.c",
        "(1 - first_beta) *",
        "0 *",
        "algo/timing",
    ),
    Bug(
        "a rollout is shuffled only within each minibatch",
        "src/data/rollout.c",
        "shuffle(rows, count, total - first,",
        "shuffle(rows, count, count,",
        "algo/oracles",
    ),
    Bug(
        "Ornstein-Uhlenbeck noise outlives its episode",
        "src/rl/actor.c",
        "trop_exploration_end_episode(&actor->exploration, stream);",
        "",
        "rl/actions",
    ),
    Bug(
        "the reward normaliser forgets its return at the end of each chunk",
        "src/rl/normalisers.c",
        "n->returns && kind != TROP_ROW_OPEN",
        "n->returns",
        "algo/oracles",
    ),
    Bug(
        "DQN's target makes one move where several fell due",
        "src/algo/dqn.c",
        "(double)moves",
        "1",
        "algo/timing",
    ),
    Bug(
        "DQN's target masks the next actions by this step's mask",
        "src/algo/dqn.c",
        "b->next_obs.mask",
        "b->obs.mask",
        "algo/masks",
    ),
    Bug(
        "TD3's target critics move at every update",
        "src/algo/td3.c",
        "b->weight), is_actors_turn)",
        "b->weight), true)",
        "algo/oracles",
    ),
    Bug(
        "SAC aims at an entropy of -1 whatever the action's size",
        "src/algo/sac.c",
        "-learner->policy->spaces.action.size",
        "-1",
        "algo/oracles",
    ),
    Bug(
        "PPO's clip range ignores its schedule",
        "src/algo/ppo.c",
        "clip_range, self->learner.training.progress",
        "clip_range, 0",
        "algo/timing",
    ),
    Bug(
        "hindsight undoes a crash",
        "src/rl/hindsight.c",
        "bool ends_anyway = r->was_terminal &&",
        "bool ends_anyway = false &&",
        "rl/hindsight",
    ),
    Bug(
        "HAC learns from the subgoal that it set, not the one that was met",
        "src/algo/hac.c",
        "level == 0 || !attempt->is_missed",
        "level == 0 || attempt->is_missed",
        "algo/hierarchy",
    ),
    Bug(
        "a hierarchy takes a time limit for a terminal state",
        "src/algo/turns.c",
        "r->is_final = kind == TROP_ROW_TERMINATED",
        "r->is_final = kind != TROP_ROW_OPEN",
        "algo/hierarchy",
    ),
    Bug(
        "the state that the burn-in reaches is thrown away",
        "src/nn/encoder.c",
        "state = trop_unroll(t, &encoder->memory, early_x",
        "(void)trop_unroll(t, &encoder->memory, early_x",
        "algo/memory",
    ),
    Bug(
        "a step is stored with the state that came after it",
        "src/rl/actor.c",
        ".state = memory_of(actor, stream) + senses->size",
        ".state = actor->next_states + i * trop_state_size_of(policy)",
        "algo/memory",
    ),
    Bug(
        "a recurrent gradient stops one step away from an episode's start",
        "src/grad/recurrent.c",
        ".next_start = kept->episode_start + next_row,",
        ".next_start = kept->episode_start + row + 0 * next_row,",
        "grad/recurrent",
    ),
]
