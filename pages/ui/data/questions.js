// Outlines asked of the server. A question is repeated with every post until its answer comes.

class Questions {
  open = [];
  count = 0;
  problem = "";

  constructor(ledger) {
    this.ledger = ledger;
  }

  // `take` is given the outline. The question is withdrawn once `stands` is false.
  ask(question, stands, take) {
    this.keep([...this.open, { question: { ...question, id: `${this.ledger.id}-${++this.count}` }, stands, take }]);
    this.ledger.send();
  }

  about(box) {
    return this.open.some(({ question }) => `${question.box}` === `${box}`);
  }

  withdraw() {
    this.keep(this.open.filter(({ stands }) => stands()));
  }

  hear(answers) {
    const answered = this.open.filter(({ question }) => answers[question.id]);
    this.keep(this.open.filter((one) => !answered.includes(one)));
    for (const { question, stands, take } of answered) {
      this.problem = answers[question.id].problem ?? "";
      if (stands()) take(answers[question.id].outline);
    }
  }

  keep(open) {
    this.open = open;
    this.ledger.questions = open.map(({ question }) => question);
  }
}
