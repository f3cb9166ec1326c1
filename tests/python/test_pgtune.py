"""tropism-pgtune against real servers, which the tests or the tuner make."""

import contextlib
import csv
import json
import os
import re
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from conftest import ROOT, Command
from released import holding, label, unpack
from staging import PASSWORD, Server, open_folder, program, wait_until

BRIEFLY = ("--seconds", 0.05, "--trials", 2, "--rounds", 0, "--method", "random")
SELECT = "SELECT count(*) FROM pgbench_history;\n"
# Fast under the original work_mem, and then as long as a test needs to step in.
STALL = "SELECT pg_sleep(CASE current_setting('work_mem') WHEN '5MB' THEN 0 ELSE 600 END);\n"
WORK_MEM = "work_mem: {least: 8MB, most: 64MB}"
SHARED_BUFFERS = "shared_buffers: {least: 16MB, most: 32MB}"


@pytest.fixture(scope="module")
def running_server():
    """It has a setting and a table of its own, both of which a careless tuner would lose."""
    with open_folder() as folder:
        server = Server(folder)
        try:
            server(
                "ALTER SYSTEM SET work_mem = '5MB'",
                "SELECT pg_reload_conf()",
                "CREATE TABLE pgbench_history AS SELECT 'precious' AS note",
                f"CREATE ROLE admin SUPERUSER LOGIN PASSWORD $${PASSWORD}$$",
                "CREATE ROLE guest LOGIN PASSWORD 'guest'",
            )
            yield server
        finally:
            server.stop()


@pytest.fixture
def server(running_server):
    """However a test's tuning ends, it must leave the server as it was."""
    before = running_server.state()
    yield running_server
    assert running_server.state() == before


@pytest.fixture
def pgtune(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "select.sql").write_text(SELECT)
    (tmp_path / "stall.sql").write_text(STALL)
    return Command(ROOT / "build" / "tropism-pgtune", tmp_path)


@pytest.fixture
def on_server(server):
    return ("--dsn", server.dsn, "--yes", "--out", "run", *BRIEFLY)


@pytest.fixture
def temporary():
    """Options for a run whose throwaway server must be gone in the end."""
    with open_folder() as folder:
        yield {"env": {"TMPDIR": str(folder)}}
        assert list(folder.iterdir()) == []
        assert not any(str(folder) in line for line in command_lines())


def command_lines():
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            yield file.read_text(errors="replace")


def knobs(folder, *lines):
    (folder / "mine.yaml").write_text("knobs:\n" + "".join(f"  {line}\n" for line in lines))
    return "--knobs", "mine.yaml"


def rows(file):
    return list(csv.DictReader(line for line in file.open() if not line.startswith("#")))


@contextlib.contextmanager
def stalled(pgtune, server, *words):
    """A tuner in mid-trial, and the process of its workload's session."""
    with pgtune.start("--workload", "stall.sql", *words) as process:
        try:
            session = wait_until(lambda: process.poll() is not None or in_trial(server))
            assert process.poll() is None, process.stderr.read()
            yield process, int(session)
        finally:
            process.terminate()


def in_trial(server):
    return server("SHOW work_mem", check=False) not in {"", "5MB"} and server.workload_session()


def finish(process, status):
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == status, errors
    return errors


def test_a_throwaway_server_is_made_tuned_and_removed(pgtune, temporary, tmp_path):
    temporary["env"] |= {"PGHOST": str(tmp_path), "PGOPTIONS": "-c nonsense=1"}
    words = ("--scale", 0.01, "--seconds", 0.05, "--trials", 2, "--rounds", 2, "--candidates", 1)
    result = pgtune.json(*words, **temporary)
    assert result["trials"] == 2
    assert result["predicted_trials"] > 0
    assert result["predictor_error"] > 0
    assert result["gain_low"] <= result["gain"] <= result["gain_high"]
    run = tmp_path / "runs/pgtune-1"
    baseline, *trials = rows(run / "trials.csv")
    assert baseline["shared_buffers"] == "128MB"
    assert len([name for name in baseline if name.startswith("action/")]) >= 12
    assert "fsync" not in baseline
    assert all(
        float(trial["counter/blocks_hit"]) > 0 < float(trial["plan/cost"]) for trial in trials
    )
    assert "predicted" in "".join(ElementTree.parse(run / "trials.svg").getroot().itertext())
    assert not (run / "journal.yaml").exists()


