import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.matches import Count, draw_check, estimate


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 200), st.integers(0, 400), st.integers(0, 60))
def test_a_check_is_as_long_as_asked_and_repeats_nothing(inside, outside, count):
    check = draw_check(range(inside), range(inside, inside + outside), count)
    assert len(set(check.ids)) == len(check.ids) == min(count, inside + outside)
    assert all(item < inside for item in check.members.ids)
    assert check.near.size + check.far.size == outside


def test_a_check_of_everything_is_exact():
    found = estimate(draw_check(range(5), range(5, 12)), {item: item not in (0, 1) and item < 8 for item in range(12)})
    assert (found.wrong, found.missed) == (Count(2, 2, 2), Count(3, 3, 3))


def test_without_answers_nothing_is_claimed():
    found = estimate(draw_check(range(40), range(40, 500)), {})
    assert (found.wrong, found.missed) == (Count(None, 0, 40), Count(None, 0, 460))


def test_estimates_are_unbiased_and_their_intervals_hold():
    truth = np.random.default_rng(0).random(1000) < np.repeat([0.85, 0.2, 0.02], [200, 200, 600])
    found = [
        estimate(draw_check(range(200), range(200, 1000), 40, seed), dict(enumerate(truth))) for seed in range(300)
    ]
    for counts, real in (
        ([f.wrong for f in found], (~truth[:200]).sum()),
        ([f.missed for f in found], truth[200:].sum()),
    ):
        assert abs(np.mean([count.value for count in counts]) - real) < 0.15 * real
        assert np.mean([count.low <= real <= count.high for count in counts]) > 0.9
        assert np.mean([count.high - count.low for count in counts]) < 350
