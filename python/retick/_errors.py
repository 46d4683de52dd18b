"""The exceptions that the engine raises."""


class RetickError(Exception):
    """Anything that the engine refuses or cannot do."""


class ConfigError(RetickError, ValueError):
    """A key is unknown, or its value is not allowed."""


class InputError(RetickError, ValueError):
    """An argument has the wrong shape or type, or is not finite. Nothing has changed."""


class RecordingError(RetickError, ValueError):
    """A checkpoint or recording is damaged, or is not for this model. Nothing has changed."""


class ClosedError(RetickError, ValueError):
    """The simulation or environment was used after ``close()``."""


class SimulationError(RetickError, RuntimeError):
    """A step failed, as when a position stops being finite."""


class RetickWarning(UserWarning):
    """A config or a run that is allowed, but probably not what was meant."""