def test_a_real_gain_is_confirmed_and_can_be_applied(pgtune, server, on_server, tmp_path):
    (tmp_path / "slow.sql").write_text(STALL.replace("0 ELSE 600", "0.1 ELSE 0.005"))
    words = ("--workload", "slow.sql", *knobs(tmp_path, WORK_MEM), "--rounds", 6)
    result = pgtune.json(*on_server, *words, "--candidates", 1)
    assert result["has_gain"]
    assert 1 < result["gain_low"] < result["gain"] < 21
    value = result["settings"]["work_mem"]
    assert (tmp_path / "run/tuned.conf").read_text() == f"work_mem = '{value}'  # was 5MB\n"
    order = [row["candidate"] for row in rows(tmp_path / "run/confirmation.csv")]
    assert all(order[i : i + 2].count("baseline") == 1 for i in range(0, 12, 2))
    server(*(tmp_path / "run/tuned.sql").read_text().splitlines())
    wait_until(
        lambda: (
            server(f"SELECT pg_size_bytes(current_setting('work_mem')) = pg_size_bytes('{value}')")
            == "t"
        )
    )
    server("ALTER SYSTEM SET work_mem = '5MB'", "SELECT pg_reload_conf()")
    wait_until(lambda: server("SHOW work_mem") == "5MB")


def test_with_every_knob_frozen_there_is_no_gain(pgtune, on_server, tmp_path):
    done = pgtune(*on_server, "--workload", "select.sql", "--freeze", "all", "--rounds", 3)
    assert "No gain was confirmed" in done.stdout
    assert "ALTER" not in done.stdout + (tmp_path / "run/tuned.sql").read_text()
    assert len(rows(tmp_path / "run/confirmation.csv")) == 6


def test_scripts_count_by_their_weights(pgtune, on_server, tmp_path):
    (tmp_path / "a b.sql").write_text("\ufeff-- weight: 0.75\r\nSELECT 1;\r\n")
    (tmp_path / "b.sql").write_text("\\set n random(1, 9)\nBEGIN;\nSELECT :n;\nSELECT\n 2;\nEND;")
    pgtune(*on_server, "--workload", "a b.sql", "b.sql@0.25,stall.sql@0", "--trials", 1)
    assert float(rows(tmp_path / "run/trials.csv")[0]["plan/statements"]) == 0.75 + 2 * 0.25


def test_counters_are_changes_for_each_transaction(pgtune, on_server, tmp_path):
    (tmp_path / "setup.sql").write_text("CREATE TABLE t (n int); CREATE TABLE pgbench_history ();")
    (tmp_path / "add.sql").write_text("INSERT INTO t SELECT generate_series(1, 7);")
    pgtune(*on_server, "--setup", "setup.sql", "--workload", "add.sql", "--allow-writes")
    for trial in rows(tmp_path / "run/trials.csv"):
        assert float(trial["counter/rows_inserted"]) == float(trial["plan/rows_inserted"]) == 7


def test_pgbench_works_in_a_schema_of_its_own(pgtune, on_server):
    done = pgtune(*on_server, "--workload", "pgbench", "--scale", 0.1, "--trials", 1, "--json")
    assert json.loads(done.stdout)["failed_trials"] == 0
    assert "Leaving shared_buffers alone: it needs a restart" in done.stderr


@pytest.mark.parametrize(("answer", "status"), [("", 2), ("no\n", 2), ("Yes\n", 0)])
def test_it_asks_before_changing_a_server(pgtune, server, tmp_path, answer, status):
    loaded = server("SELECT pg_conf_load_time()")
    words = ("--dsn", server.dsn, "--workload", "select.sql", *BRIEFLY, "--trials", 1)
    done = pgtune(*words, stdin=answer, status=status)
    assert re.search(r"work_mem +5MB +1MB to .*Go ahead\?", done.stderr, re.DOTALL)
    assert (server("SELECT pg_conf_load_time()") == loaded) == (status == 2)
    assert (tmp_path / "runs/pgtune-1").exists() == (status == 0)


