"""Choose coin values: few kinds of coin, and few coins per payment."""

from rbfmo import Problem


class Coins(Problem):
    """A genome is a sorted tuple of the coin values other than 1, of any length."""

    objectives = ("coins_per_payment", "kinds")

    def __init__(self, up_to: int = 99):
        self.up_to = up_to

    def sample(self, rng):
        return purse(rng.integers(2, self.up_to + 1, size=rng.integers(1, 4)))

    def evaluate(self, coins):
        fewest = [0]
        for amount in range(1, self.up_to + 1):
            fewest.append(1 + min(fewest[amount - coin] for coin in (1, *coins) if coin <= amount))
        return sum(fewest) / len(fewest), len(coins) + 1

    def violation(self, coins):
        return max(0, len(coins) - 7)


def purse(values):
    return tuple(sorted({int(value) for value in values}))


def add_coin(coins, problem, rng):
    return purse([*coins, rng.integers(2, problem.up_to + 1)])


def drop_coin(coins, problem, rng):
    return purse(rng.permutation(coins)[1:])


def nudge(coins, problem, rng, *, reach: int = 3):
    steps = rng.integers(-reach, reach + 1, size=len(coins))
    return purse((coins + steps).clip(2, problem.up_to))


def splice(first, second, problem, rng):
    cut = rng.integers(2, problem.up_to + 1)
    return [
        purse([coin for coin in low if coin < cut] + [coin for coin in high if coin >= cut])
        for low, high in ((first, second), (second, first))
    ]
