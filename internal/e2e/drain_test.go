//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// shell starts one that logs what its executors do, and waits for that many.
// Its tasks can call wait(name), which returns after open(name).
func (r *rack) shell(executors int, args ...string) *running {
	p := r.ferro(append([]string{"--master", r.url, "-c", "spark.log.level=INFO"}, args...)...)
	p.awaitTimes("added, with", executors)
	p.say(`func wait(name string) {
		fmt.Println("at gate", name)
		for _, err := os.Stat("` + r.dir + `/" + name); err != nil; _, err = os.Stat("` + r.dir + `/" + name) {
			time.Sleep(5e6)
		}
	}`)
	return p
}

func (r *rack) open(gate string) { r.check(os.WriteFile(filepath.Join(r.dir, gate), nil, 0o600)) }

func (p *running) times(text string) int {
	return strings.Count(p.stdout.String(), text) + strings.Count(p.stderr.String(), text)
}

func (p *running) awaitTimes(text string, n int) {
	p.t.Helper()
	p.eventually(fmt.Sprintf("%q is printed %d times", text, n), func() bool { return p.times(text) >= n || p.ended() })
}

func (p *running) printed(text string, want int) {
	p.t.Helper()
	if got := p.times(text); got != want {
		p.t.Errorf("%q was printed %d times, want %d:\n%s", text, got, want, &p.stdout)
	}
}

// ask has a shell work out an expression, and returns how it prints.
func (p *running) ask(expression string) string {
	p.t.Helper()
	mark := fmt.Sprint("answer", p.times("answer"))
	p.say(fmt.Sprintf(`if err := Try(() => fmt.Println(%q, %s, "end")); err != nil { fmt.Println(%[1]q, err, "end") }`,
		mark, expression))
	var answer string
	p.eventually("the shell answers "+expression, func() (whole bool) {
		_, answer, _ = strings.Cut(p.stdout.String(), mark+" ")
		answer, _, whole = strings.Cut(answer, " end\n")
		return whole || p.ended() || p.times("error:") > 0
	})
	return answer
}

func (p *running) answers(expression, want string) {
	p.t.Helper()
	if got := p.ask(expression); got != want {
		p.t.Errorf("%s is %.300s, want %.300s", expression, got, want)
	}
}

// sayShuffle defines dealt, whose six map tasks each say that they ran, and digest, which depends on the order of rows.
func (p *running) sayShuffle() {
	p.say(`rows := sc.IntAccumulator("rows")`)
	p.say(`dealt := sc.Range(0, 600000, 6).Map(x => { ` +
		`if x%100000 == 0 { fmt.Println("map task"); rows.Add(100000) }; return x }).Repartition(4)`)
	p.say(`func digest(all []int) (d int) { for _, x := range all { d = d*31 + x }; return d }`)
}

func TestDrainingAWorkerBetweenStagesRecomputesNoMapTask(t *testing.T) {
	r := newRack(t)
	r.master()
	first, second := r.worker(), r.worker()
	shell := r.shell(2)
	shell.sayShuffle()
	want := shell.ask("digest(dealt.Collect())")

	first.signal(syscall.SIGTERM)
	first.finish(0)
	shell.answers("digest(dealt.Collect())", want)

	// The last worker waits for another to come.
	second.signal(syscall.SIGTERM)
	shell.awaitTimes("is draining", 2)
	shell.say("later := dealt.CountAsync()")
	r.worker()
	second.finish(0)
	shell.answers("later.Get(), digest(dealt.Collect()), rows.Value()", "600000 "+want+" 600000")
	shell.printed("map task", 6)
	shell.printed("WARN", 0)
	shell.finish(0)
}

func TestDrainingWorkersDuringTheReduceStageFailsNoTask(t *testing.T) {
	r := newRack(t, "spark.task.maxFailures 1", "spark.stage.maxConsecutiveAttempts 1", "ferro.drain.taskTimeout 0")
	r.master()
	workers := []*running{r.worker(), r.worker(), r.worker()}
	shell := r.shell(3)
	shell.sayShuffle()
	// Each reducer stops in the middle of its input, and the fourth has not begun.
	shell.say(`job := dealt.Map(x => { if x/4 == 37500 { wait("reduce") }; return x }).CollectAsync()`)
	shell.awaitTimes("at gate reduce", 3)
	for _, worker := range workers[:2] {
		worker.signal(syscall.SIGTERM)
	}
	workers[0].finish(0)
	workers[1].finish(0)
	r.open("reduce")
	shell.answers("digest(job.Get()) == digest(dealt.Collect()), rows.Value()", "true 600000")
	shell.printed("map task", 6)
	shell.printed("WARN", 0)
}

func TestADrainingWorkerFinishesItsTaskAndHandsOverItsCache(t *testing.T) {
	r := newRack(t)
	r.master()
	worker := r.worker()
	shell := r.shell(1)
	shell.say(`type Tree struct { N int; Next *Tree }`)
	shell.say(`func (t Tree) Sum() int { return t.N + t.Next.N }`)
	shell.say(`made := sc.IntAccumulator("made")`)
	shell.say(`trees := sc.Range(0, 100, 3).Map(x => { made.Add(1); return Tree{x, &Tree{N: 1}} }).LocalCheckpoint()`)
	shell.say(`words := sc.Range(0, 10, 2).Map(x => { made.Add(1); return KV(fmt.Sprint(x), []int{x}) }).Cache()`)
	shell.answers("trees.Count(), words.Count()", "100 10")
	shell.say(`job := sc.Range(0, 1, 1).Map(x => { wait("map"); return x }).Repartition(2).CountAsync()`)
	shell.await("at gate map")
	worker.signal(syscall.SIGTERM)
	shell.await("is draining")
	r.open("map")
	last := r.worker()
	worker.finish(0)
	shell.answers("job.Get(), trees.Map(t => t.Sum()).Sum(), words.Map(p => p.Value[0]).Sum(), made.Value()",
		"1 5050 45 110")
	shell.printed("at gate map", 1)
	shell.printed("WARN", 0)
	shell.finish(0)

	alone := r.shell(1, "-c", "ferro.drain.peerTimeout=100ms")
	alone.say("kept := sc.Range(0, 9, 2).LocalCheckpoint()")
	alone.answers("kept.Count()", "9")
	last.signal(syscall.SIGTERM)
	alone.await("was stopped with 2 blocks, since no other executor came to take over: the local checkpoint of RDD 0 " +
		"is lost")
	last.finish(0)
}
