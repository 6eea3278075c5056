class Account {
    constructor(balance) { this.balance = balance; }
    fee() { return 1; }
    pay(amount) { this.balance += amount - this.fee(); }
}
class Savings extends Account {
    fee() { return 2; }
}

const accounts = [new Account(10), new Savings(20)];
for (let i = 0; i < 1000000; i++) accounts[i % 2].pay(i);
console.log(accounts[0].balance + accounts[1].balance);
