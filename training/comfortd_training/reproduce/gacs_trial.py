"""One seed of the GACS paper's experiment: every method, on the same rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from time import process_time

import numpy as np

from comfortd.physics.fanger import WATTS_PER_MET, pmv
from comfortd_training.network import FIRST_EPOCHS, Fitting, Network
from comfortd_training.optimizers.cuckoo import FLIGHT_LENGTH
from comfortd_training.optimizers.gacs import evolve
from comfortd_training.optimizers.genetic import Array, Population

NETWORK = Network((6, 16, 1))
# The paper's ranges of tdb, tr, vr, rh, met and clo.
LOWEST = np.array([20.0, 10.0, 0.0, 30.0, 36.0 / WATTS_PER_MET, 0.0])
HIGHEST = np.array([35.0, 40.0, 1.0, 70.0, 200.0 / WATTS_PER_MET, 1.0])
TRAINING_ROWS = 600
TEST_ROWS = 100
UNSEEN_ROWS = 20_000  # the test rows and more, since 100 say little about the worst error

# Costs in evaluations, each of which is one network's pass over the training rows.
EPOCH_COST = 3  # forward, backward and the weights' gradients
STEP_COST = NETWORK.weight_count + 1  # a Jacobian, at one pass for each weight, and a trial
SHORT_FLIGHT = 0.01

BACKPROPAGATION = "Back-propagation alone"
FIRST_POPULATION = "Best of the first population"
GA = "GA"
GACS = "GACS"
SHORT_GACS = f"GACS, α = {SHORT_FLIGHT}"
EQUAL_GA = "GA, equal evaluations"
EQUAL_BACKPROPAGATION = "Back-propagation, equal evaluations"
RESTARTS = "Random restarts, equal evaluations"
FINISHED_RESTARTS = "Finished restarts, equal evaluations"


@dataclass(frozen=True)
class Size:
    population: int
    generations: int
    steps: int  # of Levenberg–Marquardt


FULL = Size(population=600, generations=500, steps=300)
QUICK = Size(population=30, generations=20, steps=10)


@dataclass
class History:
    """A search, generation by generation. Fitness is in PMV."""

    evaluations: list[int] = field(default_factory=list)
    best: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)
    spread: list[float] = field(default_factory=list)  # a weight's standard deviation, averaged


@dataclass(frozen=True)
class Outcome:
    """One method's result. Errors are in PMV, and all but `fitness` follow the finish."""

    evaluations: int  # the finish included
    cpu_seconds: float
    fitness: float  # mean absolute error on the training rows, before the finish
    training_mae: float
    smallest_test_error: float
    unseen_rmse: float
    unseen_worst: float
    history: History | None


class Trial:
    """One seed's rows and first population."""

    def __init__(self, seed: int, size: Size) -> None:
        self.seed, self.size = seed, size
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1.0, 1.0, (TRAINING_ROWS + UNSEEN_ROWS, len(LOWEST)))
        votes = pmv(*(LOWEST + (x + 1.0) / 2.0 * (HIGHEST - LOWEST)).T)
        self.half_range = float(np.ptp(votes[:TRAINING_ROWS])) / 2.0
        y = (votes - votes[:TRAINING_ROWS].min()) / self.half_range - 1.0
        self.fitting = Fitting(
            NETWORK, x[:TRAINING_ROWS], y[:TRAINING_ROWS], np.ones(TRAINING_ROWS)
        )
        self.unseen = x[TRAINING_ROWS:], y[TRAINING_ROWS:]

        started = process_time()
        self.first = self.fitting.first_population(size.population, rng)
        self.first_seconds = process_time() - started
        self.first_cost = size.population * FIRST_EPOCHS * EPOCH_COST
        self.finish_cost = size.steps * STEP_COST

    def run(self, announce: Callable[[str], None]) -> dict[str, Outcome]:
        """Every method's outcome. `announce` gets each method's name as it starts."""
        outcomes: dict[str, Outcome] = {}

        def budget() -> int:
            return outcomes[GACS].evaluations - self.finish_cost

        methods: dict[str, Callable[[], Outcome]] = {
            BACKPROPAGATION: lambda: self.restarts(1, FIRST_EPOCHS * EPOCH_COST),
            FIRST_POPULATION: lambda: self.search(None, generations=0),
            GA: lambda: self.search(None, generations=self.size.generations),
            GACS: lambda: self.search(FLIGHT_LENGTH, generations=self.size.generations),
            SHORT_GACS: lambda: self.search(SHORT_FLIGHT, generations=self.size.generations),
            EQUAL_GA: lambda: self.search(None, budget=budget()),
            EQUAL_BACKPROPAGATION: lambda: self.restarts(1, budget()),
            RESTARTS: lambda: self.restarts(self.size.population, budget()),
            FINISHED_RESTARTS: lambda: self.finished_restarts(outcomes[GACS].evaluations),
        }
        for name, method in methods.items():
            announce(name)
            outcomes[name] = method()
        return outcomes

    def search(
        self, flight_length: float | None, generations: int | None = None, budget: float = np.inf
    ) -> Outcome:
        """GA or GACS from the first population, for some generations or until a budget is spent."""
        started = process_time() - self.first_seconds
        history = History()
        search: Iterator[Population] = evolve(
            self.fitting.costs, self.first, self._rng(), flight_length=flight_length
        )
        for population in islice(search, None if generations is None else generations + 1):
            history.evaluations.append(self.first_cost + population.evaluations)
            history.best.append(float(population.costs[0]) * self.half_range)
            history.mean.append(float(population.costs.mean()) * self.half_range)
            history.spread.append(float(population.values().std(axis=0).mean()))
            if history.evaluations[-1] >= budget:
                break
        return self._finish(population.values(1), history.evaluations[-1], started, history)

    def restarts(self, count: int, budget: int) -> Outcome:
        """Random networks share the budget in back-propagation, and the best is finished."""
        started = process_time()
        epochs = budget // (count * EPOCH_COST)
        trained = self.fitting.backpropagate(NETWORK.random_population(count, self._rng()), epochs)
        best = trained[[self.fitting.costs(trained).argmin()]]
        return self._finish(best, count * epochs * EPOCH_COST, started)

    def finished_restarts(self, budget: int) -> Outcome:
        """As many runs of back-propagation alone, each with its finish, as the budget pays for."""
        started = process_time()
        count = budget // (FIRST_EPOCHS * EPOCH_COST + self.finish_cost)
        starts = self.fitting.first_population(count, self._rng())
        return self._finish(starts, count * FIRST_EPOCHS * EPOCH_COST, started)

    def _finish(
        self, starts: Array, evaluations: int, started: float, history: History | None = None
    ) -> Outcome:
        """Finish each start, and judge the one that then fits the training rows best."""
        finished = np.array([self.fitting.finish(start, self.size.steps) for start in starts])
        costs = self.fitting.costs(finished)
        seconds = process_time() - started
        x, y = self.unseen
        errors = abs(NETWORK.predict(finished[costs.argmin()], x) - y) * self.half_range
        return Outcome(
            evaluations=evaluations + len(starts) * self.finish_cost,
            cpu_seconds=seconds,
            fitness=float(self.fitting.costs(starts).min()) * self.half_range,
            training_mae=float(costs.min()) * self.half_range,
            smallest_test_error=float(errors[:TEST_ROWS].min()),
            unseen_rmse=float(np.sqrt(np.mean(errors**2))),
            unseen_worst=float(errors.max()),
            history=history,
        )

    def _rng(self) -> np.random.Generator:
        """The same stream for every method, apart from the one that drew the rows."""
        return np.random.default_rng([self.seed, 1])
