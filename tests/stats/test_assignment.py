import numpy as np
import pandas as pd
from pytest import approx
from scipy.stats import chisquare, kstest

from abkit import stats

USERS = range(20_000)


def test_the_hash_against_sha256sum():
    # printf 'ranker-v2:user-42' | sha256sum
    assert stats.bucket("user-42", "ranker-v2") == approx(0xE0DF820E3C8A134E / 2**64, abs=2**-52)
    # printf 'é:7' | sha256sum
    assert stats.bucket(7, "é") == approx(0x22EB529706290775 / 2**64, abs=2**-52)


def test_an_id_is_the_same_unit_in_any_container():
    place = stats.bucket(7, "s")
    for units in ["7"], np.array([7]), np.array(["7"]), pd.Series([7]), iter([np.int32(7)]):
        assert stats.bucket(units, "s").tolist() == [place]
    assert stats.assign(7, "s") == ("B" if place < 0.5 else "A")


def test_buckets_are_uniform_and_independent_between_salts():
    first, second = stats.bucket(USERS, "one"), stats.bucket(USERS, "two")
    assert kstest(first, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02


def test_a_ramp_moves_nobody_back():
    shares = [0, 0.02, 0.5, 1]
    treated = np.array([stats.assign(USERS, "ramp", share=share) == "B" for share in shares])
    assert (treated[1:] >= treated[:-1]).all()
    assert treated.mean(axis=1) == approx(shares, abs=0.01)


def test_mismatch_against_the_course_and_scipy():
    result = stats.srm_test([821_588, 815_482])
    assert result.statistic == approx(22.774, abs=5e-4)
    assert result.pvalue == approx(1.82e-6, abs=5e-9)
    result = stats.srm_test([790, 120, 90], shares=[8, 1, 1])
    assert (result.statistic, result.pvalue) == approx(
        tuple(chisquare([790, 120, 90], [800, 100, 100]))
    )


def test_the_mismatch_test_holds_its_level():
    counts = np.random.default_rng(18).multinomial(50_000, [0.98, 0.02], 50_000)
    assert np.mean(stats.srm_test(counts, shares=[98, 2]).pvalue < 0.05) == approx(0.05, abs=0.004)
