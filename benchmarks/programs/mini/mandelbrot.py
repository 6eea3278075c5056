def rounds(a: float, b: float) -> int:
    x, y = 0.0, 0.0
    for count in range(100):
        if x * x + y * y > 4.0:
            return count
        x, y = x * x - y * y + a, 2.0 * x * y + b
    return 100


def main() -> None:
    total = 0
    for row in range(250):
        for column in range(250):
            total += rounds(column / 101.0 - 2.0, row / 101.0 - 1.25)
    print(total)


main()
