"""`cortimap reproduce`, on claims whose outcome is known beforehand."""

import statistics

import pytest

# Learning orders a net, and with no neighbourhood it stays as disordered as its start.
CONFIG = """
model = "som"
steps = 2000
lattice.shape = [6, 6]

[condition.alone]
set = { "learning.sigma" = 0 }

[condition.slower]
set = { "learning.rate" = { from = 0.4, to = 0.01 } }

[[claim]]
says = "Neighbours <b>order</b> the net."
source = "ours"
seeds = 3
"""
ORDERED = 'checks = [{ measure = "topographic_error", at_most = 0.3 }]'


def reproduce(cortimap, claim, *options, status=0):
    (cortimap.folder / "c.toml").write_text(CONFIG + claim)
    return cortimap.json("reproduce", "c.toml", *options, status=status)["claims"][0]


def errors(cortimap, *options):
    return [
        cortimap.json("run", "c.toml", "--seed", seed, "--no-report", *options)["measures"][
            "topographic_error"
        ]
        for seed in (1, 2, 3)
    ]


def test_a_claim_reports_what_single_runs_measure(cortimap):
    claim = reproduce(cortimap, f'controls = ["alone"]\n{ORDERED}', "-o", "page.html")
    own, control = (condition["checks"][0] for condition in claim["conditions"])
    assert claim["result"] == "pass"
    assert own["by_seed"] == errors(cortimap)
    assert control["by_seed"] == errors(cortimap, "--condition", "alone")
    assert control["value"] == pytest.approx(statistics.mean(control["by_seed"]))
    page = (cortimap.folder / "page.html").read_text()
    assert "data:image/png" in page
    assert "&lt;b&gt;order" in page


def test_a_missed_check_is_a_miss(cortimap):
    claim = reproduce(cortimap, f'condition = "alone"\ncontrols = ["alone"]\n{ORDERED}', status=1)
    assert (claim["result"], claim["reason"]) == ("miss", "a check misses")


def test_a_control_that_passes_is_a_miss(cortimap):
    claim = reproduce(cortimap, f'controls = ["alone", "slower"]\n{ORDERED}', status=1)
    assert claim["reason"] == "the control slower passes"


def test_statistics_and_comparisons(cortimap):
    claim = reproduce(
        cortimap,
        """condition = "alone"
controls = ["default"]
[[claim.checks]]
measure = "topographic_error"
statistic = "median"
versus = { condition = "default" }
by = "difference"
at_least = 0.3
[[claim.checks]]
measure = "topographic_error"
share = 0.6
at_least = 0.3
[[claim.checks]]
measure = "topographic_error"
condition = "default"
at = 0
at_least = 0.3
""",
    )
    difference, share, at_the_start = claim["conditions"][0]["checks"]
    alone = errors(cortimap, "--condition", "alone")
    expected = statistics.median(alone) - statistics.median(errors(cortimap))
    assert difference["value"] == pytest.approx(expected)
    assert share["value"] == 1
    assert at_the_start["by_seed"] == errors(cortimap, "--set", "steps=0")


def test_quick_and_seed_change_the_runs(cortimap):
    text = f'controls = ["alone"]\n{ORDERED}\nquick = {{ seeds = 2, set = {{ steps = 1500 }} }}'
    claim = reproduce(cortimap, text, "--quick", "--seed", 2)
    expected = errors(cortimap, "--set", "steps=1500", "--condition", "alone")[1:]
    assert claim["conditions"][1]["checks"][0]["by_seed"] == expected


def test_absent_data_skip_a_claim(cortimap):
    text = f'controls = ["alone"]\n{ORDERED}\nset = {{ "stimulus.path" = "$NOT_SET/a.csv" }}'
    claim = reproduce(cortimap, text)
    assert claim["result"] == "skipped"
    assert "a.csv" in claim["reason"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ORDERED, "needs 'controls'"),
        (f'controls = ["alon"]\n{ORDERED}', "did you mean 'alone'"),
        ('controls = ["alone"]\nchecks = [{ measure = "topographic_error" }]', "'at_least'"),
        (
            'controls = ["alone"]\nchecks = [{ measure = "topografic_error", at_most = 1 }]',
            "did you mean 'topographic_error'",
        ),
    ],
)
def test_a_malformed_claim_is_bad_input(cortimap, text, message):
    (cortimap.folder / "c.toml").write_text(CONFIG + text)
    error = cortimap("reproduce", "c.toml", status=2).stderr
    assert message in error
    assert "c.toml:" in error
    assert not (cortimap.folder / "runs").exists()
