//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	pipelineCount = flag.Int("pipelines", 3, "random pipelines for each element type")
	pipelineSeed  = flag.Uint64("pipelines.seed", 1, "their seed")
)

// model is the numbers that an RDD has for each id of a key.
type model map[int][]int

// operation is one step of a pipeline, as users type it and as it changes the numbers of one key.
// In its code r is the RDD so far, other is a second one, and # is a number of partitions.
type operation struct {
	code  string
	apply func(mine, theirs []int) []int
}

func unchanged(mine, _ []int) []int { return mine }

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func summed(mine, _ []int) []int { return []int{sum(mine)}[:min(len(mine), 1)] }

func each(f func(n int) []int) func(mine, _ []int) []int {
	return func(mine, _ []int) (out []int) {
		for _, n := range mine {
			out = append(out, f(n)...)
		}
		return out
	}
}

func joined(mine, theirs []int) (out []int) {
	for _, l := range mine {
		for _, r := range theirs {
			out = append(out, l+2*r)
		}
	}
	return out
}

func or(numbers []int, n int) []int {
	if len(numbers) == 0 {
		return []int{n}
	}
	return numbers
}

func ones(count int) []int { return slices.Repeat([]int{1}, count) }

var operations = []operation{
	{"r.Map((k, v) => KV(k, add(v, 1)))", each(func(n int) []int { return []int{n + 1} })},
	{"r.MapValues(v => add(v, 7))", each(func(n int) []int { return []int{n + 7} })},
	{"r.Filter((_, v) => number(v)%3 != 0)", each(func(n int) []int { return []int{n}[:min(n%3, 1)] })},
	{"r.FlatMapValues(v => []Value{value(1), v}[:number(v)%3])", each(func(n int) []int { return []int{1, n}[:n%3] })},
	{"r.MapPartitionsWithTask((task, rows) => { if task.Attempt == 0 && task.Partition%2 == 0 { panic(`first attempt`) " +
		"}; return rows })", unchanged},
	{"r.ReduceByKey((a, b) => add(a, number(b)), #)", summed},
	{"r.FoldByKey(value(0), (a, b) => add(a, number(b)))", summed},
	{"r.AggregateByKey([]Value{}, (all, v) => append(all, v), (a, b) => append(a, b...), " +
		"#).MapValues(all => value(total(all)))", summed},
	{"r.CombineByKey(v => add(add(v, 1), 99), (a, b) => add(a, number(b)), (a, b) => add(b, number(a)))", summed},
	{"r.GroupByKey(#).MapValues(all => add(all[0], total(all[1:])))", summed},
	{"r.Cogroup(other).MapValues((a, b) => value(total(a) + 2*total(b)))",
		func(mine, theirs []int) []int { return summed(slices.Concat(mine, theirs, theirs), nil) }},
	{"r.Join(other, #).MapValues((a, b) => add(a, 2*number(b)))", joined},
	{"r.FullOuterJoin(other).MapValues((a, b) => add(a.OrElse(value(5)), 2*number(b.OrElse(value(9)))))",
		func(mine, theirs []int) []int {
			if len(mine)+len(theirs) == 0 {
				return nil
			}
			return joined(or(mine, 5), or(theirs, 9))
		}},
	{"r.SubtractByKey(other, #)", func(mine, theirs []int) []int { return mine[:len(mine)*(1-min(len(theirs), 1))] }},
	{"r.Keys().Distinct(#).Map(k => KV(k, value(1)))", func(mine, _ []int) []int { return ones(min(len(mine), 1)) }},
	{"r.Keys().Intersection(other.Keys()).Map(k => KV(k, value(1)))",
		func(mine, theirs []int) []int { return ones(min(len(mine), len(theirs), 1)) }},
	{"r.Union(other)", func(mine, theirs []int) []int { return slices.Concat(mine, theirs) }},
	{"r.SortByKey(#); inOrder(r.Collect(), 1)", unchanged},
	{"r.SortByDesc((k, _) => k, #); inOrder(r.Collect(), -1)", unchanged},
	{"r.PartitionByFunc(#, k => idOf(k) % #)", unchanged},
	{"r.Repartition(#)", unchanged},
	{"r.Coalesce(#).Persist(MemoryOnly)", unchanged},
	{"r.Coalesce(#).Persist(MemoryAndDisk)", unchanged},
	{"r.Coalesce(#).Persist(DiskOnly)", unchanged},
	{"r.Coalesce(#).Checkpoint()", unchanged},
}

