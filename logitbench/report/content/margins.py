"""By how much a leader leads, and where it does not."""

import math

from logitbench.report import text
from logitbench.report.content.blocks import Block, Choice, Option, Text
from logitbench.report.content.tables import interval
from logitbench.report.statistics.contest import Contest, Standing
from logitbench.wording import counted

_MOST_NAMED = 3


def record(contest: Contest, leader: str) -> str:
    """Such as `solved 3 of 4 problems, and skipped 1`."""
    statuses = contest.status[leader]
    solved, skipped, absent = (int((statuses == each).sum()) for each in ("converged", "skipped", "not run"))
    parts = [f"solved {solved} of {counted(len(statuses) - absent, 'problem')}"]
    if stopped := int((statuses == "stopped").sum()):
        parts.append(f"was stopped early on {stopped}")
    if skipped:
        parts.append(f"skipped {skipped}")
    if absent:
        parts.append(f"was not run on {absent} more")
    return text.in_prose(parts)


def chosen_setting(contest: Contest, name: str) -> str:
    """The name, with the options that tuning chose if it is tuned."""
    setting = contest.standing(name, name).setting
    return f"{contest.about.at[name, 'family']} with {setting}" if setting else name


def margins(contest: Contest, leader: str) -> list[Block]:
    """Its ties, the next best, and its losses. A solver is no rival to itself, tuned or not."""
    others = [row for row in contest.behind(leader)[1:] if row.shared]
    rivals = [row for row in others if not contest.are_kin(row.solver, leader)]
    tuned_self = [row for row in others if contest.are_kin(row.solver, leader) and row.ratio < 1]
    untied = [row for row in rivals if row.solved and not row.tied]
    alone = Text("There is no other solver of its kind that reached the target, to compare it with.")
    return [
        Choice(
            [
                _saying(row, f"It is tied with {row.solver}, which {_takes(row)}.")
                for row in rivals
                if row.tied
            ],
            most=_MOST_NAMED,
            more=[Text("It is tied with others too.")],
        ),
        Choice([_next_best(row, untied) for row in untied if row.ratio >= 1]),
        Choice([_saying(row, _faster(row)) for row in untied if row.ratio < 1], most=_MOST_NAMED),
        Choice([_saying(row, f"With {row.setting} it {_takes(row)}.") for row in tuned_self]),
        Choice(
            _losses(contest, leader),
            most=_MOST_NAMED,
            more=[Text("It loses to other solvers too.")],
            otherwise=[
                Choice(
                    [_saying(row, _never_beaten(contest)) for row in rivals if row.solved], otherwise=[alone]
                )
            ],
        ),
    ]


def _saying(row: Standing, sentence: str) -> Option:
    return Option([row.solver], [Text(sentence)])


def _takes(row: Standing) -> str:
    details = [f"95% interval {interval(row)}"] if interval(row) else []
    details.append(f"on {counted(row.shared, 'problem')}")
    return (
        f"takes {'at least ' if row.at_least else ''}{text.times(row.ratio)} as long ({', '.join(details)})"
    )


def _slower(row: Standing) -> str:
    failures = f", and failed {row.failed}" if row.failed else ""
    stops = f", and was stopped early on {row.stopped}" if row.stopped else ""
    return f"{row.solver}, which {_takes(row)}{failures}{stops}."


def _next_best(row: Standing, rivals: list[Standing]) -> Option:
    """The runner-up may accept few problems, so the best of those that accept the most is named too."""
    most_shared = max(rival.shared for rival in rivals if rival.ratio >= 1)
    broader = [
        _saying(
            rival, f"Of the slower solvers compared on {most_shared} problems, the best is {_slower(rival)}"
        )
        for rival in rivals
        if rival.ratio >= 1 and rival.shared == most_shared > row.shared
    ]
    return Option([row.solver], [Text(f"Next comes {_slower(row)}"), Choice(broader[:_MOST_NAMED])])


def _faster(row: Standing) -> str:
    tuned = f" (with {row.setting})" if row.tuned else ""
    return (
        f"On the {counted(row.shared, 'problem')} that both accept, {row.solver}{tuned} is "
        f"{text.times(1 / row.ratio)} as fast; it solved {row.solved} in all."
    )


def _never_beaten(contest: Contest) -> str:
    return f"None of the others is clearly faster{' on any problem' if len(contest.problems) > 1 else ''}."


def _losses(contest: Contest, leader: str) -> list[Option]:
    """A sentence for each rival that beats the leader somewhere, the most often first."""
    succession = contest.successions[contest.about.at[leader, "timing"]]
    rivals = [name for name in succession[succession.index(leader) :] if not contest.are_kin(name, leader)]
    defeats = {rival: found for rival in rivals if (found := contest.defeats(leader, rival))}

    def where(problem: str, factor: float) -> str:
        how = contest.status.at[problem, leader] if math.isinf(factor) else f"by {text.times(factor)}"
        return f"{text.problem_name(problem)} ({how})"

    options = []
    for rival in sorted(defeats, key=lambda name: (-len(defeats[name]), -defeats[name][0][1])):
        problems = text.in_prose([where(problem, factor) for problem, factor in defeats[rival]], _MOST_NAMED)
        options.append(Option([rival], [Text(f"{leader} loses to {rival} on {problems}.")]))
    return options
