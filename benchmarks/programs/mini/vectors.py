def add(a: list[int], b: list[int]) -> list[int]:
    return [a[0] + b[0], a[1] + b[1], a[2] + b[2]]


def main() -> None:
    place = [0, 0, 0]
    for n in range(400000):
        place = add(place, [n, 1, 2 * n])
    print(place[0] + place[1] + place[2])


main()
