package remote_test

import (
	"context"
	"io"
	"testing"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/internal/shelltest"
	"github.com/ferro/ferro/interp/run/remote"
)

// link is a driver and an executor in one process. The driver is made after the closures' units have been loaded, as by
// :connect.
type link struct {
	driver, executor *wire.Codec
	questions        int
}

func newLink(t *testing.T) *link {
	l, driver := &link{}, remote.NewDriver()
	l.executor = wire.NewCodec(remote.NewExecutor(wire.Host{
		Conf: shelltest.Settings(t), Log: event.NewLogger(io.Discard, 0), Scratch: t.TempDir(),
		Ask: func(ctx context.Context, question []byte) ([]byte, error) {
			l.questions++
			return driver.Answer(ctx, question)
		},
	}), nil)
	l.driver = wire.NewCodec(driver, l.executor.Release)
	return l
}

// send takes the closures of one stage to the executor.
func (l *link) send(t *testing.T, closures []kernel.Closure) (received []kernel.Closure) {
	t.Helper()
	attachments := &wire.Attachments{}
	message, err := l.driver.Encode(attachments, func(e *wire.Encoder) { wire.Put(e, closures) })
	if err == nil {
		fetch := func(_ context.Context, key string) ([]byte, error) { return attachments.Get(key) }
		err = l.executor.Decode(t.Context(), message, fetch, func(d *wire.Decoder) {
			received = wire.Get[[]kernel.Closure](d)
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return received
}

func TestClosuresShareInAnExecutorWhatTheyDidInTheDriver(t *testing.T) {
	const declarations = `
r, small, large, twin := sc.Range(0, 1), []int{0}, make([]int, 20000), make([]int, 20000)
tail := large[19999:]
func pair() (set, get func(int) int) {
	last := new(int)
	return func(x int) int { *last = x; return *last }, func(int) int { return *last }
}
set, get := pair()`
	for expression, want := range map[string]int{
		"r.Map(x => { small[0] = x; return 0 }).Map(_ => small[0])":                             5,
		"r.Map(x => { large[0] = x; return 0 }).Map(_ => large[0])":                             5,
		"r.Map(x => { large[19999] = x; return 0 }).Map(_ => tail[0])":                          5,
		"r.Map(x => { large[0] = x; return large[0] }).Map(_ => { twin[1]++; return twin[0] })": 0,
		"r.Map(set).Map(x => get(x))":                                                           5,
	} {
		closures := shelltest.Closures(t, declarations, expression)
		closures = newLink(t).send(t, closures)
		task, other := shelltest.NewTask(closures), shelltest.NewTask(closures)
		task.Call(t, closures[1], 0) // a task opens its last function first
		task.Call(t, closures[0], 5)
		if own, others := task.Call(t, closures[1], 0), other.Call(t, closures[1], 0); own != want || others != 0 {
			t.Errorf("%s: the task reads %d and another reads %d, want %d and 0", expression, own, others, want)
		}
	}
}

func TestValuesArriveWhole(t *testing.T) {
	closures := shelltest.Closures(t, `
type Link struct{ Next *Link }
type Shape interface{ Area() int }
type Square struct{ side int }
func (s Square) Area() int { return s.side * s.side }
var list *Link
for range 5000 { list = &Link{list} }
var shape Shape = Square{3}
func length(l *Link) (n int) { for ; l != nil; l = l.Next { n++ }; return n }`,
		"sc.Range(0, 1).Map(_ => length(list) + shape.Area())")
	closures = newLink(t).send(t, closures)
	if got := shelltest.NewTask(closures).Call(t, closures[0], 0); got != 5009 {
		t.Errorf("got %d", got)
	}
}

func TestAnExecutorFetchesEachUnitOnce(t *testing.T) {
	closures := shelltest.Closures(t, "k := 3", "sc.Range(0, 1).Map(x => k * x).Map(x => k + x)")
	l := newLink(t)
	l.send(t, closures)
	l.send(t, closures)
	if l.questions != 2 {
		t.Errorf("it asked %d questions about two units", l.questions)
	}
}

func TestTheDriverRefusesQuestionsAboutWhatItNeverSent(t *testing.T) {
	for _, question := range []string{`{"Describe": "none"}`, `{"Plugin": "none"}`, `{"Compile": 7}`, `{`} {
		if answer, err := remote.NewDriver().Answer(t.Context(), []byte(question)); err == nil {
			t.Errorf("%s got the answer %q", question, answer)
		}
	}
}
