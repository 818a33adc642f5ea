"""The code in every language, run against `.at(...)`."""

from functools import cache

import pytest

from tests.export.digits import CONSTANT_DATA, SMALL_CHANCES
from tests.export.judging import agrees, job_for
from tests.export.problems import DECISIONS, ESTIMATES, FOLLOW_UPS
from tests.export.running import run

TABLES = {"estimates": ESTIMATES, "decisions": DECISIONS, "follow-ups": FOLLOW_UPS}
TABLES |= {"constant data": CONSTANT_DATA, "small chances": SMALL_CHANCES}


@cache
def prepared(table):
    return {name: job_for(*entry) for name, entry in TABLES[table].items()}


@pytest.mark.parametrize("language", ["python", "numpy", "c", "r", "octave"])
@pytest.mark.parametrize("table", TABLES)
def test_the_code_agrees_with_the_exact_answer(table, language, tmp_path):
    jobs = prepared(table)
    results = run(language, [job for job, _ in jobs.values()], tmp_path)
    faults = [
        f"{name}: {str(call)[:200]} gives {got}, not {want}"
        for (name, (job, expected)), answers in zip(jobs.items(), results, strict=True)
        for call, got, want in zip(job.calls, answers, expected, strict=True)
        if not agrees(got, want)
    ]
    assert not faults, "\n".join(faults)