def test_durability_is_traded_only_by_name(pgtune, on_server, tmp_path):
    names = ["FSYNC", "synchronous_commit", "full_page_writes"]
    words = knobs(tmp_path, *(f"{name}: {{choices: [false]}}" for name in names))
    (tmp_path / "check.sql").write_text(
        "SELECT 1 / current_setting('fsync')::bool::int, "
        "1 / current_setting('full_page_writes')::bool::int;"
    )
    words += ("--workload", "check.sql", "--trade-durability", "synchronous_commit")
    assert pgtune.json(*on_server, *words)["failed_trials"] == 0
    trial = rows(tmp_path / "run/trials.csv")[1]
    assert trial["synchronous_commit"] == "off"
    assert "fsync" not in trial


def test_ctrl_c_restores_and_the_run_resumes(pgtune, server, on_server, tmp_path):
    with stalled(pgtune, server, *on_server, *knobs(tmp_path, WORK_MEM)) as (process, _):
        assert "still running" in pgtune("--restore", "run", status=2).stderr
        assert "another tuner" in pgtune(*on_server, "--out", "other", status=2).stderr
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
        assert "--resume run" in finish(process, 130)
    assert server("SHOW work_mem") == "5MB"
    assert not server.workload_session()
    (tmp_path / "run/scripts/1.sql").write_text(SELECT)
    assert "cannot change" in pgtune("--resume", "run", "--seconds", 1, status=2).stderr
    assert pgtune.json("--resume", "run", "--yes")["trials"] == 2


def test_a_resumed_run_keeps_its_trials_and_warm_starts_the_next(pgtune, on_server, tmp_path):
    words = (*on_server, "--workload", "select.sql", "--seed", 7)
    pgtune(*words, "--warm-start", "none")
    first = rows(tmp_path / "run/trials.csv")
    assert "--resume" in pgtune(*words, status=2).stderr
    assert pgtune.json("--resume", "run", "--trials", 3, "--yes")["trials"] == 3
    resumed = rows(tmp_path / "run/trials.csv")
    assert resumed[:3] == first
    pgtune(*words, "--trials", 3, "--out", "next", "--warm-start", "run", "run")
    assert rows(tmp_path / "next/warm-start.csv") == resumed
    assert rows(tmp_path / "next/trials.csv")[-1]["work_mem"] == resumed[-1]["work_mem"]


def test_a_resume_does_not_discard_a_confirmation_for_none(pgtune, on_server, tmp_path):
    pgtune(*on_server, "--workload", "select.sql", "--rounds", 2)
    assert "would discard" in pgtune("--resume", "run", "--yes", "--rounds", 0, status=2).stderr
    assert rows(tmp_path / "run/confirmation.csv")


def test_restore_undoes_a_killed_run(pgtune, server, on_server, tmp_path):
    (tmp_path / "setup.sql").write_text("CREATE TABLE t (n int);")
    words = (*on_server, *knobs(tmp_path, WORK_MEM, SHARED_BUFFERS), "--out", "runs/killed")
    words += ("--restart-command", server.restart_command, "--setup", "setup.sql", "--allow-writes")
    with stalled(pgtune, server, *words) as (process, _):
        process.kill()
    assert server("SHOW shared_buffers") != "128MB"
    assert "pgtune_" in server("SELECT nspname FROM pg_namespace")
    elsewhere = tmp_path / "else/where"
    elsewhere.mkdir(parents=True)
    refusal = pgtune(*on_server, status=2, cwd=elsewhere).stderr
    assert f"--restore {tmp_path}/runs/killed" in refusal
    journal = tmp_path / "runs/killed/journal.yaml"
    text = journal.read_text()
    journal.write_text(re.sub("schema: .*", "schema: public", text))
    assert "damaged" in pgtune("--restore", "runs/killed", status=2).stderr
    journal.write_text(text)
    assert "as it was found" in pgtune("--restore", cwd=elsewhere).stderr
    assert not any((tmp_path / "state/tropism-pgtune").iterdir())
    assert "nothing to restore" in pgtune("--restore", "runs/killed").stderr


