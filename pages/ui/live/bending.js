// Shapes at any mixture of modes, which are too many to send. This follows core/deformation, and
// tests/browser/test_live.py holds the two together. A shape is one row: x0, y0, x1, y1 and so on.

(() => {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);
  const squared = (a, b) => a.reduce((total, value, at) => total + (value - b[at]) ** 2, 0);
  const gaussian = (a, b, sigma) => Math.exp((-0.5 * squared(a, b)) / sigma ** 2);
  const ranked = (values) => [...values.keys()].sort((a, b) => values[a] - values[b]);

  // `start` plus the rows, each times its weight.
  function added(start, weights, rows) {
    const total = Array.from(start);
    rows.forEach((row, number) => {
      for (let at = 0; at < total.length; at++) total[at] += weights[number] * row[at];
    });
    return total;
  }
  const weighted = (weights, rows) => added(rows[0].map(() => 0), weights, rows);

  // Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
  function solved(matrix, right) {
    const rows = matrix.map((row, at) => [...row, right[at]]);
    for (const pivot of rows.keys()) {
      const unit = rows[pivot].map((value) => value / rows[pivot][pivot]);
      rows.forEach((row, at) => (rows[at] = at === pivot ? unit : added(row, [-row[pivot]], [unit])));
    }
    return rows.map((row) => row.at(-1));
  }

  const linear = ({ expansion: [centre, ...axes] }, scores) => added(centre, scores, axes.slice(0, scores.length));

  function ridge({ intercept, slopes, sigma, centres, weights, level, ceiling }, scores) {
    const likeness = centres.map((centre) => gaussian(scores, centre, sigma));
    const bend = added(level.map((value) => -value), likeness, weights);
    return added(intercept, [...scores, 1 / Math.max(Math.sqrt(dot(bend, bend)) / ceiling, 1)], [...slopes, bend]);
  }

  function fixedPoint({ anchors, expansion, known, sigma, power }, scores) {
    const mix = linear({ expansion }, scores);
    const least = 1e-7 * Math.max(...anchors[0].map(Math.abs));
    let row = anchors[ranked(known.map((own) => squared(scores, own)))[0]];
    for (let round = 0; round < 50; round++) {
      const pull = (anchor) => (sigma ? gaussian(row, anchor, sigma) : dot(row, anchor) ** (power - 1));
      const pulls = anchors.map((anchor, at) => mix[at] * pull(anchor));
      const total = sigma ? sum(pulls) : dot(row, row) ** (power - 1);
      if (!(total > 1e-9)) break;
      const before = row;
      row = weighted(pulls.map((value) => value / total), anchors);
      const settling = (dot(before, before) / dot(row, row)) ** ((1 - 1 / power) / 2);
      row = row.map((value) => value * settling);
      if (row.every((value, at) => Math.abs(value - before[at]) <= least)) break;
    }
    return row;
  }

  function byDistances({ anchors, expansion, images, sigma, power, neighbours }, scores) {
    const [mix, products] = [expansion, images].map((expansion) => linear({ expansion }, scores));
    const own = dot(mix, products), root = (value) => Math.sign(value) * Math.abs(value) ** (1 / power);
    const squares = products.map((product, at) =>
      sigma
        ? -2 * sigma ** 2 * Math.log(Math.max(product + (1 - own) / 2, 1e-12))
        : root(own) + dot(anchors[at], anchors[at]) - 2 * root(product),
    );
    const near = ranked(squares).slice(0, neighbours);
    const middle = weighted(near.map(() => 1 / near.length), near.map((at) => anchors[at]));
    const around = near.map((at) => added(anchors[at], [-1], [middle]));
    const lengths = around.map((row) => dot(row, row));
    // The Gram matrix is singular. A faint ridge stands in for the pseudo-inverse.
    const gram = around.map((a) => around.map((b) => dot(a, b) + (a === b ? 1e-10 * sum(lengths) + 1e-300 : 0)));
    return added(middle, solved(gram, near.map((at, row) => (lengths[row] - squares[at]) / 2)), around);
  }

  // The training shape most like `shape`, laid over it. The examples are centred, and points are complex numbers.
  function nearest(examples, shape) {
    const turned = (row) => row.map((_, at) => (at % 2 ? row[at - 1] : -row[at + 1]));
    const across = turned(shape);
    const best = examples[ranked(examples.map((row) => -Math.hypot(dot(row, shape), dot(row, across))))[0]];
    const middle = [0, 1].map((axis) => (2 * sum(shape.filter((_, at) => at % 2 === axis))) / shape.length);
    const factor = [dot(best, shape), -dot(best, across)].map((part) => part / dot(best, best));
    return added(shape.map((_, at) => middle[at % 2]), factor, [best, turned(best)]);
  }

  function warped({ anchors, weights }, shape) {
    const axes = [0, 1].map((axis) => anchors.map((point) => shape[2 * point + axis]));
    return weights.flatMap((row) => axes.map((axis) => dot(row, axis)));
  }

  live.operations.mix = ({ amounts, ranges, preimages }) => {
    const scores = [];
    for (const amount of amounts.slice(0, Math.max(amounts.findLastIndex(Boolean) + 1, 1))) {
      const { expected, low, high } = ranges[scores.length];
      scores.push((expected ? ridge(expected, scores)[0] : 0) + amount * (amount < 0 ? -low : high));
    }
    const preimage = preimages[scores.length - 1] ?? preimages[0];
    return { linear, ridge, "fixed-point": fixedPoint, distances: byDistances }[preimage.method](preimage, scores);
  };

  // Each panel's traces number their points: first the shape's, then the mean's, then the overlay's own.
  live.operations.panels = ({ shapes, mean, overlay: { examples, grid, origins, size, traces } }) => {
    const own = (shape) => (examples ? nearest(examples, shape) : grid ? warped(grid, shape) : []);
    const panels = shapes.map((shape) => [...shape, ...mean, ...own(shape)]);
    // A shape is centred on its panel's origin, and all shrink alike if one would leave its panel.
    const room = (value, axis) => (value < 0 ? -origins[0][axis] : size[axis] - origins[0][axis]);
    const excess = panels.flatMap((points) => points.map((value, at) => value / room(value, at % 2)));
    const scale = 1 / excess.reduce((most, value) => Math.max(most, 1.02 * value), 1);
    return panels.flatMap((points, panel) => {
      const placed = (numbers, axis) => numbers.map((number) => scale * points[2 * number + axis] + origins[panel][axis]);
      return traces[panel].map(({ numbers, ...trace }) =>
        numbers ? { ...trace, x: placed(numbers, 0), y: placed(numbers, 1) } : trace,
      );
    });
  };
})();
