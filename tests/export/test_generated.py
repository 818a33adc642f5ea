"""Generated problems: every proved one exports, and its code agrees with `.at(...)`.

python -m tests.export.test_generated COUNT [FIRST_SEED [LANGUAGE...]]    runs more of them.
"""

import random
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

import symlik
from symlik.export import program_of
from symlik.problems.data.values import read_values
from tests.decision.pairs import generated
from tests.estimation.generating import model
from tests.export.judging import agrees, exact_answers
from tests.export.running import Job, run

OBSERVED = (-2.37, -0.41, 0, 0.13, 0.58, 1, 1.21, 2, 3, 3.7, 5, 9)


def estimation(seed):
    case = model(seed)
    is_sample = "[i]" in case.problem["model"]
    return case.problem, {}, [{"x": data if is_sample else data[0]} for data in case.datasets]


def decision(seed):
    """Every other one has its constants baked in."""
    (problem, constants), rng = generated(seed), random.Random(seed)
    names = "xy"[: len(problem["h1"])]
    pools = [OBSERVED, (0, 1), (1, 2, 3, 5), (0.13, 0.58), (1.21, 3.7)] * 2
    points = [
        {x: rng.choices(pool, k=constants["n"]) if "n" in constants else rng.choice(pool) for x in names}
        for pool in pools
    ]
    return problem, constants if seed % 2 else {}, [point | constants for point in points]


@cache
def prepared(make, seed):
    """None for a problem that is refused or unproved."""
    problem, fixed, points = make(seed)
    try:
        result = symlik.derive(problem)
    except symlik.InputError:
        return None
    if result.status != "proved":
        return None
    job, expected = Job(program_of(result.record, read_values(fixed, result.problem))), []
    for values in points:
        with suppress(symlik.Unsolved):
            for name, answer in exact_answers(result, job.program, values):
                job.calls.append((name, values))
                expected.append(answer)
    return job, expected


def compare(make, seeds, language, folder):
    """The number of problems, the number of calls, and the disagreements."""
    jobs = {seed: entry for seed in seeds if (entry := prepared(make, seed))}
    results = run(language, [job for job, _ in jobs.values()], folder)
    faults = [
        f"seed {seed}: {make(seed)[0]}: {call} gives {got}, not {want}"
        for (seed, (job, expected)), answers in zip(jobs.items(), results, strict=True)
        for call, got, want in zip(job.calls, answers, expected, strict=True)
        if not agrees(got, want)
    ]
    return len(jobs), sum(map(len, results)), faults


@pytest.mark.parametrize("language", ["python", "c"])
@pytest.mark.parametrize("make", [estimation, decision])
def test_generated_problems(make, language, tmp_path):
    problems, calls, faults = compare(make, range(12), language, tmp_path)
    assert not faults, "\n".join(faults)
    assert problems >= 8
    assert calls >= 30


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    for make in (decision, estimation):
        for language in sys.argv[3:] or ["python"]:
            with tempfile.TemporaryDirectory() as folder:
                problems, calls, faults = compare(make, range(first, first + count), language, Path(folder))
            print(
                *faults,
                f"{make.__name__}, {language}: {problems} problems, {calls} calls, {len(faults)} disagree",
                sep="\n",
            )
