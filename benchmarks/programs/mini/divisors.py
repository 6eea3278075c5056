def remainder(a: int, b: int) -> int:
    return a - a // b * b


def gcd(a: int, b: int) -> int:
    if b == 0:
        return a
    return gcd(b, remainder(a, b))


def main() -> None:
    total = 0
    for a in range(1, 401):
        for b in range(1, 401):
            total += gcd(a, b)
    print(total)


main()
