from fuzz import kernels


def test_random_kernels_agree_with_python(device):
    trials = [kernels.trial(seed, [device.name]) for seed in range(12)]
    assert not [report for _, reports in trials for report in reports]
    assert sum(finished for finished, _ in trials) > 6
