"""Memory, pictures, masks and actions of several entries, through every way of acting."""

import numpy as np
import pytest
from gymnasium import spaces

import tropism
from exported import act, act_in_c, act_in_onnx
from spaced_envs import (
    DIALS,
    LOPSIDED,
    MIXED,
    NESTED,
    NUMBERS,
    OFFSET_CHOICE,
    Masked,
    Spaced,
    flat,
    picture,
)

COCKPIT = spaces.Dict(
    ahead=picture(20, 26, 3),
    dials=DIALS,
    map=picture(2, 6, 7, high=1),
    speed=spaces.Box(990, 1010, (2,)),
    tiny=picture(3, 3, high=2),  # Too small for a CNN.
)
GRU, LSTM = ({"recurrent": cell, "recurrent_size": 5} for cell in ("gru", "lstm"))
WINDOWS = {"sequence_length": 4, "burn_in": 1}
STEPS = 60

# algorithm, environment, observations, actions, options
CASES = {
    "everything": ("PPO", Masked, COCKPIT, MIXED, {**LSTM, "frame_stack": 3, "normalize": True}),
    "nature": ("A2C", Spaced, picture(2, 44, 52), LOPSIDED, {"cnn": "nature", "net_arch": []}),
    "squashed": ("SAC", Spaced, COCKPIT, LOPSIDED, {**GRU, **WINDOWS, "normalize": True}),
    "batch-norm": ("CrossQ", Spaced, picture(7, 6), LOPSIDED, {"frame_stack": 2}),
    "masked-q": ("DQN", Masked, NESTED, OFFSET_CHOICE, {**GRU, **WINDOWS, "normalize": True}),
    "no-cnn": ("A2C", Spaced, picture(6, 6, high=1), DIALS, {"cnn": "none", "frame_stack": 2}),
    "mixed": ("A2C", Spaced, NUMBERS, MIXED, {"net_arch": []}),
}
QUICK = ("everything", "squashed", "masked-q")


def train(name, env, **options):
    short = {"n_steps": 16} if name in ("PPO", "A2C") else {"learning_starts": 28, "train_freq": 1}
    short |= {"batch_size": 16} if name != "A2C" else {}
    usual = {"net_arch": [12, 7], "cnn_features": 6, "ortho_init": True, "threads": 1}
    return getattr(tropism, name)(env, preset=None, **{**usual, **short, **options}).learn(32)


def play(model, env):
    """The rows that `act` would read, their episode starts, and what predict made of them."""
    rows, starts, actions, state, start = [], [], [], None, True
    observation, info = env.reset(seed=1)
    for _ in range(STEPS):
        mask = info.get("action_mask")
        action, state = model.predict(observation, state, start, action_masks=mask)
        rows.append(flat([observation] if mask is None else [observation, mask]))
        starts.append(start)
        actions.append(flat(action))
        observation, _, _, start, info = env.step(action)
        if start:
            observation, info = env.reset()
    return np.array(rows), np.array(starts), np.array(actions)


@pytest.mark.parametrize(
    "case",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in CASES],
)
def test_predict_act_and_both_exports_agree_over_several_episodes(native, case):
    name, make, observations, actions, options = CASES[case]
    train(name, make(observations, actions), **options).save(native.folder / "run")
    model = tropism.load(native.folder / "run")
    rows, starts, wanted = play(model, make(observations, actions))
    assert starts.sum() > 2
    assert len(np.unique(wanted, axis=0)) > 2
    for door in (act, act_in_c, act_in_onnx):
        np.testing.assert_allclose(door(native, rows, starts), wanted, rtol=0, atol=1e-5)
    if actions in (LOPSIDED, MIXED):  # A choice is too coarse to show what one memory changes.
        remembers = bool({"recurrent", "frame_stack"} & options.keys())
        assert np.allclose(act(native, rows), wanted, rtol=0, atol=1e-4) != remembers

    if case == "everything":
        header = (native.folder / "net.h").read_text()
        assert f"#define POLICY_ACTION_MASK_OFFSET {rows.shape[1] - 9}\n" in header
        assert "#define POLICY_MAP_OFFSET 1563\n" in header
        action = native.json("act", "run", "--observations", "seen.csv")["actions"][0]
        assert list(map(type, action)) == [float, float, int, int, int]


def through_every_door(native, model, rows):
    model.save(native.folder / "run")
    starts = np.ones(len(rows), bool)
    return np.array(
        [door(native, np.float32(rows), starts) for door in (act, act_in_c, act_in_onnx)]
    )


