"""`gen compare` and its page."""

import itertools
import json
import re
from functools import partial
from pathlib import Path

from curvesmith.cli.comparison import figures
from curvesmith.cli.comparison.page import render_page
from curvesmith.cli.comparison.tradeoff import measure_tradeoff, peers_for
from curvesmith.cli.comparison.trials import Outcome, plan_trials, run_trial
from curvesmith.cli.job import job_from_arguments
from curvesmith.options import STRATEGIES
from curvetest.tools import RunFailure
from support.command import gen

FIXED = ("--sqr", "mul", "--reduce", "montgomery", "--inverse", "fermat")
TARGET = ("--prime", "2^127 - 1", "--cpu", "atmega328p")


def trials(*arguments):
    target = job_from_arguments(arguments)
    return plan_trials(target.spec, target.options)


def test_only_options_that_apply_and_are_free_are_varied():
    assert {trial.option for trial in trials(*TARGET)} == {"mul", "sqr", "reduce", "inverse"}
    found = trials("--curve", "p256", "--isa", "avr", "--ops", "ecdh", "--coords", "jacobian")
    assert {(trial.option, trial.function, trial.options.coords) for trial in found} == {
        ("scalar-mul", "ecdh", "jacobian")
    }
    assert gen("compare", *TARGET, *FIXED, "--mul", "karatsuba").status == 2


def test_each_trial_measures_a_function_that_its_option_changes():
    x25519 = ("--curve", "curve25519", "--isa", "avr")
    assert "coords" not in {trial.option for trial in trials(*x25519)}
    assert {each.function for each in trials(*x25519, "--ops", "ecdh,point") if each.option == "coords"} == {
        "point_mul"
    }
    assert {trial.options.double_mul for trial in trials(*x25519, "--double-mul", "full")} == {"auto"}


def test_figures_and_page(workdir):
    result = gen("compare", *TARGET, *FIXED, "--json", "--html", "--jobs", 1)
    rows = {row["value"]: row for row in json.loads(result.out)["rows"]}
    assert tuple(rows) == STRATEGIES["mul"]
    measured = [row for row in rows.values() if not row["refused"]]
    assert len({row["cycles"] for row in measured}) > 2
    assert rows["auto"]["cycles"] == rows[rows["auto"]["taken"]]["cycles"]
    page = Path("compare.html").read_text(encoding="utf-8")
    assert all(f"<td>{row['cycles']:,}</td>" in page for row in measured)
    assert page.count('class="rhombus"') == len(measured) - 1
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_a_trial_that_does_not_run_is_a_row(monkeypatch):
    def overflow(*_, **__):
        raise RunFailure("ran out of RAM")

    monkeypatch.setattr("curvesmith.cli.comparison.trials.bench_bundle", overflow)
    assert run_trial(trials("--prime", "251", "--isa", "avr")[0], print).refused == "did not run: ran out of RAM"


def test_a_users_file_is_not_overwritten(workdir):
    Path("index.html").write_text("mine")
    assert gen("compare", *TARGET, "--html", "index.html").status == 2
    assert Path("index.html").read_text() == "mine"


def test_text_stays_text():
    page = render_page("<b>title", [Outcome(trials(*TARGET)[0], refused="<i>why")], [], lambda function: [])
    assert "&lt;b&gt;title" in page
    assert "&lt;i&gt;why" in page


def test_the_curve_of_cycles_against_flash_has_every_fit_and_the_peers():
    job = job_from_arguments(["--curve", "curve25519", "--cpu", "cortex-m4", "--ops", "ecdh"])
    points = measure_tradeoff(job.spec, job.options, workers=1)
    cycles = [point.cycles["ecdh"] for point in points]
    assert len(points) > 6 and cycles[0] > 4 * cycles[-1] and points[0].flash < points[-1].flash / 2
    page = render_page(
        "title", [Outcome(trials(*TARGET)[0], refused="why")], points, partial(peers_for, job.spec, job.options)
    )
    assert all(f"{point.flash:,}" in page and f"{point.cycles['ecdh']:,}" in page for point in points)
    assert "Lenngren" in page


def test_only_peers_on_the_same_curve_and_core_are_drawn():
    def sources(*arguments):
        job = job_from_arguments(arguments)
        return {peer.source for peer in peers_for(job.spec, job.options, "ecdsa_verify")}

    assert sources("--curve", "p256", "--cpu", "nrf52840") == {"Lenngren", "p256-m", "micro-ecc"}
    assert sources("--curve", "p256", "--cpu", "atmega328p") == {"micro-ecc"}
    assert sources("--curve", "p384", "--cpu", "cortex-m4") == set()


def test_a_column_of_the_result_is_upright_in_the_rhombus():
    drawn = figures.rhombus([(0, 0, 0), (1, 0, 0), (0, 1, 1), (-1, -1, 2), (1, 1, 3)])
    assert drawn.runs == [(0, [(480, 150), (240, 0)]), (1, [(240, 300)]), (3, [(0, 150)])]
    assert (drawn.products, drawn.elsewhere) == (5, 1)


def test_labels_of_close_dots_do_not_overlap():
    plot = figures.scatter([(f"strategy {count}", 9000 + count, 5000 + count) for count in range(5)])
    assert all(abs(a.label_y - b.label_y) >= 13.9 for a, b in itertools.combinations(plot.dots, 2))
    assert [value for _, value in plot.y_ticks] == [4600, 4800, 5000, 5200, 5400]
