"""Minimises g'(x - w) + (x - w)'H(x - w)/2 + l1 |x|_1, in which only the first `penalised` entries of x count
in the l1 term. `slopes` is the gradient of the quadratic at x.

Coordinate descent finds the signs, and Newton's method on the non-zeros ends what it would crawl on. The
factor of the non-zeros' Hessian is kept from call to call, as in `cholesky`; `used[0]` counts its slots.
"""

from logitbench.kernels import Array, Indices, bare_kernel, inlined
from logitbench.kernels.pointwise import sign, soft_threshold
from logitbench.kernels.vectors import add_span
from logitbench.methods.cholesky import append, backward, factorise, forward, remove

MAX_ROUNDS = 30
EDITS_SHARE = 12  # once one non-zero in this many has changed, a new factor is cheaper than edits
SWEEPS_SHARE = 25  # a factorisation costs about one sweep for this many entries
LEAST_SWEEPS = 4
FEW_EDITS = 16  # of the factor: they cost less than sweeping to a rough answer
STRETCH = 1.3  # over-relaxation, which saves about a third of the sweeps
SETTLED_SIGNS = 100  # once a sweep changes no more than one sign in this many, Newton's method takes over
# Under a very weak penalty, signs can go on changing. After so many solves, so small a gain ends that.
FEW_SOLVES, NEGLIGIBLE = 30, 1e-3
VIOLATION = 1 + 1e-12  # of l1: a zero with a slope beyond it must move


@inlined
def _sweep(
    hessian: Array, slopes: Array, x: Array, l1: float, penalised: int, only_zeros: bool, stretch: float
) -> tuple[float, int]:
    """Minimise over each entry in turn, intercepts first, and go `stretch` times as far.

    Returns the gain, and how many signs have changed.
    """
    gain, turned, size = 0.0, 0, len(hessian)
    for a in range(size - 1, -1, -1):
        if (x[a] == 0.0 and abs(slopes[a]) > VIOLATION * l1) or (x[a] != 0.0 and not only_zeros):
            curvature = hessian[a, a] / stretch
            target = soft_threshold(x[a] - slopes[a] / curvature, l1 / curvature if a < penalised else 0.0)
            turned += 1 if sign(target) != sign(x[a]) else 0
            change, x[a] = target - x[a], target
            add_span(slopes, 0, change, hessian, a * size, size)
            gain += (curvature - 0.5 * hessian[a, a]) * change * change
    return gain, turned


@inlined
def _follow_support(
    factor: Array,
    hessian: Array,
    order: Indices,
    slots: Indices,
    count: int,
    x: Array,
    penalised: int,
    spare: Array,
) -> int:
    """Edit the factor so that it covers the non-zeros. Returns the new count of slots."""
    for a in range(penalised):
        if slots[a] >= 0 and x[a] == 0.0:
            remove(factor, count, slots[a], spare)
            order[slots[a]], slots[a] = -1, -1
    for a in range(len(hessian)):
        if slots[a] < 0 and (x[a] != 0.0 or a >= penalised):
            order[count], slots[a] = a, count
            append(factor, hessian, order, count, spare)
            count += 1
    return count


@inlined
def _newton(
    factor: Array,
    order: Indices,
    slots: Indices,
    count: int,
    x: Array,
    l1: float,
    penalised: int,
    room: Array,
    earlier: float,
) -> tuple[float, int]:
    """Head for the minimum with the present signs. An entry that reaches zero on the way stays there, unless
    it is better to let signs change (Lee, Battle, Raina and Ng, 2006).

    Returns the gain, with the `earlier` one added, and the number of solves.
    """
    slopes, downhill, step, spare = room[0], room[1], room[2], room[3]
    for s in range(count):
        a = order[s]
        downhill[s] = 0.0 if a < 0 else -slopes[a] - (l1 * sign(x[a]) if a < penalised else 0.0)
    total, solves = earlier, 0
    while solves < 2 * count:
        for s in range(count):
            step[s] = downhill[s]
        forward(factor, count, step)
        backward(factor, count, step)
        length, blocker, gain, overshoot = 1.0, -1, 0.0, 0.0
        for s in range(count):
            a = order[s]
            gain += 0.5 * step[s] * downhill[s]
            if 0 <= a < penalised and step[s] != 0.0 and x[a] * (x[a] + step[s]) <= 0.0:
                overshoot += abs(x[a] + step[s])
                if abs(x[a]) <= length * abs(step[s]):
                    length, blocker = abs(x[a] / step[s]), s
        # Stopping forgoes (1 - length)^2 of the gain. Going on pays the l1 term twice on what has crossed.
        goes_on = blocker < 0 or 2.0 * l1 * overshoot < (1.0 - length) * (1.0 - length) * gain
        for s in range(count):
            a = order[s]
            if a >= 0:
                old = x[a]
                x[a] += step[s] if goes_on else length * step[s]
                turned = l1 * (sign(old) - sign(x[a])) if a < penalised else 0.0
                downhill[s] = turned if goes_on else (1.0 - length) * downhill[s]
        total, solves = total + (gain if goes_on else gain * length * (2.0 - length)), solves + 1
        if blocker < 0 or (solves > FEW_SOLVES and gain < NEGLIGIBLE * total):
            break
        if not goes_on:
            remove(factor, count, blocker, spare)
            x[order[blocker]], downhill[blocker] = 0.0, 0.0
            slots[order[blocker]], order[blocker] = -1, -1
    return total, solves


