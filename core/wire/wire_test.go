package wire_test

import (
	"context"
	"errors"
	"io"
	"math/big"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/wire"
)

// noCode is for values and plans that hold no user's code.
type noCode struct{ wire.Code }

// sentTypes stands in for the runtime's list of compiled types. It holds each one that has been encoded.
var sentTypes sync.Map

func (noCode) EncodeType(_ *wire.Encoder, t reflect.Type) bool {
	sentTypes.Store(t, true)
	return false
}

func (noCode) EncodeLibraries(*wire.Encoder) {}

func (noCode) DecodeLibraries(*wire.Decoder) {}

func (noCode) CompiledTypes(name string) (types []reflect.Type) {
	for sent := range sentTypes.Range {
		if t := sent.(reflect.Type); t.String() == name {
			types = append(types, t)
		}
	}
	return types
}

func send(t *testing.T, write func(*wire.Encoder), read func(*wire.Decoder)) {
	t.Helper()
	attachments := &wire.Attachments{}
	encoded, err := wire.NewCodec(noCode{}, nil).Encode(attachments, write)
	if err == nil {
		fetch := func(_ context.Context, key string) ([]byte, error) { return attachments.Get(key) }
		err = wire.NewCodec(noCode{}, nil).Decode(t.Context(), encoded, fetch, read)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func across[T any](t *testing.T, value T) (got T) {
	t.Helper()
	send(t, func(e *wire.Encoder) { wire.Put(e, value) }, func(d *wire.Decoder) { got = wire.Get[T](d) })
	return got
}

type ring struct {
	next *ring
	name string
}

func TestValuesArriveEqual(t *testing.T) {
	for _, value := range []any{
		nil, 7, "text", []string(nil), []string{}, [2]string{"a", "b"}, map[string][]int{"a": {1}, "b": nil},
		map[ring]any{{name: "key"}: 2.5}, struct{ a, B any }{int8(1), []float32{2}}, &ring{name: "one"},
		big.NewInt(-5), netip.MustParseAddr("fe80::1%eth0"), regexp.MustCompile(`a+`), time.Unix(5, 6).UTC(), io.EOF,
	} {
		if got := across(t, value); !reflect.DeepEqual(got, value) {
			t.Errorf("%#v arrived as %#v", value, got)
		}
	}
}

func TestSharingAndCyclesSurvive(t *testing.T) {
	type graph struct {
		whole, tail []int
		one, same   map[int]int
		loop        *ring
	}
	sent := graph{whole: []int{1, 2, 3}, one: map[int]int{}, loop: &ring{}}
	sent.tail, sent.same, sent.loop.next = sent.whole[1:2], sent.one, sent.loop
	got := across(t, sent)
	got.tail[0], got.one[1] = 9, 9
	if got.whole[1] != 9 || cap(got.tail) != 2 || got.same[1] != 9 || got.loop.next != got.loop || sent.whole[1] != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAChannelIsRefused(t *testing.T) {
	_, err := wire.NewCodec(noCode{}, nil).Encode(nil, func(e *wire.Encoder) { wire.Put(e, []chan int{make(chan int)}) })
	if _, refused := errors.AsType[*batch.CopyError](err); !refused {
		t.Errorf("got %v", err)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	codec := wire.NewCodec(noCode{}, nil)
	encoded, _ := codec.Encode(nil, func(e *wire.Encoder) { wire.Put[any](e, map[string]*ring{"k": {name: "v"}}) })
	for n := range len(encoded) {
		if codec.Decode(t.Context(), encoded[:n], nil, func(d *wire.Decoder) { wire.Get[any](d) }) == nil {
			t.Errorf("%d of %d bytes were accepted", n, len(encoded))
		}
	}
}

func rowsOf[T any](items []T) plan.Rows {
	return plan.Rows{Type: batch.For[T](), Slice: batch.Of(items)}
}

func TestAStageKeepsItsShapeAndItsBatches(t *testing.T) {
	words := strings.Fields(strings.Repeat("many words ", 20000))
	source := &plan.Node{
		Op: plan.Parallelize{Rows: rowsOf(words)}, Type: batch.For[string](), Partitions: 2,
	}
	union := &plan.Node{
		Op: plan.Union{}, Type: source.Type, ID: 1, Parents: append(make([]*plan.Node, 0, 3), source, source),
	}
	shuffle := &plan.Shuffle{ID: 4, WholeKey: true, Bounds: rowsOf([]string{"m"})}
	sent := &executor.Stage{
		ID: 3, Plan: &compute.Stage{Stage: plan.Stage{Node: union, Shuffle: shuffle}},
		Inputs: map[int][]*executor.MapStatus{1: {{TaskID: 8, Sizes: []int64{5}}}},
	}
	var got *executor.Stage
	send(t, func(e *wire.Encoder) { e.Stage(sent) }, func(d *wire.Decoder) { got = d.Stage(nil) })
	work := got.Plan.(*compute.Stage)
	parents := work.Node.Parents
	if got.ID != 3 || !reflect.DeepEqual(got.Inputs, sent.Inputs) || parents[0] != parents[1] ||
		parents[0].Type != source.Type ||
		!reflect.DeepEqual(batch.As[string](parents[0].Op.(plan.Parallelize).Rows.Slice), words) ||
		batch.As[string](work.Shuffle.Bounds.Slice)[0] != "m" {
		t.Errorf("got %+v with %+v", got, work)
	}
}

func TestASharedValueIsFetchedOnceUntilItIsReleased(t *testing.T) {
	receiver := wire.NewCodec(noCode{}, nil)
	sender, owner, fetches := wire.NewCodec(noCode{}, receiver.Release), new([64]byte), 0
	use := func() {
		attachments := &wire.Attachments{}
		encoded, _ := sender.Encode(attachments, func(e *wire.Encoder) {
			e.Shared(batch.RefTo(owner), func(e *wire.Encoder) { e.Int(7) })
		})
		fetch := func(_ context.Context, key string) ([]byte, error) { fetches++; return attachments.Get(key) }
		got := 0
		if err := receiver.Decode(t.Context(), encoded, fetch,
			func(d *wire.Decoder) { got = wire.Shared(d, (*wire.Decoder).Int) }); got != 7 {
			t.Fatal(got, err)
		}
	}
	use()
	use()
	sender.Unshare(batch.RefTo(owner))
	if use(); fetches != 2 {
		t.Errorf("it was fetched %d times", fetches)
	}
}

type unsendable struct{ done chan int }

func (unsendable) Error() string { return "only its text travels" }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestAnErrorKeepsItsTextAndItsMeaning(t *testing.T) {
	source := &executor.MapStatus{ExecutorID: "1"}
	stage := &executor.Stage{Inputs: map[int][]*executor.MapStatus{2: {source}}}
	codec := wire.NewCodec(noCode{}, nil)
	for sent, holds := range map[error]func(error) bool{
		executor.Fatal(io.EOF):                             is[*executor.FatalError],
		&executor.KilledError{Reason: "enough"}:            is[*executor.KilledError],
		&kernel.Failure{Cause: io.EOF}:                     func(err error) bool { return errors.Is(err, io.EOF) },
		&kernel.Failure{Cause: unsendable{make(chan int)}}: is[*kernel.Failure],
		&executor.FetchError{ShuffleID: 2, Source: source, Cause: io.EOF}: func(err error) bool {
			fetch, ok := errors.AsType[*executor.FetchError](err)
			return ok && reflect.DeepEqual(fetch.Source, source)
		},
		&executor.FetchError{ShuffleID: 2, Source: &executor.MapStatus{ExecutorID: "moved"},
			Cause: io.EOF}: func(err error) bool {
			fetch, ok := errors.AsType[*executor.FetchError](err)
			return ok && fetch.Source.ExecutorID == "moved" && source.ExecutorID == "1"
		},
	} {
		got := codec.DecodeOutcome(t.Context(), codec.EncodeOutcome(&executor.Outcome{Err: sent}, nil), 1, stage).Err
		if got.Error() != sent.Error() || !holds(got) {
			t.Errorf("%v arrived as %#v", sent, got)
		}
	}
}

func TestATaskReadsOnlyItsOwnPartOfALargeSlice(t *testing.T) {
	numbers := make([]int, 5<<20)
	for i := range numbers {
		numbers[i] = i
	}
	sent := &plan.Node{
		Op: plan.Parallelize{Rows: rowsOf(numbers)}, Type: batch.For[int](), Partitions: 3,
	}
	got := across(t, sent)
	var read []int
	for partition := range 3 {
		op := got.Op.(plan.Parallelize)
		err := op.Stream(t.Context(), partition, func(rows batch.Slice) error {
			read = append(read, batch.As[int](rows)...)
			return nil
		})
		if err != nil || op.Rows.Len > 0 || !slices.Equal(read, numbers[:len(numbers)*(partition+1)/3]) {
			t.Fatalf("%d rows after partition %d: %v", len(read), partition, err)
		}
	}
}

// link carries stages from a driver to one executor, and counts what that takes.
type link struct {
	driver, executor *wire.Codec
	requests, bytes  int
}

func newLink() *link {
	return &link{driver: wire.NewCodec(noCode{}, nil), executor: wire.NewCodec(noCode{}, nil)}
}

func (l *link) send(t *testing.T, stage *executor.Stage) (got *executor.Stage) {
	t.Helper()
	attachments := &wire.Attachments{}
	encoded, err := l.driver.Encode(attachments, func(e *wire.Encoder) { e.Stage(stage) })
	l.bytes += len(encoded)
	fetch := func(_ context.Context, key string) ([]byte, error) {
		fetched, err := attachments.Get(key)
		l.requests++
		l.bytes += len(fetched)
		return fetched, err
	}
	if err == nil {
		err = l.executor.Decode(t.Context(), encoded, fetch, func(d *wire.Decoder) { got = d.Stage(nil) })
	}
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestATaskFetchesItsOwnSplit(t *testing.T) {
	const tasks = 100
	for name, c := range map[string]struct {
		splits, size, requests, maxBytes int
	}{
		"a short list comes with the stage": {tasks, 32 << 20, 0, 10 << 10},
		"large splits come one at a time":   {100_000, 32 << 20, tasks, 10 << 10},
		"small splits come together":        {100_000, 100, 1, 25 << 10},
	} {
		splits := make([]files.Split, c.splits)
		for i := range splits {
			splits[i].Pieces = []files.Piece{{Start: int64(i * c.size), End: int64((i + 1) * c.size)}}
		}
		node := &plan.Node{Op: plan.Scan{Splits: splits}, Type: batch.For[string](), Partitions: len(splits)}
		l := newLink()
		got := l.send(t, &executor.Stage{Plan: &compute.Stage{Stage: plan.Stage{Node: node}}})
		scan := got.Plan.(*compute.Stage).Node.Op.(plan.Scan)
		for partition := c.splits - tasks; partition < c.splits; partition++ {
			if split, err := scan.Split(t.Context(), partition); err != nil || !reflect.DeepEqual(split, splits[partition]) {
				t.Fatalf("%s: partition %d has %v: %v", name, partition, split, err)
			}
		}
		if l.requests != c.requests || l.bytes > c.maxBytes {
			t.Errorf("%s: it took %d requests and %d bytes", name, l.requests, l.bytes)
		}
	}
}

func TestManyMapStatusesAreFetchedOnceUntilTheyChange(t *testing.T) {
	first := make([]*executor.MapStatus, 10_000)
	for i := range first {
		first[i] = &executor.MapStatus{TaskID: int64(i), ExecutorID: "1"}
	}
	changed := slices.Clone(first)
	changed[7] = &executor.MapStatus{TaskID: 10_000, ExecutorID: "2"}
	l := newLink()
	for _, statuses := range [][]*executor.MapStatus{first, first, changed} {
		sent := &executor.Stage{Plan: &compute.Stage{}, Inputs: map[int][]*executor.MapStatus{4: statuses}}
		if got := l.send(t, sent); !reflect.DeepEqual(got.Inputs, sent.Inputs) {
			t.Error("other statuses arrived than were sent")
		}
	}
	if l.requests != 2 {
		t.Errorf("they were fetched %d times", l.requests)
	}
}
