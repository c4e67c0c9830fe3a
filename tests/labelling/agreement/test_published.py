"""Published tables give their published figures, to the last digit printed."""

import numpy as np
import pytest

from labnoise import agreement
from tests.labelling.agreement.tables import from_counts, from_ratings


def table(text):
    """A word per item, and a hexadecimal digit or `.` per cell."""
    return [[None if cell == "." else int(cell, 16) for cell in row] for row in text.split()]


def printed(value, digits):
    return pytest.approx(value, abs=0.5001 * 10**-digits)


# Fleiss (1971), Psychological Bulletin 76(5), Table 1.
DIAGNOSES = table(
    "444444 222555 233335 555555 222444 113333 333355 113334 114444 555555 144444 124444 "
    "222333 144444 224445 333335 111455 111112 224444 133555 555555 244444 224555 114444 "
    "144445 222224 111155 224444 133333 555555 "
)
# Krippendorff (2011), Computing Krippendorff's Alpha-Reliability; also irrCAC's cac.raw4raters.
FOUR_OBSERVERS = table("11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3..")


def test_fleiss_worked_example_on_wikipedia():
    counts = table("0000e 02642 00356 03920 22811 77000 32630 25322 65210 02237")
    result = agreement(from_counts(counts))
    assert result.fleiss_kappa.value == printed(0.210, 3)
    by_item = 1 - result.frame.sort_values("item")["disagreement"].to_numpy()
    assert by_item == printed([1.0, 0.253, 0.308, 0.44, 0.33, 0.462, 0.242, 0.176, 0.286, 0.286], 3)


def test_fleiss_1971():
    result = agreement(from_ratings(DIAGNOSES))
    assert result.fleiss_kappa.value == printed(0.4302445, 7)
    assert result.raw_agreement.value == printed(0.5556, 4)
    by_class = [kappa.value for kappa in result.kappa_per_class.values()]
    assert by_class == printed([0.245, 0.245, 0.520, 0.471, 0.566], 3)  # as R's irr prints them


@pytest.mark.parametrize(
    ("ratings", "name", "digits", "value", "error", "interval"),
    [
        (DIAGNOSES[:15], "gwet_ac1", 7, 0.4448007, 0.08418757, (0.264, 0.625)),
        (DIAGNOSES[:15], "fleiss_kappa", 7, 0.4139265, 0.08119291, (0.240, 0.588)),
        (FOUR_OBSERVERS, "raw_agreement", 5, 0.81818, 0.12561, (0.542, 1)),
        (FOUR_OBSERVERS, "gwet_ac1", 5, 0.77544, 0.14295, (0.461, 1)),
        (FOUR_OBSERVERS, "fleiss_kappa", 5, 0.76117, 0.15302, (0.424, 1)),
        (FOUR_OBSERVERS, "krippendorff_alpha", 5, 0.74342, 0.14548, (0.423, 1)),
    ],
)
def test_the_readme_of_gwets_irrcac(ratings, name, digits, value, error, interval):
    result = agreement(from_ratings(ratings))
    textbook = result.textbook[name]
    assert getattr(result, name).value == printed(value, digits)
    assert textbook.standard_error == printed(error, digits)
    assert (textbook.low, textbook.high) == printed(interval, 3)


@pytest.mark.parametrize(
    ("ratings", "scale", "alpha", "digits"),
    [
        (FOUR_OBSERVERS, "nominal", 0.743, 3),
        (FOUR_OBSERVERS, "ordinal", 0.815, 3),
        (FOUR_OBSERVERS, "interval", 0.849, 3),
        (FOUR_OBSERVERS, "ratio", 0.797, 3),
        (table("01 11 01 00 00 01 00 00 10 00"), "nominal", 0.095, 3),  # section A
        (DIAGNOSES[:15], "nominal", 0.4204384, 7),  # irrCAC
    ],
)
def test_krippendorff_2011(ratings, scale, alpha, digits):
    result = agreement(from_ratings(ratings), scale=scale)
    assert result.krippendorff_alpha.value == printed(alpha, digits)


def test_cohen_1960():
    counts = np.array([[88, 14, 18], [10, 40, 10], [2, 6, 12]])  # page 45
    ratings = np.repeat(list(np.ndindex(3, 3)), counts.ravel(), axis=0)
    assert agreement(from_ratings(ratings)).cohen_kappa.value == printed(0.492, 3)


def test_weighted_kappa_on_the_anxiety_data_of_r_irr():
    answers = from_ratings(table("32 61 44 64 23 42 21 46 31 31 21 32 33 33 21 21 13 33 32 42"))
    result = agreement(answers, scale="ordinal")
    kappas = [result.cohen_kappas[name].value for name in ("unweighted", "linear", "quadratic")]
    assert kappas == printed([-0.0062893, 0.1459075, 0.2520325], 7)
    assert result.cohen_kappa == result.cohen_kappas["quadratic"]
    # Nobody gave a 5. It is a step once the order names it; this figure is scikit-learn's.
    whole_scale = agreement(answers, scale="ordinal", order=[1, 2, 3, 4, 5, 6])
    assert whole_scale.cohen_kappa.value == printed(0.2297980, 7)


@pytest.mark.parametrize(("counts", "kappa"), [("30 21 12 03", 0.33), ("30 21 21 30", -0.2)])
def test_randolph_2005(counts, kappa):
    # Free-marginal multirater kappa, page 17.
    assert agreement(from_counts(table(counts))).fleiss_kappa.value == printed(kappa, 2)


@pytest.mark.parametrize(
    ("form", "value", "interval"),
    [
        ("icc_1_1", 0.17, (-0.1329, 0.7226)),
        ("icc_2_1", 0.29, (0.0188, 0.7611)),
        ("icc_3_1", 0.71, (0.3425, 0.9459)),
        ("icc_1_k", 0.44, (-0.8844, 0.9124)),
        ("icc_2_k", 0.62, (0.0711, 0.9272)),
        ("icc_3_k", 0.91, (0.6757, 0.9859)),
    ],
)
def test_shrout_and_fleiss_1979(form, value, interval):
    # Psychological Bulletin 86(2), Table 2. The intervals are those of Stata and R's psych.
    result = agreement(from_ratings(table("9258 6132 8468 7126 a569 6247")), scale="interval")
    icc, textbook = result.icc[form], result.textbook[form]
    assert icc.value == printed(value, 2)
    assert (textbook.low, textbook.high) == printed(interval, 4)
    assert icc.low <= textbook.low
    assert icc.high >= textbook.high
