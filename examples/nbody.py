"""Gravity between every pair of bodies, with small vectors: python examples/nbody.py"""

import numpy as np

import spirula as sp

SOFTENING = 0.1


@sp.kernel
def kick(position, velocity, mass, dt):
    i = sp.global_id(0)
    own = position[i].copy()
    acceleration = np.zeros(3, np.float32)
    for j in range(len(position)):
        towards = position[j] - own
        acceleration += towards * (mass[j] * sp.rsqrt(towards @ towards + SOFTENING**2) ** 3)
    velocity[i] += acceleration * dt


@sp.kernel
def drift(position, velocity, dt):
    i = sp.global_id(0)
    position[i] += velocity[i] * dt


def simulate(position, velocity, mass, steps, dt=0.01):
    """Leapfrog steps. The launches queue up, and only the result is waited for."""
    position, velocity, mass = map(sp.device().array, (position, velocity, mass))
    for _ in range(steps):
        drift(position, velocity, dt / 2, grid=len(mass))
        kick(position, velocity, mass, dt, grid=len(mass))
        drift(position, velocity, dt / 2, grid=len(mass))
    return position.numpy(), velocity.numpy()


def energy(position, velocity, mass):
    squares = ((position[:, None] - position) ** 2).sum(axis=-1)
    potential = np.triu(np.outer(mass, mass) / np.sqrt(squares + SOFTENING**2), 1).sum()
    return (mass * (velocity**2).sum(axis=-1)).sum() / 2 - potential


def cluster(count):
    position, velocity = np.random.default_rng(0).standard_normal((2, count, 3), np.float32)
    return position, 0.2 * velocity, np.full(count, 1 / count, np.float32)


def main():
    position, velocity, mass = cluster(2048)
    print(f"energy at the start:   {energy(position, velocity, mass):.6f}")
    print(f"after 200 steps:       {energy(*simulate(position, velocity, mass, 200), mass):.6f}")


if __name__ == "__main__":
    main()
