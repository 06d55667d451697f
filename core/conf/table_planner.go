package conf

// The planner.
var (
	PlannerEnabled = define("ferro.planner.enabled", "true", boolean(),
		"Whether jobs read and shuffle only the fields and rows that they need. The answers are the same either way.")
	JoinFilterThreshold = define("ferro.planner.joinFilterThreshold", "1m", size(1),
		"The least input for which the planner filters a join's larger side, finds a top-N's cutoff, "+
			"or spreads a task over cores.")
)
