"""An id for the vector form of Gymnasium's CartPole-v1, which steps all its copies in numpy."""

import gymnasium

_plain = gymnasium.spec("CartPole-v1")
gymnasium.register(
    "CartPoleVector-v1",
    vector_entry_point=_plain.vector_entry_point,
    max_episode_steps=_plain.max_episode_steps,
)
