"""The innermost loop of the dynamic programme, where nearly all of its time goes.

Paths arrive at a pair of vertices by the edges (a, c) and leave by (b, d), with b ≠ a and d ≠ c. With r for the
ratio of two edges' lengths, the scale weight is min(r(b, d) / r(a, c), r(a, c) / r(b, d)), so a turn gains

    min(rising(b, d) / r(a, c), falling(b, d) · r(a, c)),   rising = term · r,   falling = term / r.

Edges are sorted by length, so where b and d lie on opposite sides of a and c the lesser is known beforehand.

The loop is emitted as LLVM code, unrolled over c, because only then do its running maxima stay in registers.
"""

from typing import Any

from numba import types
from numba.core import cgutils

from retrieval.kernels import lanes

WHOLE = 9  # up to this degree all of c is unrolled: each value takes three of AVX-512's 32 registers
RUN = 4  # above it, so many values at a time


@lanes.intrinsic
def best_turns(_: Any, arrays: Any, ours: Any, theirs: Any) -> Any:
    """Fill `best` with the most that any turn gains, with its `rest`, for every arrival at a vertex and a block.

    arrays: rising, falling, rest; their edges' lengths and the inverses; best; our edges' lengths and the inverses.
    ours: the vertex's first edge, past its last, and the vectors in a row of the tables. `best` has one more.
    theirs: the block's first vector, and past its last.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, ours, (low, high) = (cgutils.unpack_tuple(builder, argument) for argument in arguments)
        pointers = [lanes.pointer(context, builder, *pair) for pair in zip(arrays, values, strict=True)]
        number, wide, done = low.type, builder.append_basic_block(), builder.append_basic_block()
        switch = builder.switch(builder.sub(high, low), wide)
        switch.add_case(number(0), done)
        for degree in range(1, WHOLE + 1):
            block = builder.append_basic_block()
            switch.add_case(number(degree), block)
            builder.position_at_end(block)
            _emit_run(builder, pointers, ours, low, degree, [])
            builder.branch(done)
        builder.position_at_end(wide)
        with cgutils.for_range_slice(builder, low, high, number(RUN)) as (start, _):
            last = builder.sub(high, number(RUN))  # the last run overlaps the one before
            start = builder.select(builder.icmp_signed("<", start, last), start, last)
            outside = [(low, start, -1), (builder.add(start, number(RUN)), high, RUN)]
            _emit_run(builder, pointers, ours, start, RUN, outside)
        builder.branch(done)
        builder.position_at_end(done)

    return types.void(arrays, ours, theirs), emit


def _emit_run(builder: Any, pointers: Any, ours: Any, first_c: Any, count: int, outside: Any) -> None:
    """Every a, for `count` values of c. The d are those values and the ranges `outside`, each with its `place`."""
    tables, (sizes, inverses, best) = pointers[:3], pointers[3:6]
    (low, high, row), one = ours, first_c.type(1)
    run = [builder.add(first_c, first_c.type(i)) for i in range(count)]
    maxima = [cgutils.alloca_once(builder, lanes.VECTOR) for _ in run]

    def leave_by(b: Any, d: Any, b_is_longer: bool, place: int) -> None:
        """`place` is d's in the run: -1 before it, `count` after it."""
        rising, falling, rest = (lanes.read(builder, table, builder.add(builder.mul(b, row), d)) for table in tables)
        for i in range(count):
            if i != place:
                up = lanes.plus(builder, lanes.times(builder, rising, inverse_ratio[i]), rest)
                down = lanes.plus(builder, lanes.times(builder, falling, ratio[i]), rest)
                gain = lanes.minimum(builder, up, down) if b_is_longer == (place > i) else down if b_is_longer else up
                builder.store(lanes.maximum(builder, gain, builder.load(maxima[i])), maxima[i])

    with cgutils.for_range_slice(builder, low, high, one) as (a, _):
        size, inverse = (lanes.broadcast(builder, builder.load(builder.gep(array, [a]))) for array in pointers[6:])
        ratio = [lanes.times(builder, size, lanes.read(builder, inverses, c)) for c in run]
        inverse_ratio = [lanes.times(builder, inverse, lanes.read(builder, sizes, c)) for c in run]
        for maximum in maxima:
            builder.store(lanes.VECTOR(None), maximum)
        for start, stop, b_is_longer in ((low, a, False), (builder.add(a, one), high, True)):
            with cgutils.for_range_slice(builder, start, stop, one) as (b, _):
                for place, d in enumerate(run):
                    leave_by(b, d, b_is_longer, place)
                for first_d, last_d, place in outside:
                    with cgutils.for_range_slice(builder, first_d, last_d, one) as (d, _):
                        leave_by(b, d, b_is_longer, place)
        out = builder.mul(builder.sub(a, low), builder.add(row, one))
        for c, maximum in zip(run, maxima, strict=True):
            lanes.write(builder, best, builder.add(out, c), builder.load(maximum))
