"""A quadratic model that holds its Hessian as a matrix."""

import numpy as np

from logitbench.kernels import Array
from logitbench.methods.centring import add_noise_floor, centred_gradient, origin_of, shift_intercepts
from logitbench.methods.cholesky import factorise, solve
from logitbench.methods.quadratic_l1 import l1_step
from logitbench.methods.quasi_newton import Corrections, correct_hessian
from logitbench.problem import Objective, Point

DOUBLE_DAMPING, SINGLE_DAMPING = 1e-13, 1e-6  # just above the rounding error of a Gram matrix
MEMORY = 20


class ExplicitModel:
    """`hessian` is taken at `origin_of(objective)`. `accuracy` is that of a step under an l1 penalty."""

    def __init__(
        self, objective: Objective, hessian: Array, damping: float = DOUBLE_DAMPING, accuracy: float = 1e-8
    ) -> None:
        self._objective, self._hessian, self._precision = objective, hessian, (damping, accuracy)
        self._frame = origin_of(objective)[None], objective.n_coefficients
        add_noise_floor(hessian, *self._frame)
        objective.design.meter.work += len(hessian) ** 3 / 6
        if not objective.l1:
            self._factor = factorise(hessian, np.arange(len(hessian)), damping)
            self._corrections = Corrections(len(hessian), MEMORY)

    def step(self, point: Point) -> Array:
        """The step to the model's minimum."""
        objective = self._objective
        objective.design.meter.work += self._hessian.size
        gradient = centred_gradient(objective.gradient(point), *self._frame)
        if objective.l1:
            step = l1_step(
                self._hessian, gradient, point.w, objective.l1, objective.n_coefficients, *self._precision
            )
        else:
            step = self._corrections.solve(-gradient, lambda vector: solve(self._factor, vector))
        return shift_intercepts(step, *self._frame, -1.0)

    def learn(self, old: Point, new: Point) -> None:
        """Correct the model by what the move from `old` to `new` showed."""
        step = shift_intercepts(new.w - old.w, *self._frame, 1.0)
        change = centred_gradient(self._objective.gradient(new) - self._objective.gradient(old), *self._frame)
        if self._objective.l1:
            correct_hessian(self._hessian, step, change)
        else:
            self._corrections.add(step, change)