func (m model) after(op operation, other model) model {
	next := model{}
	for id := range 400 {
		for _, n := range op.apply(m[id], other[id]) {
			next[id] = append(next[id], n%100)
		}
	}
	return next
}

func (m model) codes() (codes []int) {
	for id, numbers := range m {
		for _, n := range numbers {
			codes = append(codes, 100*id+n)
		}
	}
	slices.Sort(codes)
	return codes
}

func randomSource(random *rand.Rand, count int) (code string, rows model) {
	keys, stride, rows := []int{40, 100, 400}[random.IntN(3)], 1+random.IntN(12), model{}
	for i := range count {
		id := i * stride % keys * (400 / keys)
		rows[id] = append(rows[id], i%97)
	}
	return fmt.Sprintf("source(%d, %d, %d, %d)", count, keys, stride, 1+random.IntN(5)), rows
}

// randomPipeline returns one cell and what it prints. With a handover, tasks wait for the compiler before that step.
func randomPipeline(random *rand.Rand, handover int) (cell, want string) {
	const steps, mostRows = 9, 3000
	first, rows := randomSource(random, 1200)
	second, other := randomSource(random, 1+random.IntN(100))
	lines := []string{"r, other, before := " + first + ", " + second + ", plugins()"}
	for step := 0; step < steps; {
		op := operations[random.IntN(len(operations))]
		next := rows.after(op, other)
		if count := len(next.codes()); count == 0 || count > mostRows {
			continue
		}
		if step == handover%steps {
			lines = append(lines, "r = r.Filter((_, v) => !handsOver || number(v)%4 != 1 || awaitPlugin(before))")
		}
		lines = append(lines, "r = "+strings.ReplaceAll(op.code, "#", fmt.Sprint(1+random.IntN(5))))
		if rows, step = next, step+1; step%3 == 0 { // a later step may hide what an earlier one got wrong
			lines, want = append(lines, "show(r.Collect())"), want+fmt.Sprintln(rows.codes())
		}
	}
	return "if true {\n" + strings.Join(lines, "\n") + "\n}\n", want
}

// The engine's own property test has more cases, with functions that are compiled in.
// This one types them into the shell.
func TestPipelinesMatchTheModelInEveryTier(t *testing.T) {
	for i, elements := range glob(t, "testdata/pipelines/*.ferro") {
		random := rand.New(rand.NewPCG(*pipelineSeed, uint64(i)))
		var cells, want string
		for handover := range *pipelineCount {
			cell, printed := randomPipeline(random, handover)
			cells, want = cells+cell, want+printed
		}
		for j, tier := range everyTier() {
			t.Run(filepath.Base(elements)+"/"+tier, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				declarations := read(t, elements) + read(t, "testdata/pipelines.ferro") +
					fmt.Sprintf("const handsOver = %t\nsc.SetCheckpointDir(`checkpoints`)\n", tier == "auto")
				write(t, filepath.Join(dir, "declarations.ferro"), declarations)
				cmd := command(t, dir, "--master", "local[3,8]", "--driver-memory", []string{"1m", "2m", "1g"}[(i+j)%3],
					"-c", "ferro.tier="+tier, "-I", "declarations.ferro")
				cmd.Stdin = strings.NewReader(cells)
				got := run(cmd)
				got.expect(t, want)
				if tier == "auto" && !strings.Contains(got.stderr, "a task waits for the compiler") {
					t.Error("no job changed its tier")
				}
				if t.Failed() {
					t.Log(cells)
				}
			})
		}
	}
}
