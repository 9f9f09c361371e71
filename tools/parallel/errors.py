"""How a task can be lost, on any kind of worker."""


class WorkerDied(RuntimeError):
    """A task took its process with it, and did so again when it was given another."""

    def __str__(self) -> str:
        return "its worker process died"
