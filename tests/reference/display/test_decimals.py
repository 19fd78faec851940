import decimal
from fractions import Fraction
from random import Random

import pytest

from satmdp.reference.display.digits import to_decimal


@pytest.mark.parametrize("rounding", [None, decimal.ROUND_FLOOR, decimal.ROUND_CEILING])
def test_short_decimals_are_those_of_a_full_division(rounding):
    rng = Random(0)
    for _ in range(2000):
        digits = rng.choice([1, 2, 6, 17])
        tie = Fraction(5 * rng.randrange(-(10**digits), 10**digits)) * 10 ** Fraction(-digits)
        off = Fraction(rng.randint(-1, 1), rng.randint(1, 10 ** rng.randint(0, 90)))
        value = (tie + off) * 10 ** Fraction(rng.randint(-200, 200))
        expected = decimal.Context(digits, rounding).divide(*value.as_integer_ratio())
        assert decimal.Decimal(to_decimal(value, digits=digits, rounding=rounding)) == expected
