# The twin of ledger.clsx, line by line.
class Account_0:
    owner: str = ""
    entries: list[float] = []
    def __init__(self, owner: str) -> None: self.owner = owner
    def book(self, amount: float) -> bool:
        if amount < 0 and self.balance() + amount < 0: return False
        self.entries.append(amount)
        return True
    def balance(self) -> float:
        total: float = 0
        for amount in self.entries: total += amount
        return total
def report_0(accounts: list[Account_0], floor: float = 10) -> str:
    rich = list(filter(lambda it: it.balance() > floor, accounts))
    lines: list[str] = []
    for index in range(len(rich)):
        row = {"place": index + 1, "owner": rich[index].owner}
        lines.append(f"{row['place']}. {row['owner']}: {rich[index].balance()}")
    return "\n".join(lines)