@bare_kernel
def descend(
    hessian: Array,
    factor: Array,
    order: Indices,
    slots: Indices,
    used: Indices,
    scalars: Indices,
    room: Array,
    l1: float,
    penalised: int,
    accuracy: float,
    enough: float,
) -> float:
    """room[0] holds the slopes at room[5], and x starts at room[4]. On return the slopes are those at x.

    If that saves work on the factor, it may miss the share `accuracy` of the gain, or the amount `enough`.
    Returns the work done.
    """
    slopes, spare, x, known_at = room[0], room[3], room[4], room[5]
    size, work, total, all_solves, is_spent = len(hessian), 0.0, 0.0, 0, False
    for attempt in range(MAX_ROUNDS + 1):
        for a in range(size):
            if x[a] != known_at[a]:
                add_span(slopes, 0, x[a] - known_at[a], hessian, a * size, size)
        violators = edits = support = 0
        for a in range(size):
            is_in = x[a] != 0.0 or a >= penalised
            violators += 1 if not is_in and abs(slopes[a]) > VIOLATION * l1 else 0
            edits += 1 if is_in != (slots[a] >= 0) else 0
            support += 1 if is_in else 0
        if attempt == MAX_ROUNDS or is_spent or (attempt > 0 and violators == 0):
            break
        is_anew = (edits + violators - 2) * EDITS_SHARE > support
        is_rough = (accuracy > 0.0 or enough > 0.0) and attempt == 0
        gain, sweeps_all = 0.0, is_anew or (is_rough and edits + violators > FEW_EDITS)
        for sweep in range(LEAST_SWEEPS + support // SWEEPS_SHARE if sweeps_all else 1):
            previous, stretch = gain, STRETCH if sweep > 0 else 1.0
            gain, turned = _sweep(hessian, slopes, x, l1, penalised, not sweeps_all, stretch)
            total, work = total + gain, work + size * (support + violators if sweeps_all else violators)
            # If gains fall geometrically, gain^2 / (previous - gain) is still to come.
            allowed = accuracy * total + enough
            if sweep > 0 and gain <= allowed and gain * gain <= allowed * (previous - gain):
                return work
            if not is_rough and sweep > 0 and turned * SETTLED_SIGNS <= support:
                break
        needed = used[0]
        for a in range(size):
            known_at[a] = x[a]
            needed += 1 if slots[a] < 0 and (x[a] != 0.0 or a >= penalised) else 0
        count = 0
        if is_anew or needed > len(factor):
            for a in range(size):
                slots[a] = -1
                if x[a] != 0.0 or a >= penalised:
                    order[count], slots[a] = a, count
                    count += 1
            factorise(factor, hessian, order, count, scalars)
            work += count * count * count / 6
        else:
            count = _follow_support(factor, hessian, order, slots, used[0], x, penalised, spare)
        used[0] = count
        before = total
        total, solves = _newton(factor, order, slots, count, x, l1, penalised, room, total)
        work, all_solves = work + count * (solves * count + size), all_solves + solves
        is_spent = all_solves > FEW_SOLVES and (total - before < NEGLIGIBLE * total)
    return work


@bare_kernel
def solve_on_support(
    factor: Array, order: Indices, count: int, entries: Indices, vector: Array, spare: Array
) -> None:
    """vector = H^-1 vector on the non-zeros, which lie at `entries` in it."""
    for s in range(count):
        spare[s] = vector[entries[order[s]]] if order[s] >= 0 else 0.0
    forward(factor, count, spare)
    backward(factor, count, spare)
    for s in range(count):
        if order[s] >= 0:
            vector[entries[order[s]]] = spare[s]
