def below(items: list[int], bound: int) -> int:
    count = 0
    for item in items:
        if item < bound:
            count += item
    return count


def main() -> None:
    primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71]
    total = 0
    for n in range(150000):
        total += below(primes, n // 2000)
    print(total)


main()
