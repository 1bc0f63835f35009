"""An unknown binary class with a variable for each word of the cube, so that its rows need no order.

Bit x of a word is its label at the instance x. Every version space is then the class within a subcube.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple, Self

from dimsolve.encodings.circuit import FALSE, TRUE
from dimsolve.encodings.formula import Count
from dimsolve.encodings.unknown import Unknown
from dimsolve.support.bitsets import members, union
from dimsolve.support.limits import Timer

MOST_INSTANCES = 12
_LONGEST_COMPARISON = 64  # pairs of words, for one symmetry


class Subcube(NamedTuple):
    """The words that have the bits `ones`, among the instances of `fixed`."""

    fixed: int = 0
    ones: int = 0

    def halves(self, x: int) -> tuple[Self, Self]:
        """Return its words with the label 0 at a free instance, and those with 1."""
        return type(self)(self.fixed | 1 << x, self.ones), type(self)(self.fixed | 1 << x, self.ones | 1 << x)

    def flipped(self, x: int) -> Self:
        return type(self)(self.fixed, self.ones ^ 1 << x)


CUBE = Subcube()


class Words:
    """An unknown set of words: `variables[w]` says that it holds w."""

    def __init__(self, unknown: Unknown, variables: Sequence[int]) -> None:
        self.unknown = unknown
        self.circuit = unknown.circuit
        self.instances = unknown.instances
        self.variables = variables
        self.has = cache(self._has)
        self.has_several = cache(self._has_several)

    def _has(self, cube: Subcube) -> int:
        """Return the literal that says that some word is in the subcube."""
        free = self.free(cube)
        if not free:
            return self.variables[cube.ones]
        self.unknown.make_room()
        return self.circuit.any(map(self.has, cube.halves(free[0])))

    def _has_several(self, cube: Subcube) -> int:
        free = self.free(cube)
        if not free:
            return FALSE
        return self.circuit.any([self.splits(cube, free[0]), *map(self.has_several, cube.halves(free[0]))])

    def splits(self, cube: Subcube, x: int) -> int:
        """Return the literal that says that the words in the subcube have both labels at x."""
        self.unknown.make_room()
        return self.circuit.all(map(self.has, cube.halves(x)))

    def free(self, cube: Subcube) -> list[int]:
        return [x for x in range(self.instances) if not cube.fixed >> x & 1]

    def sets(self, size: int) -> Iterator[int]:
        """Yield each set of so many instances, as a bitset."""
        for chosen in combinations(range(self.instances), size):
            self.unknown.make_room()
            yield union(1 << x for x in chosen)

    def subcubes(self, fixed: int) -> list[Subcube]:
        """Return the subcubes with these fixed instances."""
        return [Subcube(fixed, sum(bits)) for bits in product(*((0, 1 << x) for x in members(fixed)))]

    def labellings(self, size: int) -> Iterator[Subcube]:
        """Yield the subcubes with so many fixed instances."""
        return (cube for fixed in self.sets(size) for cube in self.subcubes(fixed))

    def has_neighbours(self, cube: Subcube) -> int:
        """Return the literal that says that for each fixed instance some word differs from the subcube there alone."""
        return self.circuit.all(self.has(cube.flipped(x)) for x in members(cube.fixed))

    def is_unspecified(self, word: int, sets: Sequence[int]) -> int:
        """Return the literal that says that the word is in the set, and agrees with another on each of these sets."""
        self.unknown.make_room(len(sets) / 10)
        return self.circuit.all([self.variables[word], *(self.has_several(Subcube(s, word & s)) for s in sets)])

    def shatters_a_set(self, size: int) -> int:
        return self.circuit.any([self.circuit.all(map(self.has, self.subcubes(fixed))) for fixed in self.sets(size)])

    def shatters_a_tree(self, depth: int) -> int:
        @cache
        def shatters(cube: Subcube, depth: int) -> int:
            if not depth:
                return self.has(cube)
            self.unknown.make_room()
            rounds = [self.circuit.all([shatters(half, depth - 1) for half in cube.halves(x)]) for x in self.free(cube)]
            return self.circuit.any(rounds)

        return shatters(CUBE, depth)

    def has_at_least(self, count: int) -> int:
        """Return a literal that holds only if the set has so many words."""
        return self._count(self.variables, count)

    def has_at_most(self, count: int) -> int:
        return self._count([-variable for variable in self.variables], len(self.variables) - count)

    def _count(self, literals: Sequence[int], least: int) -> int:
        if least <= 0:
            return TRUE
        weights = Counter(literals)
        self.unknown.make_room(len(weights) * min(least, max(0, len(literals) - least) + 1))
        (guard,) = self.circuit.new()
        self.circuit.counts.append(Count(guard, list(weights), list(weights.values()), least))
        return guard

    def escapes(self, enclose: Callable[[list[int], Timer], Container[int] | None]) -> int:
        """Return a literal that holds only if the set has a property that no formula states, and that supersets keep.

        Given a set that lacks the property, `enclose` returns a superset that lacks it too; and otherwise None.
        """
        (guard,) = self.circuit.new()

        def lemma(true: Container[int], timer: Timer) -> tuple[int, ...] | None:
            around = enclose(self.chosen(true), timer) if guard in true else None
            if around is None:
                return None
            return -guard, *dict.fromkeys(v for word, v in enumerate(self.variables) if word not in around)

        self.circuit.lemmas.append(lemma)
        return guard

    def chosen(self, true: Container[int]) -> list[int]:
        """Return the words of a model."""
        return [word for word, variable in enumerate(self.variables) if variable in true]


class UnknownWords(Unknown):
    """`words` is the class. If it is `cyclic`, a word has one variable with its rotations."""

    def __init__(self, sizes: tuple[int, int, int], cyclic: bool, memory: int, timer: Timer) -> None:
        super().__init__(sizes, memory, timer)
        self.cyclic = cyclic
        self.words = self._new_words()
        self._deciding = self.words  # by whose words a hard case is split first

    def part(self) -> Words:
        """Return an unknown part of the class."""
        part = self._new_words()
        self.circuit.clauses += [(-a, b) for a, b in zip(part.variables, self.words.variables, strict=True)]
        return part

    def _new_words(self) -> Words:
        """Return a set of at least one word, and at most as many as there are hypotheses."""
        m, count = self.instances, 1 << self.instances
        turns = range(m if self.cyclic else 1)
        least_rotations = [min((word << i | word >> (m - i)) % count for i in turns) for word in range(count)]
        variable_of = {word: self.circuit.new()[0] for word in sorted(set(least_rotations))}
        words = Words(self, [variable_of[word] for word in least_rotations])
        self.circuit.add(*variable_of.values())
        self.circuit.add(words.has_at_most(self.hypotheses))
        return words

    def break_symmetry(self, words: Words, of_labels: bool) -> None:
        """Make the class, or one of its parts, the greatest of its images under some symmetries of the cube.

        Those exchange two instances or, with `of_labels`, the labels of one or two, or do both.
        """
        self._deciding = words
        variables = words.variables
        pairs = [1 << x | 1 << y for x, y in combinations(range(self.instances), 2)]
        symmetries = [(pair, 0) for pair in pairs]
        if of_labels:
            symmetries += [(0, 1 << x) for x in range(self.instances)]
            symmetries += [(exchanged, pair) for pair in pairs for exchanged in (0, pair)]
        for exchanged, flipped in symmetries:
            images = [
                w ^ flipped ^ (exchanged if (w & exchanged).bit_count() == 1 else 0) for w in range(len(variables))
            ]
            moved = [word for word, image in enumerate(images) if word < image][:_LONGEST_COMPARISON]
            self._require_descending([[variables[w] for w in moved], [variables[images[w]] for w in moved]])

    def splits(self) -> list[Sequence[int]]:
        return [(v, -v) for v in dict.fromkeys([*self._deciding.variables, *self.words.variables])]

    def legend(self) -> str:
        if self.cyclic:
            return "the variables from 2 on are the classes of words under rotation, in the order of their least words"
        return (
            f"variable 2 + w, up to {1 + (1 << self.instances)}, says that a row has bit x of w as its label at each x"
        )

    def read(self, true: Container[int]) -> list[list[int]]:
        rows = [[1 << (word >> x & 1) for x in range(self.instances)] for word in self.words.chosen(true)]
        return rows + [rows[0]] * (self.hypotheses - len(rows))
