"""The two papers' claims, measured for the Tour."""