@pytest.mark.parametrize("stored", holding("journal.yaml"), ids=label)
def test_a_released_run_is_undone_resumed_and_learned_from(pgtune, server, on_server, stored):
    run = unpack(stored, pgtune.folder / "stored")
    system_id = server("SELECT system_identifier FROM pg_control_system()")
    for file in run.glob("*.yaml"):
        text = file.read_text().replace("/SERVER", str(server.home))
        file.write_text(re.sub("system_id: .*", f"system_id: {system_id}", text))
    server("ALTER SYSTEM SET work_mem = '33MB'", "SELECT pg_reload_conf()")
    assert "as it was found" in pgtune("--restore", run).stderr
    assert server("SHOW work_mem") == "5MB"

    earlier = rows(run / "trials.csv")
    pgtune(
        *on_server, "--workload", "select.sql", "--knobs", run / "knobs.yaml", "--warm-start", run
    )
    assert rows(pgtune.folder / "run/warm-start.csv") == earlier
    assert pgtune.json("--resume", run, "--trials", 3, "--yes")["trials"] == 3
    assert rows(run / "trials.csv")[: len(earlier)] == earlier


def test_restore_removes_the_throwaway_server_of_a_killed_run(pgtune, temporary, tmp_path):
    with pgtune.start("--workload", "stall.sql", "--out", "run", **temporary) as process:
        assert any(line.startswith("Loading") for line in process.stderr)
        process.kill()
    cluster = Path(yaml.safe_load((tmp_path / "run/journal.yaml").read_text())["cluster"])
    assert (cluster / "server").stat().st_mode & 0o077 == 0
    assert (cluster / "server/data/postmaster.pid").stat().st_uid != 0
    pgtune("--restore")


def test_a_run_can_do_without_a_state_folder(pgtune, on_server):
    words = *on_server, "--workload", "select.sql", "--trials", 1
    said = pgtune(*words, env={"XDG_STATE_HOME": "select.sql"}).stderr
    assert "--restore needs this run's folder" in said
    assert "; 1 trial of" in said


def test_passwords_reach_no_output_file_or_command_line(pgtune, server, on_server, tmp_path):
    secret = PASSWORD.split("-")[0]
    dsn = f"postgresql://admin:{PASSWORD}@/postgres?host={server.home}"
    with stalled(pgtune, server, *on_server, *knobs(tmp_path, WORK_MEM), "--dsn", dsn) as (
        tuner,
        _,
    ):
        ours = [line for line in command_lines() if "pgbench" in line or "tropism-pgtune" in line]
        assert any("user='admin'" in line for line in ours)
        files = [file.read_text() for file in tmp_path.rglob("*") if file.is_file()]
        tuner.kill()
        assert not any(secret in text for text in [*ours, *files, *tuner.communicate()])
    assert "password" in pgtune("--restore", "run", status=1).stderr
    pgtune("--restore", "run", env={"PGPASSWORD": PASSWORD})


@pytest.mark.parametrize(
    "dsn",
    [
        "host={home} user=admin password=a hunter2",
        "host={home} user=admin password=hunter2",
        "host={home} user=admin sslpassword=hunter2",
        "postgresql://admin:hunter2@[/postgres",
        "postgresql://admin:a@hunter2@/postgres?host={home}",
    ],
)
def test_a_refused_dsn_keeps_its_password(pgtune, server, dsn):
    errors = pgtune("--dsn", dsn.format(home=server.home), status=2).stderr
    assert "dsn" in errors.lower()
    assert "hunter2" not in errors


@pytest.mark.parametrize("memory", ["256MB", pytest.param("4GB", marks=pytest.mark.slow)])
def test_the_ends_of_all_ranges_fit_a_small_machine(pgtune, server, on_server, tmp_path, memory):
    words = ("--workload", "select.sql", "--restart-command", server.restart_command)
    result = pgtune.json(*on_server, *words, "--method", "ends", "--memory", memory, "--cores", 1)
    assert result["failed_trials"] == 0
    _, highest, lowest = rows(tmp_path / "run/trials.csv")
    for name, share in [("shared_buffers", 4), ("work_mem", 64), ("max_wal_size", 1)]:
        sizes = [f"pg_size_bytes('{text}')" for text in (lowest[name], highest[name], memory)]
        assert (
            server("SELECT {} < {} AND {} <= {} / {}".format(*sizes[:2], *sizes[1:], share)) == "t"
        )
    assert (highest["random_page_cost"], lowest["random_page_cost"]) == ("8", "1")
    assert highest["max_parallel_workers_per_gather"] == "1"


