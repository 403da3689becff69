"""What the Tour measures: the two papers' claims, and what fitted shapes add to pixels."""
