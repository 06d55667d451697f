package yaegi

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"
)

func TestValuesHaveTheCompilersLayout(t *testing.T) {
	type node struct {
		flag  bool
		When  time.Time
		next  *node
		err   error
		Items []any
		count map[string]int16
	}
	l := load(t, `import ("errors"; "time")
type node struct { flag bool; When time.Time; next *node; err error; Items []any; count map[string]int16 }
func change(p unsafe.Pointer) uintptr {
	n := (*node)(p)
	n.count["a"]++
	n.next = &node{true, n.When.Add(time.Hour), n, errors.New("e"), append(n.Items, "x"), map[string]int16{"b": 7}}
	return unsafe.Sizeof(*n)
}`, "change")
	first := &node{When: time.Unix(0, 0), Items: []any{1.5}, count: map[string]int16{"a": 1}}
	size := get[func(unsafe.Pointer) uintptr](l, "change")(unsafe.Pointer(first))
	runtime.GC()
	n := first.next
	got := fmt.Sprint(first.count["a"], n.flag, n.When.Unix(), n.next == first, n.err, n.Items, n.count["b"])
	if want := "2 true 3600 true e [1.5 x] 7"; got != want || size != unsafe.Sizeof(*n) {
		t.Errorf("got %s and size %d, want %s", got, size, want)
	}
}

func TestFuncValuesKeepTheirAddress(t *testing.T) {
	l := load(t, `var hostSee func(unsafe.Pointer)
func run(p unsafe.Pointer, k int) int {
	f := func(n int) int { return n + k }
	copies := map[int][]any{0: {f, *(*func(int) int)(p)}}
	g, h := copies[0][0].(func(int) int), copies[0][1].(func(int) int)
	hostSee(unsafe.Pointer(&f)); hostSee(unsafe.Pointer(&g)); hostSee(unsafe.Pointer(&h))
	return g(h(1))
}`, "run", "hostSee")
	var seen []unsafe.Pointer
	set(l, "hostSee", func(p unsafe.Pointer) { seen = append(seen, *(*unsafe.Pointer)(p)) })
	double := func(n int) int { return 2 * n }
	got := get[func(unsafe.Pointer, int) int](l, "run")(unsafe.Pointer(&double), 10)
	if got != 12 || seen[0] != seen[1] || seen[2] != *(*unsafe.Pointer)(unsafe.Pointer(&double)) ||
		funcOf[func(int) int](seen[0])(5) != 15 {
		t.Errorf("got %d from the func values %v", got, seen)
	}
}