def test_every_door_adds_the_centre_of_a_range_once(native):
    """Orthogonal layers have no bias, so they make 0 of an observation of 0."""
    model = tropism.TD3(Spaced(actions=spaces.Box(10, 20)), net_arch=[4], ortho_init=True)
    assert set(through_every_door(native, model, np.zeros((1, 3))).ravel()) == {15}


def test_every_door_gives_a_choice_that_was_learned_below_zero(native):
    options = {"n_steps": 128, "gamma": 0, "learning_rate": 0.003, "net_arch": [8], "preset": None}
    model = tropism.PPO(Spaced(actions=OFFSET_CHOICE), **options).learn(1000)
    assert set(through_every_door(native, model, np.eye(3)).ravel()) == {-1}


def test_another_process_has_the_normaliser_as_it_was_before_an_evaluation(native):
    env, rows = Spaced(spaces.Box(990, 1010, (3,))), 1000 + 5 * np.eye(3)
    model = train("SAC", env, normalize=True)
    before, _ = model.predict(rows)
    assert len(np.unique(before, axis=0)) == 3
    model.evaluate(episodes=2)
    model.save(native.folder / "run")
    np.testing.assert_array_equal(act(native, rows).astype(np.float32), before)


def test_act_refuses_an_episode_start_that_is_no_flag(native):
    train("A2C", Spaced(), **GRU).save(native.folder / "run")
    rows = "episode_start,a,b,c\n1,0,0,0\n2,0,0,0\n"
    words = "act", "run", "--observations", "-"
    message = native(*words, stdin=rows, status=2).stderr
    assert "line 3: episode_start is 2" in message


def test_a_batch_has_a_state_for_each_episode():
    model = train("A2C", Spaced(), frame_stack=2, **GRU)
    first, second = np.random.default_rng(0).normal(size=(2, 3, 3))
    _, state = model.predict(first)
    before = state.copy()
    actions, _ = model.predict(second, state, episode_start=np.array([False, True, False]))
    np.testing.assert_array_equal(state, before)
    for i, own in enumerate([state[0], None, state[2]]):
        np.testing.assert_allclose(actions[i], model.predict(second[i], own)[0], atol=1e-5)
    assert not np.allclose(actions[1], model.predict(second[1], state[1])[0], rtol=0, atol=1e-4)
    with pytest.raises(tropism.BadInputError, match="state must be what predict returned"):
        model.predict(second[0], state)
    with pytest.raises(tropism.BadInputError, match="episode_start has shape"):
        model.predict(second, state, [True, False])


def test_a_loop_that_drops_the_state_is_warned(recwarn):
    model = train("A2C", Spaced(), frame_stack=2)
    for _ in range(3):
        model.predict([0, 0, 0], model.predict([0, 0, 0])[1])
    for _ in range(3):
        model.predict([0, 0, 0], episode_start=True)
    model.predict([0, 0, 0])
    assert not recwarn
    with pytest.warns(UserWarning, match="this policy has a memory"):
        model.predict([0, 0, 0])


def test_masks_come_singly_in_batches_or_not_at_all():
    model = train("A2C", Masked(NUMBERS, DIALS))
    rows = np.random.default_rng(0).normal(size=(2, 3))
    only = ([0, 1], [1, 0, 0, 0], [0, 0, 1])
    other = np.array([1, 0, 0, 0, 0, 1, 1, 0, 0], bool)
    assert model.predict(rows[0], action_masks=only)[0].tolist() == [1, -2, 9]
    actions, _ = model.predict(rows, action_masks=np.stack([np.concatenate(only), other]))
    assert actions.tolist() == [[1, -2, 9], [0, 1, 7]]
    assert np.all(model.predict(rows)[0] == model.predict(rows, action_masks=[1] * 9)[0])
    for masks, cause in [([1] * 8, "action_masks has shape"), ([0] * 9, "legal")]:
        with pytest.raises(tropism.BadInputError, match=cause):
            model.predict(rows, action_masks=masks)
    with pytest.raises(tropism.BadInputError, match="trained without masks"):
        train("A2C", Spaced(NUMBERS, DIALS)).predict(rows, action_masks=other)


def test_a_loaded_policy_knows_the_shape_of_its_picture(tmp_path):
    train("A2C", Spaced(picture(1, 8, 9), OFFSET_CHOICE)).save(tmp_path / "m.safetensors")
    model = tropism.load(tmp_path / "m.safetensors")
    for shape, batch in [((1, 8, 9), ()), ((8, 9), ()), ((5, 1, 8, 9), (5,)), ((5, 72), (5,))]:
        assert np.shape(model.predict(np.zeros(shape))[0]) == batch
    with pytest.raises(tropism.BadInputError, match=r"a picture of shape \(1, 8, 9\)"):
        model.predict(np.zeros((9, 8, 1)))
