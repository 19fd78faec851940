"""Upper bounds on the greatest times of many boxes at once, for D_W."""

import numpy as np

from .tables import Tables
from .times import improved, largest, policy_times, scale_bounds

_MAX_IMPROVEMENTS = 12


@np.errstate(under="ignore")
def bound_boxes(
    tables: Tables, boxes: list[list[int]], floor: float
) -> list[tuple[float, list[int]]]:
    """For each box, a proved bound on its greatest time and a guess at its slowest policy.

    A box holds the allowed actions of each state as bits. Work on it stops once its bound is
    below `floor`.
    """
    masks = np.array(boxes).T
    allowed = (masks >> np.arange(tables.actions)[:, None, None] & 1).astype(bool)
    policies = allowed.argmax(axis=0)
    upper = np.full(len(boxes), np.inf)
    open_boxes = np.arange(len(boxes))
    for _ in range(_MAX_IMPROVEMENTS):
        live, current = masks[:, open_boxes] != 0, policies[:, open_boxes]
        values = policy_times(tables, current, live)
        later = np.where(allowed[:, :, open_boxes], tables.after(values), -1.0)
        upper[open_boxes] = largest(
            values, scale_bounds(tables, values, later.max(axis=0), live)[1]
        )
        policies[:, open_boxes] = better = improved(-later, current, values)
        moving = (better != current).any(axis=0) & ((values > 0.5) == live).all(axis=0)
        open_boxes = open_boxes[moving & (upper[open_boxes] >= floor)]
        if not len(open_boxes):
            break
    return list(zip(upper.tolist(), policies.T.tolist(), strict=True))
