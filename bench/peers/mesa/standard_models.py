"""The three standard models and an epidemic in Mesa, for the benchmark.

Usage: standard_models.py MODEL SEED

It prints one line of JSON: the seconds that construction and all steps took, and the work done.
"""

# mypy: allow-subclassing-any

import json
import sys
import time
from collections.abc import Callable

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import Cell, CellAgent, FixedAgent, Network, OrthogonalMooreGrid
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent


class Counted(mesa.Model):
    """A model that counts its work: its agents' turns, and one kind of event within them."""

    steps_to_run = 100
    turns = 0
    events = 0


class Bird(ContinuousSpaceAgent):
    """Steers by the birds in view. Its events are the birds that it sees."""

    velocity: np.ndarray

    def step(self) -> None:
        seen, distances = self.get_neighbors_in_radius(radius=15)
        if seen:
            self.model.events += len(seen)
            offsets = self.space.calculate_difference_vector(self.position, agents=seen)
            steer = 0.03 * offsets.sum(axis=0)
            steer -= 0.015 * offsets[distances < 1].sum(axis=0)
            steer += 0.05 * np.array([bird.velocity for bird in seen]).sum(axis=0)
            self.velocity += steer / len(seen)
        self.velocity /= np.linalg.norm(self.velocity)
        self.position += self.velocity


class Boids(Counted):
    """400 birds on a 150 by 150 torus."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        space = ContinuousSpace([[0, 150], [0, 150]], torus=True, random=self.random, n_agents=400)
        for _ in range(400):
            bird = Bird(space, self)
            bird.position = self.rng.uniform(0, 150, 2)
            bird.velocity = self.rng.uniform(-1, 1, 2)

    def step(self) -> None:
        self.turns += len(self.agents)
        self.agents.shuffle_do("step")


class Resident(CellAgent):
    """Moves away unless 8 of its group live within 2 cells. Its events are those moves."""

    cell: Cell
    group: int

    def step(self) -> None:
        alike = 0
        for other in self.cell.get_neighborhood(radius=2).agents:
            if other.group == self.group:
                alike += 1
        if alike < 8:
            self.model.events += 1
            self.cell = self.model.grid.select_random_empty_cell()


class Schelling(Counted):
    """8,000 residents in two groups on a walled 100 by 100 grid."""

    steps_to_run = 20

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        self.grid = OrthogonalMooreGrid((100, 100), torus=False, capacity=1, random=self.random)
        for i in range(8000):
            resident = Resident(self)
            resident.group = i % 2
            resident.cell = self.grid.select_random_empty_cell()

    def step(self) -> None:
        self.turns += len(self.agents)
        self.agents.shuffle_do("step")


class Grass(FixedAgent):
    """Is grown when its countdown is 0."""

    countdown: int

    def step(self) -> None:
        if self.countdown > 0:
            self.countdown -= 1


class Animal(CellAgent):
    """Moves, tires, eats, and then dies or may breed. Its events are births."""

    gain: int
    fertility: float

    def __init__(self, model: mesa.Model, cell: Cell, energy: float) -> None:
        super().__init__(model)
        self.cell = cell
        self.energy = energy

    def eat(self) -> None:
        raise NotImplementedError

    def step(self) -> None:
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy -= 1
        self.eat()
        if self.energy < 0:
            self.remove()
        elif self.random.random() < self.fertility:
            self.model.events += 1
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy)


class Sheep(Animal):
    """Eats grown grass."""

    gain = 5
    fertility = 0.4

    def eat(self) -> None:
        grass = self.model.grass[self.cell]
        if grass.countdown == 0:
            self.energy += self.gain
            grass.countdown = 10


class Wolf(Animal):
    """Eats one of the sheep on its cell."""

    gain = 13
    fertility = 0.2

    def eat(self) -> None:
        sheep = [other for other in self.cell.agents if isinstance(other, Sheep)]
        if sheep:
            self.energy += self.gain
            self.random.choice(sheep).remove()


class WolfSheep(Counted):
    """1,000 sheep and 500 wolves on a walled 100 by 100 grid of grass."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        grid = OrthogonalMooreGrid((100, 100), torus=False, random=self.random)
        self.grass = {}
        for cell in grid.all_cells:
            grass = self.grass[cell] = Grass(self)
            grass.cell = cell
            grass.countdown = 0 if self.random.random() < 0.5 else self.random.randint(1, 10)
        for species, count in (Sheep, 1000), (Wolf, 500):
            for _ in range(count):
                energy = self.random.randint(1, 2 * species.gain)
                species(self, grid.all_cells.select_random_cell(), energy)

    def step(self) -> None:
        for species in Sheep, Wolf:
            self.turns += len(self.agents_by_type[species])
            self.agents_by_type[species].shuffle_do("step")
        self.agents_by_type[Grass].do("step")


class Person(FixedAgent):
    """Is ill for 8 steps, and may infect each neighbour in each. Its events are recoveries."""

    health = "susceptible"
    ill_since = 0

    def step(self) -> None:
        if self.health != "infected" or self.ill_since == self.model.steps:
            return
        for other in self.cell.neighborhood.agents:
            if other.health == "susceptible" and self.random.random() < 0.08:
                other.health, other.ill_since = "infected", self.model.steps
        if self.model.steps - self.ill_since == 8:
            self.health = "recovered"
            self.model.events += 1


class Epidemic(Counted):
    """10,000 people on a random graph of degree 10, of whom 10 start ill."""

    steps_to_run = 50

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        graph = nx.fast_gnp_random_graph(10_000, 10 / 9_999, seed=self.random)
        for cell in Network(graph, capacity=1, random=self.random).all_cells:
            Person(self).cell = cell
        for person in self.random.sample(list(self.agents), 10):
            person.health = "infected"

    def step(self) -> None:
        self.turns += len(self.agents)
        self.agents.shuffle_do("step")


MODELS: dict[str, Callable[[int], Counted]] = {
    "boids": Boids,
    "epidemic": Epidemic,
    "schelling": Schelling,
    "wolfsheep": WolfSheep,
}


def main() -> None:
    """Run one model once."""
    start = time.perf_counter()
    model = MODELS[sys.argv[1]](int(sys.argv[2]))
    for _ in range(model.steps_to_run):
        model.step()
    seconds = time.perf_counter() - start
    result = {"seconds": seconds, "turns": model.turns, "events": model.events}
    print(json.dumps(result | {"version": mesa.__version__}))


if __name__ == "__main__":
    main()
