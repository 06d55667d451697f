//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var capturingCount = flag.Int("pipelines.capturing", 30, "random pipelines whose functions write to what they capture")

// The pipelines' elements are slices of ints. Their functions share the variables of capturedVariables, which a
// pipeline either takes from the top level or declares again as local ones.
const (
	capturingDeclarations = `
type Scratch struct{ buf []int }
type Wrapped struct{ Row []int }
func (s *Scratch) fill(x int) Wrapped { s.buf = append(s.buf[:0], x, x%7); return Wrapped{s.buf} }
func put(into []int, x int) []int { into[0] = x; return into }
func counter() func() int { n := new(int); return func() int { *n++; return *n } }
func sum(row []int) (n int) { for _, x := range row { n += x }; return n % 1000 }
var global []int = []int{0}
func intoGlobal(x int) []int { global[0] = x; return global }
`
	capturedVariables = `buf, last, seen, memo := []int{0}, new(int), map[int]bool{}, map[int][]int{}
scratch, text, next, table := &Scratch{}, new(bytes.Buffer), counter(), [][]int{{1}, {2}, {3}}
sameBuf := buf
`
)

// captures is the model of one task's copy of those variables.
type captures struct {
	buf, scratch, global []int
	last, count          int
	seen                 map[int]bool
	memo                 map[int][]int
	table                [][]int
}

func newCaptures() *captures {
	return &captures{
		buf: []int{0}, global: []int{0}, seen: map[int]bool{}, memo: map[int][]int{}, table: [][]int{{1}, {2}, {3}},
	}
}

// rowStep is an operator as users type it, and as plain Go that takes one row. The model's rows really do point into
// its captures.
type rowStep struct {
	code  string
	apply func(c *captures, row []int) [][]int
}

func one(row []int) [][]int { return [][]int{row} }

func total(row []int) int { return sum(row) % 1000 }

func keepIf(passes bool, row []int) [][]int {
	if passes {
		return one(row)
	}
	return nil
}

func (c *captures) fillBuf(x int) []int {
	c.buf[0] = x
	return c.buf
}

func (c *captures) fillScratch(x int) []int {
	c.scratch = append(c.scratch[:0], x, x%7)
	return c.scratch
}

func intoBuf(c *captures, row []int) [][]int { return one(c.fillBuf(total(row) + 1)) }

var (
	setLast = rowStep{"Filter(r => { *last = sum(r); return true })", func(c *captures, row []int) [][]int {
		c.last = total(row)
		return one(row)
	}}
	getLast = rowStep{"Map(r => []int{sum(r), *last})",
		func(c *captures, row []int) [][]int { return one([]int{total(row), c.last}) }}
)

var rowSteps = []rowStep{
	setLast, getLast,
	{"Map(r => []int{3 * sum(r)})", func(_ *captures, row []int) [][]int { return one([]int{3 * total(row)}) }},
	{"Map(r => { r[0] += 5; return r })", func(_ *captures, row []int) [][]int {
		row[0] += 5
		return one(row)
	}},
	{"Filter(r => sum(r)%5 != 0)", func(_ *captures, row []int) [][]int { return keepIf(total(row)%5 != 0, row) }},
	{"FlatMap(r => [][]int{{sum(r)}, {len(r)}})",
		func(_ *captures, row []int) [][]int { return [][]int{{total(row)}, {len(row)}} }},

	{"Map(r => { buf[0] = sum(r) + 1; return buf })", intoBuf},
	{"Map(r => put(buf, sum(r)+1))", intoBuf},
	{"FlatMap(r => [][]int{put(sameBuf, sum(r)+1)})", intoBuf},
	{"KeyBy(r => 0).MapValues(r => put(buf, sum(r)+1)).Values()", intoBuf},
	{"Map(sum).KeyBy(x => put(buf, x+1)).Keys()", intoBuf},
	{"Map(r => []int{sum(r), sameBuf[0]})",
		func(c *captures, row []int) [][]int { return one([]int{total(row), c.buf[0]}) }},
	{"Map(sum).Map(scratch.fill).Map(w => w.Row)",
		func(c *captures, row []int) [][]int { return one(c.fillScratch(total(row))) }},
	{"Map(sum).Map(intoGlobal)", func(c *captures, row []int) [][]int {
		c.global[0] = total(row)
		return one(c.global)
	}},
	{"Map(r => { text.Reset(); fmt.Fprint(text, sum(r)); return text.Bytes() }).Map(b => []int{int(b[0]), len(b)})",
		func(_ *captures, row []int) [][]int {
			digits := strconv.Itoa(total(row))
			return one([]int{int(digits[0]), len(digits)})
		}},
	{"Filter(r => { k := sum(r) % 50; isNew := !seen[k]; seen[k] = true; return isNew })",
		func(c *captures, row []int) [][]int {
			isNew := !c.seen[total(row)%50]
			c.seen[total(row)%50] = true
			return keepIf(isNew, row)
		}},
	{"Map(r => []int{sum(r), len(seen)})",
		func(c *captures, row []int) [][]int { return one([]int{total(row), len(c.seen)}) }},
	{"Map(r => { k := sum(r) % 9; if memo[k] == nil { memo[k] = []int{sum(r)} }; return memo[k] })",
		func(c *captures, row []int) [][]int {
			k := total(row) % 9
			if c.memo[k] == nil {
				c.memo[k] = []int{total(row)}
			}
			return one(c.memo[k])
		}},
	{"Map(r => table[sum(r)%3])", func(c *captures, row []int) [][]int { return one(c.table[total(row)%3]) }},
	{"Map(r => []int{sum(r), next()})", func(c *captures, row []int) [][]int {
		c.count++
		return one([]int{total(row), c.count})
	}},
}

