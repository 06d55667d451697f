package conf

// The planner.
var (
	PlannerEnabled = define("ferro.planner.enabled", "true", boolean(),
		"Whether jobs read and shuffle only the fields and rows that they need. The answers are the same either way.")
	JoinFilterThreshold = define("ferro.planner.joinFilterThreshold", "1m", size(1),
		"The least estimated size of a join's larger side for which its unmatched rows are dropped before the shuffle.")
)
