"""One week of each project's rows. Each function describes one population, whatever the seed."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_digits

TOPICS = ("billing", "delivery", "login", "refund", "warranty")
WORDS = 3000
PIXELS = tuple(f"column {position}" for position in range(64))
FIRST_MONDAY = pd.Timestamp("2024-01-01")


def customers(rng, week, n=90):
    tenure = rng.gamma(1.6, 16, n).round()
    plan = rng.choice(["basic", "plus", "family", "business"], n, p=[0.45, 0.3, 0.17, 0.08])
    region = rng.choice(
        ["north", "south", "east", "west", "isles"], n, p=[0.3, 0.3, 0.2, 0.15, 0.05]
    )
    payment = rng.choice(["card", "debit", "invoice"], n, p=[0.5, 0.35, 0.15])
    income = rng.lognormal(10.4, 0.55, n)
    debt = income * rng.lognormal(-1.4, 0.9, n) * (rng.random(n) < 0.8)
    calls, usage = rng.poisson(1.3, n), rng.beta(2, 3, n)
    fee = rng.lognormal(3.2, 0.3, n) * np.where(plan == "business", 2.5, 1)
    risk = (
        2.2 * np.minimum(debt / income, 1.5)
        - 0.045 * tenure
        + 0.6 * calls
        - 3.5 * usage
        + 1.4 * np.log(fee / 25)
        - 0.9 * np.log(income / 33_000)
        + 1.2 * (plan == "basic") * (tenure < 24)
        + 1.1 * (payment == "invoice")
        + 0.8 * np.isin(region, ["west", "isles"])
    )
    left = rng.random(n) < expit(1.4 * risk - 0.9)
    return pd.DataFrame(
        {
            "tenure": tenure,
            # Those who leave are likelier to have kept it to themselves.
            "income": with_gaps(rng, income.round(-1), np.where(left, 0.18, 0.09)),
            "debt": with_gaps(rng, debt.round(2), 0.04),
            "monthly_fee": fee.round(2),
            "support_calls": calls,
            "usage_share": usage.round(3),
            "plan": plan,
            "region": region,
            "payment": payment,
            "label": np.where(left, "left", "stayed"),
        }
    )


def tickets(rng, week, n=60):
    words, chances = vocabulary()
    topics = rng.choice(len(TOPICS), n, p=[0.32, 0.26, 0.2, 0.14, 0.08])
    texts = []
    for topic in topics:
        sentences = [
            sentence(rng, words[np.searchsorted(chances[topic], rng.random(3 + rng.poisson(6)))])
            for _ in range(1 + rng.poisson(1.3))
        ]
        texts.append(" ".join(sentences))
    return pd.DataFrame({"message": texts, "label": np.array(TOPICS)[topics]})


@cache
def vocabulary():
    """The words, and each topic's cumulative chances: Zipf's law, with some words favoured."""
    rng = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    made = ("".join(rng.choice(syllables, 1 + min(rank // 30 + 1, 3))) for rank in range(2 * WORDS))
    words = np.array(list(dict.fromkeys(made))[:WORDS])
    favoured = (rng.random((len(TOPICS), WORDS)) < 0.08) & (np.arange(WORDS) > 15)
    chances = (np.where(favoured, 8, 1) / (np.arange(WORDS) + 2.7) ** 1.05).cumsum(axis=1)
    return words, chances / chances[:, -1:]


def sentence(rng, words):
    styles = rng.random(len(words))
    text = " ".join(
        word.upper() if style < 0.02 else f"{word}," if style > 0.93 else word
        for word, style in zip(words, styles, strict=True)
    )
    return text[0].upper() + text[1:].rstrip(",") + rng.choice(list("....?!"))


def payments(rng, week, n=250):
    fraud = rng.random(n) < 0.02
    habit = rng.normal(size=n)  # shared by several columns, so that they are correlated

    def signal(strength):
        return 0.4 * habit + rng.normal(size=n) + strength * fraud

    return pd.DataFrame(
        {
            "amount": np.exp(3.5 + 0.8 * signal(0.9)).round(2),
            "account_days": np.exp(6 - 0.7 * signal(1.1)).round(),
            "km_from_home": with_gaps(rng, np.exp(2 + 0.9 * signal(0.9)).round(1), 0.08),
            "tries_today": rng.poisson(np.where(fraud, 2.2, 0.8)),
            "device_trust": with_gaps(rng, expit(1 - signal(1.2)).round(3), 0.05),
            "merchant_risk": expit(signal(1) - 2).round(3),
            "is_abroad": (rng.random(n) < np.where(fraud, 0.35, 0.07)).astype(int),
            # These say nothing of fraud, which is why the pipeline selects columns.
            "hour_of_day": rng.integers(24, size=n),
            "basket_items": 1 + rng.poisson(2, n),
            "page_seconds": rng.gamma(2, 20, n).round(1),
            "card_months": rng.integers(1, 48, n),
            "label": fraud.astype(int),
        }
    )


def orders(rng, week, n=60):
    day, season = rng.integers(7, size=n), np.cos(2 * np.pi * week / 52)
    # The weather and the backlog move a whole week's rows together.
    temperature = 11 - 9 * season + rng.normal(0, 2) + rng.normal(0, 3, n)
    backlog = rng.poisson((20 + 5 * season) * rng.lognormal(0, 0.08), n)
    price = rng.lognormal(3.6 + 0.004 * week, 0.6, n)
    distance, weight = rng.gamma(2, 60, n), rng.lognormal(0.2, 0.7, n)
    carrier = rng.choice(["post", "swift", "parcelco", "bike"], n, p=[0.4, 0.3, 0.2, 0.1])
    depot = rng.choice(["leeds", "bristol", "glasgow"], n, p=[0.5, 0.3, 0.2])
    sale = {0: "winter_sale", 4: "summer_sale"}.get(week % 52 // 6, "full_price")
    promotion = np.where(rng.random(n) < 0.35, sale, "full_price")
    risk = (
        0.014 * (distance - 120)
        + 0.13 * (backlog - 20)
        - 0.07 * (temperature - 11)
        + 0.7 * np.log(weight)
        - 0.7 * np.log(price / 40)
        + 1.1 * (carrier == "post")
        - 0.9 * (carrier == "bike")
        + 0.8 * (depot == "glasgow")
        + 0.9 * (day >= 5)
        + 0.8 * (promotion != "full_price")
    )
    table = pd.DataFrame(
        {
            "ordered_on": FIRST_MONDAY + pd.to_timedelta(7 * week + day, unit="D"),
            "price": price.round(2),
            "distance_km": distance.round(1),
            "weight_kg": with_gaps(rng, weight.round(2), 0.07),
            "temperature": temperature.round(1),
            "backlog": backlog,
            "carrier": carrier,
            "depot": depot,
            "promotion": promotion,
            "label": np.where(rng.random(n) < expit(1.3 * risk - 2.2), "late", "on_time"),
        }
    )
    return table.sort_values("ordered_on", kind="stable", ignore_index=True)


def scans(rng, week, n=60):
    """Blends of two of scikit-learn's digits, with speckle: the 1,797 alone would run out."""
    images, digits = bundled_digits()
    labels = rng.integers(10, size=n)
    pairs = np.array([rng.choice(np.flatnonzero(digits == label), 2) for label in labels])
    share = rng.uniform(0.6, 1, (n, 1))
    blend = share * images[pairs[:, 0]] + (1 - share) * images[pairs[:, 1]]
    ink = blend + rng.normal(size=blend.shape) * 0.7 * images.std(axis=0)
    return pd.DataFrame(ink.round().clip(0, 16) / 16 + 0.0, columns=PIXELS).assign(label=labels)


@cache
def bundled_digits():
    return load_digits(return_X_y=True)


def with_gaps(rng, values, share):
    return np.where(rng.random(len(values)) < share, np.nan, values)
