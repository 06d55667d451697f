package batch_test

import (
	"errors"
	"io"
	"math"
	"math/big"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

type tree struct {
	name   string
	kids   []tree
	parent *tree
}

type everything struct {
	small [3]byte
	texts [2]string
	lists [][]int16
	table map[[2]int]*string
	boxed any
	at    time.Time
	addr  netip.Addr
	big   *big.Int
	link  *url.URL
	zone  *time.Location
	swap  *strings.Replacer
	_     struct{}
}

func samples() []everything {
	word := "w\xff"
	return []everything{{}, {
		small: [3]byte{1, 2, 3}, texts: [2]string{"", "b"}, lists: [][]int16{nil, {}, {-1, 2, 3}},
		table: map[[2]int]*string{{1, 2}: &word, {}: nil}, boxed: map[string]any{"k": []any{1.5, "s", nil, tree{name: "t"}}},
		at: time.Date(2031, 3, 4, 5, 6, 7, 8, time.FixedZone("east", 3600)), addr: netip.MustParseAddr("fe80::1%eth0"),
		big: new(big.Int).Lsh(big.NewInt(-3), 100), link: &url.URL{Host: "h", User: url.User("u")},
		zone: time.UTC, swap: strings.NewReplacer("a", "b"),
	}}
}

func roundTrip[T any](t *testing.T, items []T) []T {
	t.Helper()
	typ := batch.For[T]()
	encoded, err := typ.Encode(typ.Column(batch.Of(items)))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := typ.Decode(encoded, len(items), new(batch.Slice))
	if err != nil {
		t.Fatal(err)
	}
	if len(encoded) > 0 {
		if _, err := typ.Decode(encoded[:len(encoded)-8], len(items), new(batch.Slice)); err == nil {
			t.Errorf("%T: data that was cut short was accepted", items)
		}
	}
	return batch.As[T](decoded)
}

func survives[T any](t *testing.T, items ...T) {
	t.Helper()
	if got := roundTrip(t, items); !reflect.DeepEqual(got, items) {
		t.Errorf("decoded %+v, want %+v", got, items)
	}
	typ := batch.For[T]()
	if copied, err := typ.Clone(typ.Column(batch.Of(items))); err != nil ||
		!reflect.DeepEqual(batch.As[T](copied), items) {
		t.Errorf("cloned %+v, %v, want %+v", batch.As[T](copied), err, items)
	}
}

func TestValuesSurviveEncodingAndCloning(t *testing.T) {
	survives(t, 1, math.MinInt)
	survives(t, struct{}{}, struct{}{})
	survives(t, [3]byte{1, 2, 3})
	survives(t, "", "\xff\x00", strings.Repeat("long", 100))
	survives(t, nil, []float32{}, []float32{1, 2, 3})
	survives(t, [][]string{nil, {}, {"a", ""}}, nil)
	survives(t, []struct{}{{}, {}})
	survives(t, tree{"root", []tree{{name: "leaf"}}, nil})
	survives(t, samples()...)
	survives(t, samples()[1].at, time.Time{}, time.Unix(5, 6))
}

func TestColumnsOfFewStringsSurviveInLessRoom(t *testing.T) {
	column := func(rows int, text func(int) string) (texts []string) {
		for i := range rows {
			texts = append(texts, text(i))
		}
		return texts
	}
	few := column(3000, func(i int) string { return []string{"", "AIR", "\xff\x00", "seventeen letters"}[i%4] })
	survives(t, few...)
	survives(t, few, few[:300])
	for _, entries := range []int{256, 257} { // The different ones come only after the trial.
		survives(t, column(3000, func(i int) string { return strconv.Itoa(max(i-40, 0) % entries) })...)
	}
	survives(t, column(300, func(i int) string { return strings.Repeat("x", i/299*100_000) })...)
	typ := batch.For[string]()
	if encoded, _ := typ.Encode(typ.Column(batch.Of(few))); cap(encoded) > 2*len(few) {
		t.Errorf("%d strings take %d bytes", len(few), cap(encoded))
	}
}

func TestColumnsOfTimesSurvive(t *testing.T) {
	early, late := time.Date(-400, 1, 2, 3, 4, 5, 0, time.UTC), time.Date(99999, 1, 2, 3, 4, 5, 999999999, time.UTC)
	survives(t, time.Time{}, early)
	survives(t, early, late, time.Time{})
	survives(t, early.Local(), late.Local())
	survives(t, early, late.Local())
}

func TestPatternsAndCyclesSurviveEncoding(t *testing.T) {
	pattern := regexp.MustCompile(`a|ab`)
	pattern.Longest()
	if got := roundTrip(t, []*regexp.Regexp{pattern})[0].FindString("ab"); got != "ab" {
		t.Errorf("the pattern matched %q", got)
	}
	root := &tree{name: "root"}
	root.kids = []tree{{name: "leaf", parent: root}}
	if got := roundTrip(t, []*tree{root})[0]; got == root || got.kids[0].parent != got {
		t.Error("the cycle was not rebuilt")
	}
	typ := batch.For[*tree]()
	if size := typ.Bytes(typ.Column(batch.Of([]*tree{root}))); size != int64(8+2*unsafe.Sizeof(tree{})+8) {
		t.Errorf("the cycle measures %d bytes", size)
	}
}

func TestStandardErrorsKeepTheirIdentity(t *testing.T) {
	_, failed := strconv.Atoi("x")
	got := roundTrip(t, []error{failed, errors.New("EOF")})
	if !errors.Is(got[0], strconv.ErrSyntax) || errors.Is(got[1], io.EOF) || got[1].Error() != "EOF" {
		t.Errorf("got %#v", got)
	}
}

func TestDetachedCopiesOfOneValueShareNothing(t *testing.T) {
	type zero struct {
		list  []int
		table map[int]int
	}
	original, typ := zero{make([]int, 1, 8), map[int]int{}}, batch.For[zero]()
	cloned, err := typ.Clone(batch.Repeat(unsafe.Pointer(&original), 2))
	if err != nil {
		t.Fatal(err)
	}
	copies := batch.As[zero](cloned)
	copies[0].list[0], copies[0].table[1] = 1, 1
	copies[0].list = append(copies[0].list, 2)
	if want := (zero{[]int{0}, map[int]int{}}); !reflect.DeepEqual(copies[1], want) || !reflect.DeepEqual(original, want) {
		t.Errorf("the neighbour is %v and the original %v", copies[1], original)
	}
}

func variable[T any](t *testing.T, c *batch.Copier, p *T) *T {
	t.Helper()
	copied, err := c.Variable(reflect.TypeFor[T](), unsafe.Pointer(p))
	if err != nil {
		t.Fatal(err)
	}
	return (*T)(copied)
}

func TestCopierKeepsSharingBetweenVariables(t *testing.T) {
	var c batch.Copier
	all, table, n := []int{1, 2, 3}, map[string]int{}, 5
	tail, same, pointer := all[1:], table, &n
	allCopy, tailCopy, tableCopy, sameCopy := variable(t, &c, &all), variable(t, &c, &tail),
		variable(t, &c, &table), variable(t, &c, &same)
	(*allCopy)[1], (*tableCopy)["k"] = 20, 1
	if (*tailCopy)[0] != 20 || (*sameCopy)["k"] != 1 || *variable(t, &c, &pointer) != variable(t, &c, &n) {
		t.Error("the copies do not share what the originals do")
	}
	if all[1] != 2 || len(table) != 0 {
		t.Error("the originals changed")
	}
	pattern, sentinel := regexp.MustCompile("a"), io.EOF
	if *variable(t, &c, &pattern) != pattern || !errors.Is(*variable(t, &c, &sentinel), io.EOF) {
		t.Error("an immutable value was copied")
	}
	var text strings.Builder
	text.WriteString("a")
	copied := variable(t, &c, &text)
	if copied.WriteString("b"); copied.String() != "ab" || text.String() != "a" {
		t.Error("a Builder was not copied")
	}
}

func TestCopierLetsFuncsBeReplaced(t *testing.T) {
	c := batch.Copier{Func: func(p unsafe.Pointer) error {
		*(*func() int)(p) = func() int { return 2 }
		return nil
	}}
	funcs := map[string]any{"f": func() int { return 1 }, "none": (func() int)(nil)}
	copied := *variable(t, &c, &funcs)
	if copied["f"].(func() int)() != 2 || copied["none"].(func() int) != nil || funcs["f"].(func() int)() != 1 {
		t.Error("only the copy's func should have been replaced")
	}
}

func TestCopierSaysWhatItRefusesAndWhere(t *testing.T) {
	type handle struct {
		P unsafe.Pointer `ferro:"driver"`
	}
	type job struct{ done chan int }
	for want, value := range map[string]any{
		"a channel (at .jobs[1].done)": struct{ jobs []job }{[]job{{}, {make(chan int)}}},
		"a file (at […])":              map[int]io.Writer{1: os.Stdout},
		"or a Future) (at .rdd)":       struct{ rdd handle }{handle{unsafe.Pointer(t)}},
	} {
		_, err := new(batch.Copier).Variable(reflect.TypeFor[any](), unsafe.Pointer(&value))
		if refused, ok := errors.AsType[*batch.CopyError](err); !ok || !strings.Contains(refused.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
