"""Learning from occupants' votes: a GRNN on top of PMV, tuned by the fruit-fly algorithm."""
