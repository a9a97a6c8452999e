from collections import Counter

import pytest

from fuzz import readers, seeds
from tests.conftest import spirv_val


def test_the_seeds_are_valid():
    for data in seeds.seeds("spv"):
        spirv_val(data, "spv1.6")


@pytest.mark.parametrize("format", readers.FORMATS)
def test_mutated_input_gives_only_our_own_errors(format):
    trials = [readers.trial(format, seed) for seed in range(150)]
    assert not [fault for _, _, fault in trials if fault]
    outcomes = Counter(outcome for _, outcome, _ in trials)
    assert outcomes["accepted"] and outcomes["FormatError"]