def test_a_failed_start_is_a_worst_result_and_tuning_goes_on(pgtune, server, on_server, tmp_path):
    # While there may be WAL senders, a server does not start with the minimal level.
    words = (*knobs(tmp_path, "wal_level: {choices: [logical, minimal]}", WORK_MEM), "--json")
    words += ("--workload", "select.sql", "--restart-command", server.restart_command)
    done = pgtune(*on_server, *words, "--method", "ends")
    assert "trial 1 failed, and counts as the worst result" in done.stderr
    assert json.loads(done.stdout)["failed_trials"] == 1
    _, failed, later = rows(tmp_path / "run/trials.csv")
    assert (failed["wal_level"], failed["throughput"]) == ("minimal", "")
    assert float(later["throughput"]) > 0


@pytest.mark.slow
def test_a_throwaway_server_survives_a_failed_start_too(pgtune, temporary, tmp_path):
    (tmp_path / "one.sql").write_text("SELECT 1;")
    words = (*knobs(tmp_path, "wal_level: {choices: [logical, minimal]}"), "--method", "ends")
    done = pgtune(*BRIEFLY, *words, "--workload", "one.sql", **temporary)
    assert re.search("did not start: .*wal_level", done.stderr)
    assert "of which 1 failed" in done.stdout


@pytest.mark.slow
def test_a_killed_throwaway_server_is_started_again(pgtune, temporary, tmp_path):
    (tmp_path / "stall.sql").write_text(STALL.replace("5MB", "4MB"))
    words = (*BRIEFLY, "--trials", 1, "--workload", "stall.sql", *knobs(tmp_path, WORK_MEM))
    with pgtune.start(*words, **temporary) as process:
        assert any(line.startswith("baseline") for line in process.stderr)
        (pid_file,) = Path(temporary["env"]["TMPDIR"]).glob("*/server/data/postmaster.pid")
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGKILL)
        finish(process, 0)
    assert rows(tmp_path / "runs/pgtune-1/trials.csv")[1]["throughput"] == ""


def test_tuning_goes_on_after_a_crash_in_a_trial(pgtune, server, on_server, tmp_path):
    words = (*on_server, *knobs(tmp_path, WORK_MEM), "--trials", 1)
    with stalled(pgtune, server, *words) as (process, session):
        os.kill(session, signal.SIGKILL)
        assert "trial 1 failed, and counts as the worst result" in finish(process, 0)


def test_a_server_that_stays_down_gets_its_settings_back(pgtune, server, on_server, tmp_path):
    with stalled(pgtune, server, *on_server, *knobs(tmp_path, WORK_MEM)) as (process, _):
        server.stop()
        errors = finish(process, 1)
    server.start()
    assert "the server died" in errors
    assert "--restore run" in errors
    assert server("SHOW work_mem") == "5MB"
    pgtune("--restore", "run")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM nowhere;", 'bad.sql fails: .*"nowhere" does not exist'),
        ("-- Nothing.", "bad.sql fails: .*empty"),
        ("DELETE FROM pgbench_history;", "bad.sql writes, so it needs --allow-writes"),
        ("BEGIN READ  WRITE; DELETE FROM pgbench_history; END;", "needs --allow-writes"),
        ("-- weight: 1,5\nSELECT 1;", 'the weight of bad.sql is "1,5"'),
    ],
)
def test_bad_sql_is_refused(pgtune, on_server, tmp_path, sql, message):
    (tmp_path / "bad.sql").write_text(sql)
    assert re.search(message, pgtune(*on_server, "--workload", "bad.sql", status=2).stderr)
    assert not (tmp_path / "run").exists()


