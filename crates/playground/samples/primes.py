def primes(limit: int) -> list[int]:
    """The sieve of Eratosthenes."""
    crossed = set()
    for n in range(2, limit):
        if n not in crossed:  # a prime
            crossed.update(range(n * n, limit, n))
    return [n for n in range(2, limit) if n not in crossed]


print(primes(50))
