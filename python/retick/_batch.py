"""A task of the caller's own, which judges all the worlds of an environment at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retick._arguments import Flags, Floats, numbers
from retick._errors import ConfigError, RetickError, SimulationError
from retick._simulation import Simulation

if TYPE_CHECKING:
    from retick._episodes import Episodes, Outcome

_Array = TypeVar("_Array", bound=NDArray[Any])
_Ints = NDArray[np.int64]


class BatchTask(Protocol):
    """It may also have ``reset(batch, worlds)``, ``observe(batch)`` and ``done(batch)``."""

    def reward(self, batch: Batch) -> ArrayLike:
        """Return what each agent of each world has earned in the step just taken."""


class Views(NamedTuple):
    """Each agent's ``num_peers`` nearest delivered peers: (worlds, agents, num_peers, ...)."""

    mask: Flags
    """Which slots are filled. The others hold zeros."""
    sender: _Ints
    offset: Floats
    velocity: Floats
    age: _Ints
    rssi_dbm: Floats
    message: Floats


class Sensed(NamedTuple):
    """What each agent senses, in ``num_sensed`` slots a kind: (worlds, agents, slots, ...)."""

    mask: Flags
    """Which slots are filled. The others hold zeros."""
    other: _Ints
    offset: Floats
    velocity: Floats


def _frozen(array: _Array) -> _Array:
    """Return a view that cannot be written, since writing to it would not reach the worlds."""
    view = array.view()
    view.flags.writeable = False
    return view


class Batch:
    """What a task of your own reads. Each array is made when it is first read, and is read-only.

    Arrays start with the axes (worlds, agents), and have every agent by its ID, whether it learns
    or not. Vectors have three numbers, even in a plane.
    """

    def __init__(self, episodes: Episodes, own: OwnTask, seen: Outcome | None) -> None:
        self._open: Episodes | None = episodes
        self._own, self._seen, self._layout = own, seen, episodes.layout
        self._shape = len(episodes.sims), episodes.layout.agents

    @property
    def _episodes(self) -> Episodes:
        if self._open is None:
            raise RetickError("the worlds have moved on since this batch; keep its arrays, not it")
        return self._open

    def _gather(self, name: str, *shape: int) -> Floats:
        return _frozen(self._episodes.gather(name).reshape(self._shape + shape))

    @property
    def sims(self) -> tuple[Simulation, ...]:
        """The worlds. In ``reset``, a task may lay one out with ``set_state``."""
        return self._episodes.sims

    @cached_property
    def steps(self) -> _Ints:
        """(worlds,): how many steps each episode has taken."""
        return _frozen(self._own.steps.copy())

    @cached_property
    def seeds(self) -> _Ints:
        """(worlds,): each episode's key ``seed``. Draws that follow from it are repeatable."""
        return _frozen(self._own.seeds.copy())

    @cached_property
    def learners(self) -> _Ints:
        """The IDs of the agents that take actions, which are the environment's rows."""
        return _frozen(np.array(self._layout.learners, np.int64))

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        """The name of each agent's kind, which is ``agent`` in a swarm without kinds."""
        names = np.array(self._layout.kind_names or ["agent"])
        return np.broadcast_to(names[list(self._layout.kind_of)], self._shape)

    @cached_property
    def positions(self) -> Floats:
        """Where each agent is."""
        if self._seen and self._open:
            return _frozen(self._seen.positions)
        return self._gather("positions", 3)

    @cached_property
    def velocities(self) -> Floats:
        """How each agent moves."""
        return self._gather("velocities", 3)

    @cached_property
    def energies(self) -> Floats:
        """Each agent's battery, where 1 is full."""
        return self._gather("energies")

    @cached_property
    def faulty(self) -> Flags:
        """Which agents have failed."""
        return _frozen(~self._gather("working").astype(np.bool_))

    @cached_property
    def actions(self) -> NDArray[Any]:
        """The actions of the step just taken. Zero at a reset, and for all but learners."""
        given, discrete = self._own.actions, self._layout.choices > 0
        actions = np.zeros(self._shape + given.shape[2:], np.int64 if discrete else np.float64)
        actions[:, self.learners] = np.nan_to_num(given) if discrete else given.clip(-1, 1)
        return _frozen(actions)

    @cached_property
    def observations(self) -> NDArray[np.float32]:
        """(worlds, learners, size): the built-in observations, for ``observe`` to add to."""
        seen = self._seen or self._episodes.plain(np.ones(self._shape[0], np.bool_))
        return _frozen(seen.observations)

    @cached_property
    def adjacency(self) -> Flags:
        """(worlds, receivers, senders): whose bundle is in whose view."""
        return _frozen(self._gather("adjacency", self._layout.agents).astype(np.bool_))

    @cached_property
    def views(self) -> Views:
        """What the radio has told each agent."""
        slots = self._gather("views", self._episodes._task.num_peers, 10 + self._layout.message)
        mask, sender, age = slots[..., 0] == 1, slots[..., 1].astype(int), slots[..., 8].astype(int)
        vectors = slots[..., 2:5], slots[..., 5:8]
        return Views(mask, sender, *vectors, age, slots[..., 9], slots[..., 10:])

    @cached_property
    def sensed(self) -> Sensed:
        """What each agent's sensors show of the others."""
        slots = self._gather("sensed", self._layout.sensed, 8)
        return Sensed(
            slots[..., 0] == 1, slots[..., 1].astype(int), slots[..., 2:5], slots[..., 5:]
        )

    @cached_property
    def rays(self) -> Floats:
        """(worlds, agents, sensor_rays): distances to obstacles."""
        return self._gather("rays", self._layout.rays)

    @cached_property
    def _costs(self) -> Floats:
        return self._gather("costs", 2).reshape(self._shape[0], 2, -1)

    @property
    def joules(self) -> Floats:
        """What each agent's radio spent in the step just taken."""
        return self._costs[:, 0]

    @property
    def sent(self) -> Flags:
        """Which agents sent a bundle in the step just taken."""
        return _frozen(self._costs[:, 1].astype(np.bool_))


