"""A list of steps as one behaviour."""

from ...components.minds import Step
from .actor import Actor
from .behaviours import Behaviour, Outcome, behaviour


@behaviour
class Do(Behaviour):
    """Run steps in order.

    Done when all are. Fails if one of them does.
    """

    steps: list[Step]

    def achieved(self, me: Actor) -> bool:
        return me.failure is None and all(isinstance(step, Behaviour) and step.achieved(me) for step in self.steps)

    def start(self, me: Actor) -> Outcome:
        return Outcome(callee=self.steps.pop(0), then="start")
