"""Writes funnel.stl: a round hopper in millimetres, with its outlet in the plane z = 0."""
from math import cos, sin, tau

PROFILE = [(22, 0), (60, 66), (60, 150)]  # radius and height
rings = [[(r * cos(tau * k / 48), r * sin(tau * k / 48), z) for k in range(48)] for r, z in PROFILE]

with open("funnel.stl", "w") as stl:
    stl.write("solid funnel\n")
    for low, high in zip(rings, rings[1:]):
        for k in range(48):
            for triangle in (low[k - 1], low[k], high[k]), (low[k - 1], high[k], high[k - 1]):
                corners = "".join("vertex %.4f %.4f %.4f\n" % corner for corner in triangle)
                stl.write(f"facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
    stl.write("endsolid funnel\n")