class OwnTask:
    """Calls a task's methods, checks what they return, and keeps what its batches read."""

    def __init__(self, task: BatchTask, episodes: Episodes) -> None:
        if isinstance(task, type):
            raise ConfigError(f"task: give an object, as in {task.__name__}(), not its class")
        self._task, worlds = task, len(episodes.sims)
        self.steps, self.seeds = np.zeros(worlds, np.int64), np.zeros(worlds, np.int64)
        self.actions = np.zeros((worlds, *episodes.action_shape))
        self._ended = np.zeros(self.actions.shape[:2], np.bool_)
        self.observation_size: int | None = None
        if self._method("observe"):  # Only a call can tell how much it returns.
            everywhere = np.ones(worlds, np.bool_)
            self.begin(episodes, everywhere, self.seeds)
            first = self.observe(episodes, everywhere, episodes.plain(everywhere))
            self.observation_size = first.observations.shape[2]

    def _method(self, name: str) -> Callable[..., Any] | None:
        method = getattr(self._task, name, None)
        return method if callable(method) else None

    def begin(self, episodes: Episodes, chosen: Flags, seeds: _Ints) -> None:
        """Tell the task which worlds have started an episode."""
        self.steps[chosen], self.seeds[chosen], self._ended[chosen] = 0, seeds[chosen], False
        self.actions[chosen] = 0
        if reset := self._method("reset"):
            batch = Batch(episodes, self, None)
            reset(batch, chosen.copy())
            batch._open = None

    def observe(self, episodes: Episodes, chosen: Flags, plain: Outcome) -> Outcome:
        """Return the outcome of the chosen worlds, with the task's observations."""
        batch = Batch(episodes, self, plain if chosen.all() else None)
        out = plain.out | self._ended[chosen]
        observations = self._observations(batch, chosen, plain, out)
        return plain._replace(observations=observations, out=out)

    def allowed(self, actions: Floats) -> Floats:
        """Return a copy of the actions, without those of agents that are done."""
        actions = actions.copy()
        if self._ended.any():
            actions[self._ended] = 0
        return actions

    def judge(self, episodes: Episodes, actions: Floats, plain: Outcome) -> Outcome:
        """Return the outcome of a step, with the task's rewards, endings and observations."""
        self.steps += 1
        self.actions = actions
        batch, idle = Batch(episodes, self, plain), plain.faulty | self._ended
        rewards = plain.rewards
        rewards[:] = _rows("reward", self._task.reward(batch), batch)
        if idle.any():
            rewards[idle] = 0
        if not np.isfinite(rewards).all():
            raise SimulationError("the task paid a working agent NaN or infinity")
        if done := self._method("done"):
            self._ended |= _rows("done", done(batch), batch) != 0
        observations = self._observations(batch, slice(None), plain, idle)
        return plain._replace(observations=observations, out=plain.out | self._ended)

    def _observations(
        self, batch: Batch, chosen: Flags | slice, plain: Outcome, idle: Flags
    ) -> NDArray[np.float32]:
        seen, observe = plain.observations, self._method("observe")
        if observe:
            rows = _rows("observe", observe(batch), batch, self.observation_size)
            seen = rows[chosen].astype(np.float32)
        batch._open = None
        if idle.any():
            seen[idle] = 0
        if observe and not np.isfinite(seen).all():
            raise SimulationError("the task gave a working agent NaN or infinity to observe")
        return seen


def _rows(method: str, returned: Any, batch: Batch, *rest: int | None) -> Floats:
    """Return a row for each learner from one for each agent, each learner, or each world."""
    (worlds, agents), learners = batch._shape, batch._layout.learners
    try:
        shape = np.shape(returned)
        if shape == (worlds,) and not rest:
            return numbers(f"what {method} returns", returned, (worlds,))[:, None]
        rows = len(learners) if shape[1:2] == (len(learners),) else agents
        array = numbers(f"what {method} returns", returned, (worlds, rows, *rest))
    except ValueError as error:  # An InputError would promise that nothing changed.
        raise SimulationError(str(error)) from None
    return array if rows == len(learners) else array[:, batch.learners]
