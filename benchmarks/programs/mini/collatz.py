def main() -> None:
    steps = 0
    for start in range(1, 30001):
        n = start
        while n != 1:
            half = n // 2
            n = half if half * 2 == n else 3 * n + 1
            steps += 1
    print(steps)


main()
