"""The library comparison in words."""

from collections.abc import Iterator
from itertools import combinations

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.libraries.comparison import Comparison, title
from pkbench_analysis.studies.libraries.method import OVERALL, Ranks, fastest_first
from pkbench_analysis.studies.libraries.published import PAPER_RANKS, as_in_the_paper
from pkbench_analysis.studies.libraries.tables import METHOD, TIES


def findings(comparison: Comparison) -> Iterator[Finding]:
    rows = comparison.source.rows
    for each in _fastest(comparison):
        yield each.resting_on(rows, "library-ranks", "library-cycles")
    if comparison.swept:
        yield _small_caches(comparison).resting_on(rows, "library-ranks-by-cache", "library-order")
    for each in _against_the_paper(comparison):
        yield each.resting_on(rows, "library-ranks-beside-paper")


def _in_order(ranks: Ranks) -> str:
    return ", ".join(f"{library} {ranks[library]:.2f}" for library in fastest_first(ranks))


def _fastest(comparison: Comparison) -> Iterator[Finding]:
    overall = {
        title(group): ranks
        for group, ranking in comparison.rankings.items()
        if len(ranks := ranking.ranks(OVERALL)) > 1
    }
    if overall:
        winners = [f"{fastest_first(r)[0]} on {group.lower()}" for group, r in overall.items()]
        details = [f"{group}: {_in_order(ranks)}." for group, ranks in overall.items()]
        yield Finding(
            f"With L1 caches of {comparison.caches}, the best rank goes to {listing(winners)}.",
            " ".join([*details, METHOD, *comparison.notes]),
        )


def _small_caches(comparison: Comparison) -> Finding:
    found = [(group, each) for group in comparison.swept for each in group.reversals]
    overall = [(group, each) for group, each in found if each.operation == OVERALL]
    details = [
        f"{title(group.name)}: {each.winner} overtakes {each.loser} at {group.span(each.sizes)}."
        for group, each in overall
    ]
    operations = {(group.name, each.operation) for group, each in found} - {
        (group.name, OVERALL) for group, _ in overall
    }
    details.append(f"The order changes within {counted(len(operations), 'operation')}.")
    groups = list(dict.fromkeys(title(group.name).lower() for group, _ in overall))
    return Finding(
        f"A small cache changes the libraries' overall order on {listing(groups)}."
        if groups
        else "No cache size that was swept changes the libraries' overall order.",
        " ".join([*details, TIES, *comparison.source.notes]),
    )


def _against_the_paper(comparison: Comparison) -> Iterator[Finding]:
    for group, ranking in as_in_the_paper(comparison).items():
        ours = ranking.ranks(OVERALL)
        libraries = {name: PAPER_RANKS[group][name] for name in ranking.libraries}
        platforms = [
            {library: ranks[-1] for library, ranks in zip(libraries, column, strict=True) if ranks}
            for column in zip(*libraries.values(), strict=True)
            if all(column)
        ]
        agreeing = sum(fastest_first(theirs) == fastest_first(ours) for theirs in platforms)
        swapped = [
            f"{first} leads {second}"
            for first, second in combinations(fastest_first(ours), 2)
            if all(theirs[first] > theirs[second] for theirs in platforms)
        ]
        differences = f"Unlike on any of its platforms, {listing(swapped, len(swapped))}. "
        names = listing(ranking.libraries, len(libraries))
        yield Finding(
            f"On {title(group).lower()}, our order of {names} is the library "
            f"comparison paper's on {agreeing} of {counted(len(platforms), 'platform')}.",
            f"Ours, at the paper's sizes: {_in_order(ours)}. "
            f"The paper's: {'; '.join(map(_in_order, platforms))}. "
            f"{differences if swapped else ''}"
            "It measured the libraries of 2004; some now spend time on side-channel defences.",
        )
