"""Lower bounds on the optimum from any candidate point, whoever found it."""
