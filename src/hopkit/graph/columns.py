"""What the names in a table's header usually mean."""

import re
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import NamedTuple, TypeAlias

from hopkit.errors import HopkitError

Column: TypeAlias = str | int  # a name, or a position counted from 0

_SOURCES = {"source", "src", "from", "origin", "orig", "sender"}
_TARGETS = {"target", "dst", "dest", "destination", "to", "tgt", "trg", "receiver", "recipient"}
_PAIRS = [
    ({"source", "src"}, _TARGETS),
    ({"from"}, {"to"}),
    ({"origin", "orig"}, {"destination", "dest", "dst"}),
    ({"sender"}, {"receiver", "recipient"}),
    ({"head"}, {"tail"}),
    ({"subject"}, {"object"}),
    ({"follower"}, {"followee", "followed"}),
    ({"citing"}, {"cited"}),
    ({"parent"}, {"child"}),
    ({"bait"}, {"prey"}),
    ({"caller"}, {"callee"}),
]
# These name two ids only as the first two columns, since "start" is as often a date.
_LEADING = _SOURCES | _TARGETS | {"start", "end", "departure", "arrival", "friend", "regulator"}
# A table that pairs an actor with a thing has two kinds of node.
ACTORS = {"user", "customer", "author", "actor", "buyer", "reviewer", "visitor", "student"}
ACTORS |= {"patient", "member", "client", "reader", "listener"}
THINGS = {"item", "movie", "film", "product", "book", "song", "track", "artist", "paper", "game"}
THINGS |= {"article", "video", "business", "place", "venue", "course", "isbn", "asin", "anime"}
NODES = {"", "node", "vertex", "name", "protein", "gene", "drug", "person", "account", "page"}
NODES |= {"interactor", "entity", "character", "airport", "city", "word"} | ACTORS | THINGS
TIMES = {"time", "timestamp"}
LABELS = {"label", "labels", "class", "target", "category", "group", "type", "y", "community"}


def folded(name: Hashable) -> str:
    """A name without its letter case, punctuation and blanks."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def stem(name: Hashable) -> str:
    """A name's meaning: "FromNodeId" gives "from", and "user_id" gives "user"."""
    return re.sub(r"^id|(?<=.)node(id|name)?$|(?<=.)name$|id$", "", folded(name))


class Ends(NamedTuple):
    source: int
    target: int
    two_sided: bool = False


def usual_ends(names: Sequence[Hashable]) -> list[Ends]:
    """The pairs of columns whose names say that they hold an edge's ids.

    Several are returned only if nothing favours one of them.
    """
    stems, found = [stem(name) for name in names], []
    for firsts, seconds in [*_PAIRS, (ACTORS, THINGS)]:
        first, second = _position(stems, firsts), _position(stems, seconds)
        if first is not None and second is not None:
            found.append(Ends(first, second, firsts is ACTORS))
    for first, name in enumerate(names):
        if parts := re.fullmatch("(.+?)([1aui])(id|name)?", folded(name)):
            partner = (
                parts[1] + {"1": "2", "a": "b", "u": "v", "i": "j"}[parts[2]] + (parts[3] or "")
            )
            if stem(parts[1]) in NODES and (second := position_of(names, {partner})) is not None:
                found.append(Ends(first, second))
    literal = [x for x in found if (stems[x.source], stems[x.target]) == ("source", "target")]
    if best := literal or [ends for ends in found if {*ends[:2]} == {0, 1}]:
        return best[:1]
    if len(names) > 1 and {*stems[:2]} <= (_LEADING | NODES) - {""}:
        found.append(Ends(0, 1))
        if len(found) == 2 and stems[0] in ("start", "departure"):
            found.pop()
    return found


def position_of(names: Sequence[Hashable], wanted: set[str]) -> int | None:
    return _position([folded(name) for name in names], wanted)


def _position(names: list[str], wanted: set[str]) -> int | None:
    return next((at for at, name in enumerate(names) if name in wanted), None)


def find_column(names: Sequence[Hashable], wanted: Column, role: str) -> int:
    """The position of a column that the caller picked."""
    if wanted in names:
        return list(names).index(wanted)
    if isinstance(wanted, str) and (at := position_of(names, {folded(wanted)})) is not None:
        return at
    by_position = isinstance(wanted, Integral) or str(wanted).isdecimal()
    if by_position and not isinstance(wanted, bool) and 0 <= int(wanted) < len(names):
        return int(wanted)
    listed = ", ".join(f"{at} ({name})" for at, name in enumerate(names))
    raise HopkitError(f"there is no {role} column {wanted!r}; the columns are {listed}")


class Roles(NamedTuple):
    """The position of each column of an edge table that has a meaning."""

    source: int
    target: int
    weight: int | None
    time: int | None
    two_sided: bool

    def others(self, names: Sequence[Hashable]) -> dict[int, Hashable]:
        """The remaining columns, under names that `Graph.edges` does not use itself."""
        taken: set[Hashable] = {"source", "target", "weight"}
        taken |= {"time"} if self.time is not None else set()
        kept = {}
        for at, name in enumerate(names):
            if at not in self[:4] and not is_row_number(name):
                kept[at] = f"{name}_{at}" if name in taken else name
                taken.add(name)
        return kept


def id_column(names: Sequence[Hashable], taken: int | None = None) -> int | None:
    """The column of a table about nodes whose name says that it holds their ids."""
    for wanted in ({"", "node", "vertex"}, NODES):
        for at, name in enumerate(names):
            if at != taken and folded(name) and stem(name) in wanted:
                return at
    return None


def is_row_number(name: Hashable) -> bool:
    """Whether this is the nameless index column that pandas and R write."""
    return name in ("", "Unnamed: 0")


def edge_roles(
    names: Sequence[Hashable],
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    time: Column | bool | None = None,
) -> Roles:
    """Give the columns their roles. None looks for a usual name, and False means no such column."""
    found: dict[str, int] = {}
    picks = {"source": source, "target": target, "weight": weight, "time": time}
    for role, pick in picks.items():
        if pick is not None and pick is not False:
            at = find_column(names, role if pick is True else pick, role)
            if at in found.values():
                raise HopkitError(f"column {names[at]!r} was picked for two roles")
            found[role] = at
    pairs = [ends for ends in usual_ends(names) if found.get("source") in (None, *ends[:2])]
    if len(pairs) > 1 and "target" not in found:
        listed = " or ".join(f"{names[ends.source]} and {names[ends.target]}" for ends in pairs)
        raise HopkitError(f"the ids could be {listed}; pick them with --source and --target")
    usual = pairs[0] if pairs else None
    guesses = {
        "source": usual and usual.source,
        "target": usual and usual.target,
        "weight": position_of(names, {"weight", "weights"}),
        "time": position_of(names, TIMES),
    }
    for role, guess in guesses.items():
        if picks[role] is None and isinstance(guess, int) and guess not in found.values():
            found[role] = guess
    for role in ("source", "target"):
        if role not in found:
            free = [at for at in range(len(names)) if at not in found.values()]
            free = [at for at in free if not is_row_number(names[at])]
            if not free:
                raise HopkitError(
                    f"no column is left for the {role}: an edge needs two columns of ids, and "
                    "positions count from 0"
                )
            found[role] = free[0]
    ends = found["source"], found["target"]
    two_sided = any({*ends} == {*pair[:2]} for pair in pairs if pair.two_sided)
    return Roles(*ends, found.get("weight"), found.get("time"), two_sided)
