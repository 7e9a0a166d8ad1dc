"""Reads an FCLIB problem and judges impulses.

`fclib.py PROBLEM LAW IMPULSES.csv...` prints the number of contacts and each file's residual, as JSON.
"""

import json
import sys

import h5py
import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import splu


def read_matrix(group):
    rows, columns, triplets = (int(group[key][0]) for key in ("m", "n", "nz"))
    p, i, x = (group[key][()] for key in "pix")
    if triplets >= 0:  # rows are in i and columns in p, though fclib.h says the reverse
        return sparse.csc_matrix((x[:triplets], (i[:triplets], p[:triplets])), shape=(rows, columns))
    layout, outer = (sparse.csc_matrix, columns) if triplets == -1 else (sparse.csr_matrix, rows)
    return layout((x[: p[outer]], i[: p[outer]], p[: outer + 1]), shape=(rows, columns)).tocsc()


class Problem:
    """u = W γ + q. In a global problem, W = Hᵀ M⁻¹ H and q = Hᵀ M⁻¹ f + w."""

    def __init__(self, path):
        with h5py.File(path, "r") as file:
            self.is_global = "fclib_global" in file
            top = file.get("fclib_global" if self.is_global else "fclib_local")
            if top is None or top["spacedim"][0] != 3 or "V" in top or "G" in top:
                sys.exit("error: it is not an FCLIB problem in three dimensions without equality constraints")
            self.mu = top["vectors/mu"][()]
            if not self.is_global:
                self.W, self.q = read_matrix(top["W"]), top["vectors/q"][()]
                return
            self.M, self.H = read_matrix(top["M"]), read_matrix(top["H"])
            self.f, self.w = top["vectors/f"][()], top["vectors/w"][()]
        if sparse.tril(self.M, -1).nnz == 0:  # only a triangle is stored
            self.M = (self.M + sparse.triu(self.M, 1).T).tocsc()
        self.divide_by_mass = splu(self.M).solve
        self.q = self.H.T @ self.divide_by_mass(self.f) + self.w

    def velocities(self, impulses, law):
        if self.is_global:
            return self.H.T @ self.divide_by_mass(self.H @ impulses) + self.q
        # The convex problem sees only the symmetric part of W.
        return ((self.W + self.W.T) / 2 if law == "relaxed" else self.W) @ impulses + self.q

    def residual(self, impulses, law):
        """|γ − Π(γ − u)| / |q|, where Coulomb's law adds μ |u_t| to u_n."""
        u = self.velocities(impulses.ravel(), law).reshape(-1, 3)
        if law == "coulomb":
            u[:, 0] += self.mu * np.hypot(u[:, 1], u[:, 2])
        return np.linalg.norm(impulses - project(impulses - u, self.mu)) / (np.linalg.norm(self.q) or 1)


def project(points, mu):
    """The nearest points in the friction cones."""
    tangent = np.hypot(points[:, 1], points[:, 2])
    normal = np.maximum(0, np.maximum(points[:, 0], (points[:, 0] + mu * tangent) / (1 + mu * mu)))
    shrink = np.minimum(1, mu * normal / np.where(tangent > 0, tangent, 1))
    return np.column_stack([normal, shrink[:, None] * points[:, 1:]])


if __name__ == "__main__":
    problem, law = Problem(sys.argv[1]), sys.argv[2]
    residuals = [problem.residual(np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2), law) for path in sys.argv[3:]]
    print(json.dumps({"contacts": len(problem.mu), "residuals": [r if np.isfinite(r) else None for r in residuals]}))
