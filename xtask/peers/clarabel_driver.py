"""Solves an FCLIB problem under the relaxed law by Clarabel, with each setting that can help.

`clarabel_driver.py PROBLEM SECONDS` writes each setting's impulses to a CSV file, and prints a list of them as JSON.
"""

import itertools
import json
import sys
import time

import clarabel
import numpy as np
import scipy.sparse as sparse
from fclib import Problem
from scipy.sparse.linalg import spsolve


def quadratic_programme(problem, form, S):
    """P, c, A and b of: minimise xᵀP x / 2 + cᵀx, with b − A x in the second-order cones."""
    if form == "velocity":
        return problem.M, -problem.f, -S @ problem.H.T, S @ problem.w
    if not problem.is_global:
        W = problem.W
    elif problem.M.nnz == problem.M.shape[0]:
        W = problem.H.T @ sparse.diags(1 / problem.M.diagonal()) @ problem.H
    else:
        W = problem.H.T @ spsolve(problem.M, problem.H)
    return S @ W @ S, S @ problem.q, -sparse.identity(S.shape[0]), np.zeros(S.shape[0])


def solve(problem, form, rescaled, tolerance, limit):
    """The impulses, and the seconds of Clarabel's own set-up and solve."""
    # An impulse S y is in its friction cone when y is in the second-order cone.
    S = sparse.diags(np.column_stack([np.ones_like(problem.mu), problem.mu, problem.mu]).ravel())
    P, c, A, b = quadratic_programme(problem, form, S)
    P = sparse.triu(P + P.T, format="csc") / 2
    # Clarabel's tolerances are absolute below 1, so it gains from units in which P and q are near 1.
    speed, size = (np.abs(problem.q).max() or 1, np.median(P.diagonal())) if rescaled else (1, 1)
    unit, cost = (speed, size * speed**2) if form == "velocity" else (speed / size, speed**2 / size)
    data = P / size, c * unit / cost, sparse.csc_matrix(A), b / unit, [clarabel.SecondOrderConeT(3)] * len(problem.mu)

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.time_limit = False, 1, limit
    settings.direct_solve_method = "qdldl"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    start = time.perf_counter()
    result = clarabel.DefaultSolver(*data, settings).solve()
    seconds = time.perf_counter() - start
    return S @ (np.array(result.z) * cost / unit if form == "velocity" else np.array(result.x) * unit), seconds


problem, attempts = Problem(sys.argv[1]), []
forms = ["velocity", "impulse"] if problem.is_global else ["impulse"]
for form, rescaled, tolerance in itertools.product(forms, [False, True], [1e-8, 1e-12]):
    impulses, seconds = solve(problem, form, rescaled, tolerance, float(sys.argv[2]))
    file = f"clarabel-{len(attempts)}.csv"
    np.savetxt(file, impulses.reshape(-1, 3), "%.17g", ",", header="normal,tangent1,tangent2", comments="")
    setting = f"{form} form{', rescaled' if rescaled else ''}, tolerance {tolerance:g}"
    attempts.append({"setting": setting, "seconds": seconds, "file": file})
print(json.dumps(attempts))
