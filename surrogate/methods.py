"""The two methods. PyTorch loads when one starts."""

from surrogate.goals import Goals
from surrogate.proposer import Proposer
from surrogate.settings import IteratedSettings, PaperSettings
from surrogate.space import Space


class Iterated(IteratedSettings):
    """The default: refit an ensemble after every trial, and try where most is to be gained."""

    def start(self, space: Space, seed: int) -> Proposer:
        from surrogate.iterated import IteratedProposer

        return IteratedProposer(self.samples, space, seed)

    def start_front(self, space: Space, goals: Goals, seed: int) -> Proposer:
        from surrogate.fronts.proposer import FrontProposer

        return FrontProposer(self.samples, space, goals, seed)


class Paper(PaperSettings):
    """The tuning paper: sample, fit one MLP, descend on it, and evaluate the end points."""

    def start(self, space: Space, seed: int) -> Proposer:
        from surrogate.paper import PaperProposer

        return PaperProposer(self, space, seed)