def test_sql_that_fails_under_a_setting_fails_that_trial(pgtune, on_server, tmp_path):
    (tmp_path / "bad.sql").write_text("SELECT 1 / (current_setting('work_mem') = '5MB')::int;")
    done = pgtune(*on_server, "--workload", "bad.sql", *knobs(tmp_path, WORK_MEM))
    assert re.search("trial 2 failed.*division by zero", done.stderr)
    assert "No gain" in done.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("checkpoint_segments: {least: 1, most: 9}", "has no setting checkpoint_segments"),
        ("work_men: {least: 1MB, most: 9MB}", "did you mean work_mem?"),
        ('"jit\\"; DROP TABLE pgbench_history; --": {choices: [on]}', "has no setting"),
        ('jit: {choices: ["on\'; --"]}', "jit cannot be"),
        ("jit: {choices: [on, of]}", "choose from on, off"),
        ("work_mem: {least: 1MB}", "needs either least and most, or choices"),
        ("work_mem: {least: 9MB, most: 1MB}", "has no value from 9MB to 1MB"),
        ("work_mem: {least: 1s, most: 9s}", "wrong unit"),
        ("work_mem: {least: 1MB, most: 2 * memory}", "but the server has only"),
        ("work_mem: {least: 1MB, most: lots}", 'most is "lots"'),
    ],
)
def test_a_bad_knob_is_refused(pgtune, on_server, tmp_path, line, message):
    errors = pgtune(*on_server, *knobs(tmp_path, line), status=2).stderr
    assert "mine.yaml, line 2: " in errors
    assert message in errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--dsn", "{dsn} port=5433"), "could not connect"),
        (("--dsn", "{dsn} dbname=nothing"), 'database "nothing" does not exist'),
        (("--dsn", "{dsn} user=guest password=guest"), "the role guest may not change"),
        (("--workload", "analytics"), "there is no file analytics"),
        (("--workload", "select.sql", "--setup", "select.sql"), "give --allow-writes too"),
        (("--freeze", "work_men"), "work_men, which is not in"),
        (("--trade-durability", "all"), "must name fsync"),
        (("--compare", "durable.conf"), "line 1: fsync is not among the knobs"),
        (("--warm-start", "select.sql"), "select.sql"),
        (("--trails", "3"), 'did you mean "trials"?'),
        (("--memory", "16"), "such as 16GB"),
    ],
)
def test_bad_options_are_refused(pgtune, server, on_server, tmp_path, words, message):
    (tmp_path / "durable.conf").write_text("fsync = off\n")
    words = (word.format(dsn=server.dsn) for word in words)
    assert message in pgtune(*on_server, *words, status=2).stderr


def test_a_restart_command_is_tried_before_any_change(pgtune, on_server):
    words = ("--workload", "select.sql", "--restart-command", "echo no such unit; exit 5")
    errors = pgtune(*on_server, *words, status=1).stderr
    assert "under the original settings: the restart command failed: no such unit" in errors


def test_a_role_with_just_the_named_rights_can_tune(pgtune, server, on_server, tmp_path):
    server(
        "CREATE ROLE tuner LOGIN PASSWORD 'tuner' IN ROLE pg_read_all_settings",
        "GRANT SELECT ON pg_file_settings, pgbench_history TO tuner",
        "GRANT EXECUTE ON FUNCTION pg_reload_conf, pg_show_all_file_settings TO tuner",
    )
    words = (*on_server, "--dsn", f"{server.dsn} user=tuner password=tuner")
    words += ("--workload", "select.sql", *knobs(tmp_path, WORK_MEM))
    assert "may not change work_mem" in pgtune(*words, status=2).stderr
    server("GRANT ALTER SYSTEM ON PARAMETER work_mem TO tuner")
    assert pgtune.json(*words)["failed_trials"] == 0


@pytest.mark.slow
def test_throughput_agrees_with_pgbench(pgtune, server, on_server, tmp_path):
    for name, seconds in [("a", 0.01), ("b", 0.03)]:
        (tmp_path / f"{name}.sql").write_text(f"SELECT pg_sleep({seconds});")
    words = ("--workload", "a.sql@3", "b.sql@1", "--clients", 4, "--seconds", 5, "--trials", 1)
    pgtune(*on_server, *words, "--freeze", "all")
    pgbench = Command(program("pgbench"), tmp_path)
    printed = pgbench("-n", "-T5", "-c4", "-fa.sql@3", "-fb.sql@1", server.dsn).stdout
    expected = float(re.search(r"tps = ([\d.]+)", printed)[1])
    measured = float(rows(tmp_path / "run/trials.csv")[0]["throughput"])
    assert measured == pytest.approx(expected, rel=0.15)
