package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// Describe says, for users, what the planner has done to a node. It returns nothing if that is as they wrote it.
// Locate names a line of their code, or returns "".
func Describe(n *plan.Node, locate func(kernel.Frame) string) (notes []string) {
	row := n.Type
	switch op := n.Op.(type) {
	case plan.Scan:
		if !scansRecords(n) {
			return nil
		}
		notes = append(notes, describeRead(op, row, locate))
		var bounds []string
		for _, b := range op.Input.Scan.Bounds {
			bounds = append(bounds, b.Describe(row))
		}
		if len(bounds) > 0 {
			notes = append(notes, "skips rows unless "+strings.Join(bounds, " && "))
		}
		notes = append(notes, describeTests(op, row)...)
	case plan.Map:
		notes = describeMemoized(n, op.Memoized)
	case plan.Filter:
		notes = describeMemoized(n, op.Memoized)
	case plan.KeyBy:
		notes = describeMemoized(n, op.Memoized)
	case plan.Exchange:
		writer := n.Parents[0]
		if writer.KeyFilter() != nil {
			notes = append(notes, "drops unmatched rows before the shuffle")
		}
		if plan.Is[plan.KeyFilter](writer) {
			writer = writer.Parents[0]
		}
		if pack, ok := writer.Op.(plan.Project); ok && pack.Packs {
			var carried []kernel.Path
			for _, flow := range pack.Flows {
				if !slices.ContainsFunc(carried, func(path kernel.Path) bool { return path.Contains(flow.From) }) {
					carried = append(carried, flow.From)
				}
			}
			notes = append(notes, "shuffles only "+cmp.Or(names(carried, writer.Parents[0].Type), "empty rows"))
		}
	}
	return notes
}

func describeTests(op plan.Scan, row *batch.Type) []string {
	var tested []kernel.Path
	for _, field := range testedFields(op) {
		tested = append(tested, kernel.Path{field})
	}
	if len(tested) == 0 {
		return nil
	}
	return []string{"tests " + names(tested, row) + " before it decodes the rest of a row"}
}

func describeMemoized(n *plan.Node, m plan.Memoized) []string {
	if len(m.Reads) == 0 {
		return nil
	}
	return []string{"reuses its result for rows that agree in " + cmp.Or(names(m.Reads, n.Parents[0].Type), "value")}
}

func describeRead(op plan.Scan, row *batch.Type, locate func(kernel.Frame) string) string {
	spec := op.Input.Scan
	var read Fields
	for _, path := range spec.Fields {
		read = append(read, field{path: kernel.Path(path)})
	}
	for _, b := range op.Required {
		read = read.Union(Fields{{path: kernel.Path(b.Field)}})
	}
	for _, tested := range testedFields(op) {
		read = read.Union(Fields{{path: kernel.Path{tested}}})
	}
	used, unused := read.split(row)
	switch line := locate(op.WholeFor.Line); {
	case spec.Pruned && len(used) == 0:
		return "reads no column"
	case spec.Pruned && len(unused) > 0:
		return "reads only " + names(used, row)
	case line != "":
		return "reads every column, since the whole row is used at " + line
	case op.WholeFor.Site.Operation != "":
		return fmt.Sprintf("reads every column, since %s uses the whole row", op.WholeFor.Site)
	}
	return "reads every column"
}

func names[Path ~[]int](paths []Path, row *batch.Type) string {
	var all []string
	for _, path := range paths {
		all = append(all, scan.Path(path).Name(row))
	}
	return strings.Join(all, ", ")
}

// DescribeNarrowed says what Describe cannot, about a node of a plan that was made with MayNarrow.
func DescribeNarrowed(n *plan.Node) []string {
	switch n.Op.(type) {
	case plan.Combine:
		if takesGroups(n) {
			return []string{"keeps running totals in place of groups"}
		}
	case plan.Exchange:
		writer := n.Parents[0]
		if early, _ := writer.Op.(plan.Project); writer.ID < 0 && !early.Packs && len(early.Computes) > 0 {
			return []string{"works out this side's part of the next function before the shuffle"}
		}
	}
	return nil
}
