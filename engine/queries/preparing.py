"""Work for a pause, so that the first rescore, sort, group and search need not wait for it."""

from engine.item import Likeness
from engine.memory import return_freed_memory
from engine.progress import Progress
from engine.queries.bodies import Bodies
from engine.queries.views import Sort
from engine.scoring.scorer import Scorer


def prepare(scorer: Scorer, bodies: Bodies, progress: Progress) -> None:
    with scorer.caught_up():
        scorer.find_misfiled()
    catalog, is_new = scorer.snapshot.catalog, False
    for block in catalog.blocks:
        progress.check()
        with scorer.caught_up() as learner:
            # Its source may have been forgotten meanwhile.
            if block not in scorer.snapshot.catalog.blocks:
                continue
            is_new |= learner.taught_items.open(block)
        for texts in (block.subjects, block.senders, block.sender_names):
            texts.prepare()
    for column in (Sort.DATE, Sort.SUBJECT, Sort.SENDER):
        progress.check()
        catalog.order(column)
    for kind in Likeness:
        progress.check()
        catalog.grouping(kind)
    bodies.prepare(catalog, progress)
    if is_new:
        return_freed_memory()
