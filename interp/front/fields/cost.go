package fields

import (
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
)

// These are rough costs of what a function does. They only tell the planner whether its results are worth remembering.
const (
	calendarCost = 1 // finding a part of a date
	textCost     = 2 // making or searching a string, or looking in a map
	costly       = 2
)

var (
	calendarMethods = []string{"AddDate", "Clock", "Date", "Day", "ISOWeek", "Month", "Truncate", "Year", "YearDay"}
	cheapPackages   = []string{"cmp", "math", "math/bits", "slices", "unicode", "unicode/utf8"}
)

// costOf is the cost of a call into the API or a library.
func costOf(callee *types.Func) int {
	pkg := callee.Pkg()
	switch name := callee.Name(); {
	case pkg == nil || slices.Contains(cheapPackages, pkg.Path()):
		return 0
	case pkg != api.Package() && pkg.Path() != "time", name == "Format", name == "String", name == "Parse":
		return textCost
	case slices.Contains(calendarMethods, name):
		return calendarCost
	}
	return 0
}