func TestRefsDescribeTheirType(t *testing.T) {
	l := load(t, `import "time"
func layoutRef[T any](p *T) any { return p }
func printRef[T any](p *T) any { return p }
type Levelǂ2 int
func (Levelǂ2) String() string { return "high" }
type Tripǂ1v3 struct { city string `+"`csv:\"c\"`"+`; At time.Time; Levels []Levelǂ2; next *Tripǂ1v3 }
func refs() (any, any) { return layoutRef((*Tripǂ1v3)(nil)), printRef(&[]Levelǂ2{1}) }`, "refs")
	layout, printable := get[func() (any, any)](l, "refs")()
	trip := reflect.TypeOf(layout).Elem()
	got := fmt.Sprint(trip, " ", trip.Field(0).Name, " ", trip.Field(0).PkgPath, " ", trip.Field(0).Tag, " ", printable)
	if want := `main.Trip city main csv:"c" &[high]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if trip.Field(1).Type != reflect.TypeFor[time.Time]() || trip.Field(3).Type.Elem() != trip {
		t.Errorf("the fields have the types %v and %v", trip.Field(1).Type, trip.Field(3).Type)
	}
}

func TestUnitsOfAUniverseAgreeOnTypes(t *testing.T) {
	const declarations = "type Tǂ1 struct{ n int }\nfunc (t Tǂ1) get() int { return t.n }\n"
	var universe Universe
	maker := link(t, prepare(t, &universe, unit(declarations+"func create() any { return Tǂ1{7} }", "create")), nil)
	value := get[func() any](maker, "create")()
	for _, c := range []struct {
		name         string
		universe     *Universe
		declarations string
		want         bool
	}{
		{"the same declarations", &universe, declarations, true},
		{"another universe", new(Universe), declarations, false},
		{"other fields", &universe, "type Tǂ1 struct{ m int }\nfunc (t Tǂ1) get() int { return t.m }\n", false},
	} {
		user := link(t, prepare(t, c.universe, unit(c.declarations+
			"func use(v any) (bool, int) { _, ok := v.(Tǂ1); return ok, v.(interface{ get() int }).get() }", "use")), nil)
		if same, n := get[func(any) (bool, int)](user, "use")(value); same != c.want || n != 7 {
			t.Errorf("with %s: got %v and %d", c.name, same, n)
		}
	}
}

func TestPanicReportsEachFrameAndReachesTheHostRaw(t *testing.T) {
	var lines []string
	l := link(t, prepare(t, new(Universe), unit(`import "slices"
var hostFail func()
//line cell:1
func inlined(s []int, i int) int { return s[i] }
func outer(i int) {
	defer func() {}()
	slices.SortFunc([]int{2, 1}, func(a, b int) int {
		if i < 0 {
			hostFail()
		}
		return inlined(nil, i)
	})
}`, "outer", "hostFail")), func(at token.Position) { lines = append(lines, fmt.Sprint(at.Filename, ":", at.Line)) })
	outer, cause := get[func(int)](l, "outer"), errors.New("cause")
	set(l, "hostFail", func() { panic(cause) })

	err, _ := recovered(func() { outer(3) }).(runtime.Error)
	if want := []string{"cell:1", "cell:8", "cell:4"}; !slices.Equal(lines, want) || err == nil {
		t.Errorf("the frames are %v, want %v; the error is %v", lines, want, err)
	}
	lines = nil
	value := recovered(func() { outer(-1) })
	if want := []string{"cell:6", "cell:4"}; !slices.Equal(lines, want) || value != any(cause) {
		t.Errorf("the frames are %v, want %v; the value is %#v", lines, want, value)
	}
}

func TestCompiledDeferCanUseAnInterpretedRecover(t *testing.T) {
	l := load(t, "func catch(into *any, really bool) { if really { *into = recover() } }", "catch")
	for _, really := range []bool{true, false} {
		var caught any
		escaped := recovered(func() {
			defer get[func(*any, bool)](l, "catch")(&caught, really)
			panic("boom")
		})
		if (caught == "boom") != really || (escaped == "boom") == really {
			t.Errorf("caught %v, and %v escaped", caught, escaped)
		}
	}
}

func TestDeepRecursionUnwindsByPanicAndByGoexit(t *testing.T) {
	const depth = 20_000
	l := load(t, `var hostBottom func()
func descend(n int, deferred *int) {
	if n%1000 == 0 { defer func() { *deferred++ }() }
	if n == 0 { hostBottom() }
	descend(n-1, deferred)
}`, "descend", "hostBottom")
	for name, bottom := range map[string]func(){"panic": func() { panic("bottom") }, "Goexit": runtime.Goexit} {
		set(l, "hostBottom", bottom)
		deferred := 0
		var group sync.WaitGroup
		group.Go(func() { recovered(func() { get[func(int, *int)](l, "descend")(depth, &deferred) }) })
		if group.Wait(); deferred != depth/1000+1 {
			t.Errorf("%s ran %d deferred calls", name, deferred)
		}
	}
}

func TestManyGoroutinesPrepareLoadAndCall(t *testing.T) {
	source := unit(`import ("fmt"; "slices")
type id int
func (i id) String() string { return fmt.Sprint("#", int(i)) }
func work(n int) (text string) {
	defer func() { text += fmt.Sprint(recover()) }()
	c, s := make(chan id), []id{id(n + 1), id(n)}
	slices.SortFunc(s, func(a, b id) int { return int(a - b) })
	go func() { c <- s[0] }()
	select { case v := <-c: text = fmt.Sprint(map[id]int{v: n}); case <-make(chan int): }
	panic(s[1])
}`, "work")
	var universe Universe
	common := get[func(int) string](link(t, prepare(t, &universe, source), nil), "work")
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			own := get[func(int) string](link(t, prepare(t, &universe, source), nil), "work")
			for n := g * 100; n < g*100+100; n++ {
				if want := fmt.Sprintf("map[#%d:%[1]d]#%d", n, n+1); common(n) != want || own(n) != want {
					t.Errorf("got %s and %s, want %s", common(n), own(n), want)
				}
			}
		})
	}
	group.Wait()
}

func TestWhatIsNotAUnitIsAnErrorButNoRefusal(t *testing.T) {
	for _, source := range []string{"", "package main", "package main\nfunc Link() {}",
		unit("var x int = missing"), unit(`import "example.com/x"`)} {
		_, err := Prepare(source)
		if _, refused := errors.AsType[*Refusal](err); err == nil || refused {
			t.Errorf("%q gives %v", source, err)
		}
	}
}
