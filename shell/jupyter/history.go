package jupyter

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// historySession numbers the only session that the history has. The notebook itself is what outlasts the kernel.
const historySession = 1

// history holds the cells that have run. The cell with the execution count n is at n-1.
type history []historyEntry

type historyEntry struct{ input, output string }

type historyRequest struct {
	Access     string `json:"hist_access_type"` // One of tail, range and search.
	WithOutput bool   `json:"output"`
	Session    int    `json:"session"` // Zero means the current one.
	Start      int    `json:"start"`
	Stop       int    `json:"stop"`
	Last       int    `json:"n"`
	Pattern    string `json:"pattern"` // A glob, with * and ?.
	Unique     bool   `json:"unique"`
}

func (h history) reply(r historyRequest) object {
	rows := [][]any{}
	for _, count := range h.find(r) {
		entry := h[count-1]
		if r.WithOutput {
			rows = append(rows, []any{historySession, count, []string{entry.input, entry.output}})
		} else {
			rows = append(rows, []any{historySession, count, entry.input})
		}
	}
	return object{"history": rows}
}

// find returns the execution counts of the cells that a request asks for, oldest first.
func (h history) find(r historyRequest) (counts []int) {
	isWanted := func(int, string) bool { return true }
	switch r.Access {
	case "range":
		isWanted = func(count int, _ string) bool {
			return (r.Session == 0 || r.Session == historySession) && count >= r.Start && (r.Stop == 0 || count < r.Stop)
		}
	case "search":
		wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
		glob, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(cmp.Or(r.Pattern, "*"))) + "$")
		isWanted = func(_ int, input string) bool { return err == nil && glob.MatchString(input) }
	}
	seen := map[string]bool{}
	for i, entry := range slices.Backward(h) {
		if isWanted(i+1, entry.input) && (!r.Unique || !seen[entry.input]) && (r.Last <= 0 || len(counts) < r.Last) {
			counts = append(counts, i+1)
			seen[entry.input] = true
		}
	}
	slices.Reverse(counts)
	return counts
}