// modelTask is a task that has some rows, and some steps still to take them through.
type modelTask struct {
	*captures
	rows  [][]int
	steps []rowStep
}

// run takes each row through all the steps before the next, and gives use what comes out.
func (m *modelTask) run(use func(row []int)) {
	var push func(row []int, steps []rowStep)
	push = func(row []int, steps []rowStep) {
		if len(steps) == 0 {
			use(row)
			return
		}
		for _, next := range steps[0].apply(m.captures, row) {
			push(next, steps[1:])
		}
	}
	for _, row := range m.rows {
		push(row, m.steps)
	}
}

// store runs the steps, and keeps each row as it was when it came out.
func (m *modelTask) store() {
	var stored [][]int
	m.run(func(row []int) { stored = append(stored, slices.Clone(row)) })
	m.rows, m.steps = stored, nil
}

// barrier returns an operator that takes all rows before it gives any, and the tasks that go on from it.
func barrier(random *rand.Rand, tasks []*modelTask) (code string, next []*modelTask) {
	shuffled := &modelTask{captures: newCaptures()}
	for _, task := range tasks {
		task.store()
		shuffled.rows = append(shuffled.rows, task.rows...)
	}
	if random.IntN(2) == 0 {
		return "KeyBy(_ => 0).PartitionBy(1).Values()", []*modelTask{shuffled}
	}
	return []string{"Cache()", "Persist(DiskOnly)"}[random.IntN(2)], tasks
}

// action returns the end of a pipeline, and what it prints.
func action(random *rand.Rand, tasks []*modelTask) (code string, result any) {
	var rows [][]int
	sums, folded := map[int][]int{}, 0
	for _, task := range tasks {
		partial := 0
		task.run(func(row []int) {
			rows = append(rows, slices.Clone(row))
			partial = (31*partial + total(row) + task.last + task.buf[0]) % 1000003
			sums[total(row)%3] = []int{sum(sums[total(row)%3]) + total(row)}
		})
		folded += partial
	}
	switch random.IntN(4) {
	case 0:
		return "Aggregate(0, (a, r) => (31*a + sum(r) + *last + buf[0]) % 1000003, (a, b) => a + b)", folded
	case 1:
		return "KeyBy(r => sum(r)%3).CombineByKey(r => put(out, sum(r)), (a, r) => put(out, a[0]+sum(r)), " +
			"(a, b) => put(out, a[0]+b[0])).CollectAsMap()", sums
	}
	return "Collect()", rows
}

// randomCapturingPipeline returns a block of code and what it prints.
func randomCapturingPipeline(random *rand.Rand) (code, want string) {
	// One in five has more than a batch in each partition.
	perPartition, partitions := []int{3, 20, 20, 40, 1100}[random.IntN(5)], 1+random.IntN(2)
	var tasks []*modelTask
	for i := range perPartition * partitions {
		if i%perPartition == 0 {
			tasks = append(tasks, &modelTask{captures: newCaptures()})
		}
		tasks[len(tasks)-1].rows = append(tasks[len(tasks)-1].rows, []int{i})
	}
	operators := []string{fmt.Sprintf("sc.Range(0, %d, %d).Map(x => []int{x})", perPartition*partitions, partitions)}
	add := func(step rowStep) {
		operators = append(operators, step.code)
		for _, task := range tasks {
			task.steps = append(task.steps, step)
		}
	}
	for range 2 + random.IntN(4) {
		add(rowSteps[random.IntN(len(rowSteps))])
		if random.IntN(6) == 0 {
			code, tasks = barrier(random, tasks)
			operators = append(operators, code)
		}
	}
	if slices.Contains(operators, setLast.code) { // or its write would be refused as lost
		add(getLast)
	}
	last, result := action(random, tasks)
	locals := []string{"", capturedVariables}[random.IntN(2)]
	code = fmt.Sprintf("{\n%sout := []int{0}\nfmt.Println(%s)\n}\n", locals, strings.Join(append(operators, last), "."))
	return code, fmt.Sprintln(result)
}

func TestPipelinesThatWriteToTheirCapturesMatchARowByRowModel(t *testing.T) {
	random := rand.New(rand.NewPCG(*pipelineSeed, 0))
	var blocks, wants []string
	for range *capturingCount {
		code, want := randomCapturingPipeline(random)
		blocks, wants = append(blocks, code), append(wants, want)
	}
	for _, way := range everyWay() {
		t.Run(way.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			write(t, filepath.Join(dir, "p.ferro"), capturingDeclarations+capturedVariables+strings.Join(blocks, ""))
			got := run(command(t, dir, append([]string{"run"}, append(way.flags(), "p.ferro")...)...))
			lines := slices.Collect(strings.Lines(got.stdout))
			if got.err != nil || len(lines) != len(wants) {
				t.Fatalf("ended with %v after %d pipelines\n%s", got.err, len(lines), got.stderr)
			}
			for i, line := range lines {
				if line != wants[i] {
					t.Errorf("%s got %.300s\nwant %.300s", blocks[i], line, wants[i])
				}
			}
		})
	}
}
