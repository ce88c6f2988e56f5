"""The mathematics of the specifications of keys and points, on known numbers."""

from curvetest.reference import xdh
from curvetest.reference.groups import group_of
from support.known_fields import KnownOctets


class KnownGroup(KnownOctets):
    def __init__(self, spec, draws=()):
        self.prime, self.curve, self.group, self.draws = spec.prime, spec.curve, group_of(spec), iter(draws)
        self.spec, self.degree, self.generator = spec, 1, spec.curve.generator

    def point(self, x, y):
        return (x, y) if self.group.contains((x, y)) else None

    def times(self, k, point):
        return self.group.mul(k, point)

    def plus(self, a, b):
        return self.group.add(a, b)

    def is_identity(self, point):
        return point == self.group.identity

    def coordinates(self, point):
        return tuple(map(self.group.field.encode, point))

    def low_bits(self, data, bits):
        return (int.from_bytes(data) % (1 << bits)).to_bytes(len(data))

    def are_congruent(self, a, b):
        return (a - b) % self.prime == 0

    def skip_unusable_draws(self):
        return 0

    def ladder(self, k, u):
        return xdh.ladder(self.spec, k, u)

    def is_zero(self, element):
        return element == 0

    def encode(self, element):
        return self.group.field.encode(element)[::-1]

    def draw(self):
        return next(self.draws, None)
