"""The productions worth trying in a region, read from its projection profile (Vračar et al., figures 7 and 8)."""

import numpy as np
from numba import njit

from retrieval.arrays import Floats

# A production is a row of numbers. START and END bound its region of interest, and its first part ends at CUT.
KIND, AXIS, COPIES, START, CUT, END = range(6)
FIELDS = 6
TERMINAL, UNIFORM, MIRRORED, BINARY, MARGINAL = range(5)

VALLEY = 0.6  # a valley falls under this share of the peaks on both its sides
FOOT = 0.25  # a peak ends at this share of its height above the valley
MOST_CUTS = 12
MOST_PERIODS = 3
MOST_PRODUCTIONS = 2 * (2 * MOST_CUTS + MOST_PERIODS + 1)


@njit(nogil=True, cache=True)
def peaks(profile: Floats, least: float) -> Floats:
    """For each peak of at least this height: its start, its end, and the floor of the valley before it."""
    found = np.empty((len(profile) // 2 + 1, 3))
    count, low, top, floor = 0, 0, -1, 0.0
    for at in range(len(profile) + 1):
        value = profile[at] if at < len(profile) else 0.0
        if top < 0:
            if at == 0 or value < profile[low]:
                low, floor = at, value if count else 0.0
            if value >= least and value * VALLEY > floor:
                top = at
        elif value > profile[top]:
            top = at
        elif value < VALLEY * profile[top]:
            found[count, 0], found[count, 1], found[count, 2] = low, top, floor
            count, low, top, floor = count + 1, min(at, len(profile) - 1), -1, value
    for index in range(count):
        last = index + 1 == count
        left, right = int(found[index, 0]) if index else 0, len(profile) - 1 if last else int(found[index + 1, 0])
        height = profile[int(found[index, 1])]
        found[index, 0] = _foot(profile, left, 1, found[index, 2], height, least)
        found[index, 1] = _foot(profile, right, -1, 0.0 if last else found[index + 1, 2], height, least)
    return found[:count]


@njit(nogil=True, cache=True)
def _foot(profile: Floats, at: int, step: int, floor: float, height: float, least: float) -> float:
    """Where a peak begins when it is approached from a valley, to a fraction of a pixel."""
    level = floor + min(FOOT * (height - floor), least)
    while profile[at] < level:
        at += step
    inner = profile[min(max(at + step, 0), len(profile) - 1)]
    filled = min((profile[at] - floor) / max(inner - floor, 1e-9), 1.0)
    return at + 1 - filled if step > 0 else at + filled


@njit(nogil=True, cache=True)
def _add(rows: Floats, count: int, kind: int, axis: int, copies: int, start: float, cut: float, end: float) -> int:
    row = rows[count]
    row[KIND], row[AXIS], row[COPIES], row[START], row[CUT], row[END] = kind, axis, copies, start, cut, end
    return count + 1


@njit(nogil=True, cache=True)
def _pitch(found: Floats, period: int) -> float:
    """The distance at which peaks repeat, if a motif has this many. Single peaks may be missing or spurious."""
    steps = np.empty(len(found) - period)
    for index in range(len(steps)):
        steps[index] = (found[index + period, 0] + found[index + period, 1] - found[index, 0] - found[index, 1]) / 2
    median, least = steps[0], np.inf
    for step in steps:
        spread = 0.0
        for other in steps:
            spread += abs(other - step)
        if spread < least:
            median, least = step, spread
    total, repeats = 0.0, 0.0
    for step in steps:
        times = np.floor(step / median + 0.5)
        if abs(step - times * median) < 0.25 * median:
            total, repeats = total + step, repeats + times
    return total / repeats


@njit(nogil=True, cache=True)
def propose(profile: Floats, least: float, axis: int, most_cuts: int, rows: Floats, count: int) -> int:
    """Write the productions along one axis into `rows` from `count` on, and return the new count."""
    found = peaks(profile, least)
    number = len(found)
    if number < 2:
        return count
    low, high = found[0, 0], found[-1, 1]

    periods = 0
    for period in range(1, number // 2 + 1):
        if number % period == 0 and periods < MOST_PERIODS:
            pitch = _pitch(found, period)
            copies = int(np.ceil((high - low) / pitch - 0.05))
            start = (low + high - copies * pitch) / 2
            if copies > 1 and pitch >= 2 and _clear(found, start, pitch, copies):
                count = _add(rows, count, UNIFORM, axis, copies, start, start + pitch, start + copies * pitch)
                periods += 1
    if _clear(found, low - 1, (high - low) / 2 + 1, 2):
        count = _add(rows, count, MIRRORED, axis, 2, low - 1, (low + high) / 2, high + 1)

    # Where there are too many valleys, prefer those at which the rhythm changes.
    promise = np.empty(number)
    for index in range(1, number):
        gap = found[index, 0] - found[index - 1, 1]
        change = abs(found[index, 1] - found[index, 0] - found[index - 1, 1] + found[index - 1, 0])
        change += abs(gap - found[index - 1, 0] + found[index - 2, 1]) if index > 1 else gap / 2
        change += abs(gap - found[index + 1, 0] + found[index, 1]) if index + 1 < number else gap / 2
        before = profile[min(int((found[index - 1, 0] + found[index - 1, 1]) / 2), len(profile) - 1)]
        after = profile[min(int((found[index, 0] + found[index, 1]) / 2), len(profile) - 1)]
        height = max(before, after, least)
        promise[index] = (change + gap / 4) * number / (high - low) + (abs(before - after) - found[index, 2]) / height
    for index in range(1, number):
        better = 0
        for other in range(1, number):
            better += promise[other] > promise[index] or (promise[other] == promise[index] and other < index)
        if better >= most_cuts:
            continue
        cut = (found[index - 1, 1] + found[index, 0]) / 2
        count = _add(rows, count, BINARY, axis, 1, 0.0, cut, float(len(profile)))
        if 2 * index < number:
            width, other_width = found[index - 1, 1] - low, high - found[number - index, 0]
            shift = (found[number - index, 0] + high - low - found[index - 1, 1]) / 2
            other_cut = (found[number - index - 1, 1] + found[number - index, 0]) / 2
            if abs(width - other_width) <= 2 + 0.25 * width and other_cut - cut >= 1 and cut + shift - other_cut >= 1:
                start = other_cut - shift
                count = _add(rows, count, MARGINAL, axis, 2, start, cut, cut + shift)
    return count


@njit(nogil=True, cache=True)
def _clear(found: Floats, start: float, pitch: float, copies: int) -> bool:
    """Whether even cuts keep out of the peaks, so that no window is divided between two terminals."""
    for index in range(len(found)):
        rim = 0.2 * (found[index, 1] - found[index, 0])
        first, last = (found[index, 0] + rim - start) // pitch, (found[index, 1] - rim - start) // pitch
        if first != last and last > 0 and first < copies - 1:
            return False
    return True
