"""The benchmark's part for `semantic`, which runs only when it is named."""

import json

import pytest

from tests.needs import langgame


@pytest.mark.slow
def test_its_turns_are_timed_beside_the_default_learners(tmp_path):
    done = langgame("bench", "--only", "semantic", "--quick", "--json", cwd=tmp_path)
    figures = [json.loads(line) for line in done.stdout.splitlines()]
    assert [figure["baseline"] for figure in figures] == ["align"] * 4
