"""Nothing that tests/interface lists disappears or changes, and all that is public is listed."""

import shutil

import pytest

import interface
import tropism
from interface import LISTINGS, PARTS, ROOT, compare


@pytest.mark.parametrize("part", PARTS)
def test_the_interface_is_as_listed(part):
    broken, new = compare(LISTINGS / f"{part}.txt", PARTS[part]())
    assert not broken, "\n".join(["users may rely on these, but they are gone:", *broken])
    assert not new, "\n".join(["make these private, or run make interface:", *new])


@pytest.mark.parametrize("command", interface.WORDS)
def test_a_flag_that_only_the_help_knows_would_be_missed(command):
    assert interface.is_refused(command, "--withdrawn")


@pytest.mark.parametrize(
    ("header", "old", "new", "lost"),
    [
        ("export.h", "trop_policy_export_c", "trop_export", "trop_policy_export_c:"),
        ("agent.h", "int64_t step)", "int32_t step)", "trop_agent_set_horizon:"),
        ("policy.h", "steps, total_steps", "total_steps, steps", "trop_progress field 0"),
        ("policy.h", "int64_t period;", "int64_t period, more;", "struct trop_watcher has 4"),
        ("task.h", "height, width, channels", "width, height, channels", "trop_task_part.image"),
        ("task.h", "TROP_ARG_FLAG,", "TROP_ARG_LIST, TROP_ARG_FLAG,", "trop_task_arg_type TROP"),
        ("cli.h", "HOST_VERSION 2", "HOST_VERSION 7", "#define TROP_HOST_VERSION"),
    ],
)
def test_a_change_to_a_header_is_a_break(tmp_path, header, old, new, lost):
    file = shutil.copytree(ROOT / "include", tmp_path / "include") / "tropism" / header
    file.write_text(file.read_text().replace(old, new))
    broken, _ = compare(LISTINGS / "c.txt", interface.c_facts(tmp_path / "include"))
    assert broken[0].startswith(lost)


@pytest.mark.parametrize(
    ("save", "is_break"),
    [
        (None, True),
        (lambda self, file, *, overwrite=False: None, True),
        (lambda self, path, *, overwrite=True: None, True),
        (lambda self, path, *, overwrite=False, level: None, True),
        (lambda self, path, *, level=1, overwrite=False: None, False),
    ],
)
def test_only_a_change_that_old_calls_survive_is_an_addition(monkeypatch, save, is_break):
    monkeypatch.setattr(tropism.Model, "save", save)
    broken, new = compare(LISTINGS / "python.txt", interface.python_facts())
    assert bool(broken) == is_break
    assert new


def test_a_listing_takes_additions_but_a_break_only_when_allowed(tmp_path):
    listing = tmp_path / "listing.txt"
    listing.write_text(before := "old\ntau, in: sac td3\n")
    kept = ["old", "tau, in: sac", "tau, in: td3"]
    assert interface.update(listing, [*kept[:2], "new"]) == ["tau, in: td3"]
    assert listing.read_text() == before
    assert interface.update(listing, [*kept, "new", "tau, in: ddpg"]) == []
    assert listing.read_text() == "old\ntau, in: sac td3 ddpg\nnew\n"
    assert interface.update(listing, kept[1:], allow_breaks=True) == ["old", "tau, in: ddpg", "new"]
    assert listing.read_text() == "tau, in: sac td3\n"
