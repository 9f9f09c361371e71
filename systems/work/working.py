"""The step that takes a job and does it."""

from typing import ClassVar

from ...components.matches import Match
from ...components.minds import Step
from ...components.motion import Position
from ...components.things import Held
from ...components.work import Assignment, JobBoard, JobName
from ...ecs import field
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import BuiltIn
from ..brain.headway import NO_PROGRESS
from ..brain.sequence import Do
from ..contents import can_be_carried
from ..perception.queries import believed_things
from ..reporting.event_text import wording
from ..spots import blocks, spot_for
from ..terrain.placing import put_at
from .board import for_thing, note_done, rules_for
from .offers import best_offer, is_for_ents
from .setbacks import set_aside, still_set_aside

TOOK_JOB = wording("took_job", "{who} takes the job {job}")
JOB_DONE = wording("job_done", "{who} has done the job {job}")
JOB_LEFT = wording("job_left", "{who} leaves the job {job}")
JOB_SET_ASIDE = wording("job_set_aside", "{who} sets aside the job {job}: {reason}")
CANCELLED = "cancelled"
MOST_TRIED_A_TICK = 20


@behaviour
class Work(BuiltIn):
    """Do one job: the highest priority, then the nearest, of those that the ent knows of and nobody has taken.

    If it fails at a job it sets that aside and takes the next. If it is interrupted, it drops what it has picked up for
    the job, which goes back on offer.

    Done when it has done one. Fails with `no_work`, at once if there is none, or with `no_progress` if
    interrupts keep undoing its work.
    """

    jobs: list[JobName] = field(factory=list, doc="The kinds that it takes. By default, all.")
    is_on_a_job: bool = field(default=False, internal=True)
    began_at: int = field(default=-1, internal=True)
    tried: int = field(default=0, internal=True, doc="Jobs that it has taken since it last waited.")
    starts_over: ClassVar[bool] = True

    def start(self, me: Actor) -> Outcome:
        world = me.world
        self.began_at = world.tick if self.began_at < 0 else self.began_at
        if world.has(me.entity, Assignment):  # another of its behaviours is on one
            return me.fail("no_work")
        if (offer := best_offer(me, self.jobs, still_set_aside(me, self.began_at))) is None:
            return me.fail("no_work")
        job = Assignment(offer.job, offer.kind, offer.thing, offer.tile if offer.job[1] else 0, me.held())
        world.add(me.entity, job)
        self.is_on_a_job, self.tried = True, self.tried + 1
        _report(me, "took_job", job)
        steps = _steps_of(me, job)
        return Outcome(callee=steps[0] if len(steps) == 1 else Do(steps), otherwise="recover")

    def foreseen_failure(self, me: Actor) -> Outcome | None:
        return None if best_offer(me, self.jobs, still_set_aside(me, me.world.tick)) else me.fail("no_work")

    def ended(self, me: Actor, failure: str | None) -> None:
        if self.is_on_a_job and failure:
            self.stopped(me, failure)
        elif self.is_on_a_job:
            job = me.get(Assignment)
            note_done(me.world, job.job, job.kind)
            _report(me, "job_done", job)
            self._quit(me)

    def stopped(self, me: Actor, why: str) -> None:
        if self.is_on_a_job:
            job = me.get(Assignment)
            _report(me, "job_left", job)
            self._quit(me)
            if why != "removed":
                _drop_cargo(me, job)

    def recover(self, me: Actor) -> Outcome:
        has_dropped = False
        if me.failure == NO_PROGRESS and not self.is_on_a_job:  # interrupts keep undoing its work
            return me.fail(NO_PROGRESS)
        if self.is_on_a_job:
            job = me.get(Assignment)
            if _has_lapsed(me, job):
                _report(me, "job_left", job)
            else:
                set_aside(me, job, _steps_of(me, job), rules_for(me.world, job.kind).retry)
                details = {"what": me.lacking} if me.lacking else {}
                me.emit("job_set_aside", job=job.job[0], thing=job.thing, reason=me.failure, **details)
            self._quit(me)
            has_dropped = _drop_cargo(me, job)
        if has_dropped or self.tried >= MOST_TRIED_A_TICK:
            self.tried = 0
            return me.wait(then=self.start)
        return self.start(me)

    def _quit(self, me: Actor) -> None:
        self.is_on_a_job = False
        me.world.discard(me.entity, Assignment)


def _report(me: Actor, kind: str, job: Assignment) -> None:
    me.emit(kind, job=job.job[0], **({"what": job.thing} if job.thing else {}))


def _steps_of(me: Actor, job: Assignment) -> list[Step]:
    name, thing = job.job
    steps = rules_for(me.world, name).do if thing else me.world.resource(JobBoard).posted[name].do
    return [for_thing(step, job.thing) for step in steps]


def _has_lapsed(me: Actor, job: Assignment) -> bool:
    """Whether it has found that a standing job's thing is gone, or no longer matches."""
    world, thing, match = me.world, job.job[1], rules_for(me.world, job.kind).for_each
    if not (thing and match) or thing in me.held():
        return False
    if is_for_ents(world, match):
        return not (world.exists(thing) and match.fits(world, thing))
    known = believed_things(world, me.entity, Match(name=job.thing))
    return not any(
        match.admits(world, tile) and match.anywhere.fits(world, thing, each.identity)
        for tile, each in known
        if each.entity == thing
    )


def _drop_cargo(me: Actor, job: Assignment) -> bool:
    """So that others can go on with it. What blocks stays in its hands if there is no good place beside it."""
    world, has_dropped = me.world, False
    for thing in me.held() if world.has(me.entity, Position) else ():
        is_for_the_job = thing not in job.held_before and not world.get(thing, Held).incidental
        if not (is_for_the_job and can_be_carried(world, thing)):
            continue
        if tile := spot_for(world, me.entity, thing, set()) or (0 if blocks(world, thing) else me.tile):
            world.discard(thing, Held)
            put_at(world, thing, int(tile))
            me.emit("dropped", what=world.name_of(thing))
            has_dropped = True
    return has_dropped
