package effects

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
)

// This file is what is known of functions whose bodies cannot be read. The patterns match types.Func.FullName.

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// These write to no argument, unless their own name matches fillsArgument. Any other function is taken to.
	onlyReads = pattern(
		`^((strings|strconv|math|math/bits|unicode|unicode/utf8|cmp|path|path/filepath|time|regexp|net/netip)\.` +
			`|\((time\.(Time|Duration)|\*time\.Location|\*regexp\.Regexp|net/netip\.\w+|error)\)\.` +
			`|\(\*strings\.Replacer\)\.Replace` +
			`|fmt\.(Sprint|Print|Errorf)|errors\.(Is|New|Unwrap|Join)|encoding/json\.(Marshal|Valid)|sort\.Search` +
			`|bytes\.(Compare|Contains|Count|Cut|Equal|Fields|Has|Index|Join|LastIndex|Split|To|Trim|Clone)` +
			`|slices\.(All|Backward|BinarySearch|Clone|Collect|Compare|Concat|Contains|Equal|Index|IsSorted|Max|Min|Repeat` +
			`|Sorted|Values)|maps\.(All|Clone|Collect|Equal|Keys|Values))`)
	fillsArgument = pattern(`^(Append|Encode|Expand|Longest|Unmarshal|\w+Reader)`)

	// These write to their receiver or first argument alone, and keep nothing of the others.
	writesFirst = pattern(`^fmt\.(Fprint|Append)|^\((\*?(bytes|bufio|strings|io|hash|hash/\w+)\.\w+)\)\.Write$`)

	// These move the items of their first argument, and write nowhere else.
	rearranges = pattern(`^(slices\.(Sort|SortFunc|SortStableFunc|Reverse|Compact|CompactFunc|Delete|DeleteFunc|Insert)` +
		`|sort\.(Slice|SliceStable|Strings|Ints|Float64s))$`)

	locks = pattern(`^\(\*sync\.(RW)?Mutex\)\.R?(Lock|Unlock)$`)

	// When their results are dropped, these do nothing but write to their receiver or first argument.
	onlyStores = pattern(`^(\(\*(strings\.Builder|bytes\.Buffer)\)\.(Write|WriteByte|WriteRune|WriteString|Reset|Grow)` +
		`|\(\*sync/atomic\.\w+\)\.(Add|Store)|sync/atomic\.(Add|Store)\w+|\(\*sync\.Map\)\.(Store|Delete)` +
		`|\(\*container/list\.List\)\.Push(Back|Front)|\(\*math/big\.\w+\)\.(Add|Sub|Mul|Set\w*)|maps\.Copy)$`)
)

// ofLibrary is the effects of a function of the API or of an imported package.
func ofLibrary(fn *types.Func) decl.Effects {
	signature := fn.Signature()
	count := signature.Params().Len()
	if signature.Recv() != nil {
		count++
	}
	var found decl.Effects
	each := decl.Use{Reads: true}
	switch {
	case isBroadcastValue(fn):
		found.Broadcasts = decl.Use{Reads: true, Escapes: true}
	case locks().MatchString(fn.FullName()):
		each = decl.Use{Writes: true}
	case mayWrite(fn):
		each.Writes, each.Overwrites, each.Escapes = true, true, true
		found.Dynamic.Escapes = signature.Recv() != nil && types.IsInterface(signature.Recv().Type())
	default:
		isFunction := func(v *types.Var) bool { return is[*types.Signature](v.Type()) }
		each.Escapes = hasReferences(signature.Results()) ||
			slices.ContainsFunc(slices.Collect(signature.Params().Variables()), isFunction)
	}
	found.Parameters = slices.Repeat([]decl.Use{each}, count)
	if writesFirst().MatchString(fn.FullName()) {
		for i := 1; i < count; i++ {
			found.Parameters[i] = decl.Use{Reads: true}
		}
	}
	return found
}

func mayWrite(fn *types.Func) bool {
	if fn.Pkg() == api.Package() {
		receiver := fn.Signature().Recv()
		return receiver != nil && is[*types.Pointer](receiver.Type())
	}
	return !onlyReads().MatchString(fn.FullName()) || fillsArgument().MatchString(fn.Name())
}

// isBroadcastValue reports whether obj is the method Shared.Value, or Lazy.Value, whose result tasks also share.
func isBroadcastValue(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Name() != "Value" || fn.Signature().Recv() == nil {
		return false
	}
	receiver := fn.Signature().Recv().Type()
	return api.Is(receiver, "Shared") || api.Is(receiver, "Lazy")
}

func isClone(fn *types.Func) bool {
	return slices.Contains([]string{"slices.Clone", "bytes.Clone", "maps.Clone"}, fn.Origin().FullName())
}

// isFlatClone reports whether the call copies a slice or map that holds no references, so that its result is new
// memory. That is the usual way to return what is in a scratch buffer.
func isFlatClone(info *types.Info, fn *types.Func, call *ast.CallExpr) bool {
	if !isClone(fn) {
		return false
	}
	switch t := info.TypeOf(call).Underlying().(type) {
	case *types.Slice:
		return !hasReferences(t.Elem())
	case *types.Map:
		return !hasReferences(t.Key()) && !hasReferences(t.Elem())
	}
	return false
}

// storesOnly reports whether a call of a library, as a statement, does nothing but write to its receiver or first
// argument.
func storesOnly(info *types.Info, fn *types.Func, call *ast.CallExpr) bool {
	if isFprint(fn) {
		writer := types.TypeString(info.TypeOf(call.Args[0]), nil)
		return writer == "*strings.Builder" || writer == "*bytes.Buffer"
	}
	return onlyStores().MatchString(fn.Origin().FullName())
}

func isFprint(fn *types.Func) bool { return strings.HasPrefix(fn.FullName(), "fmt.Fprint") }

// OnlyStores reports whether a library's method, named as by types.Func.FullName, does nothing but write to its
// receiver when its results are dropped.
func OnlyStores(method string) bool { return onlyStores().MatchString(method) }

// These packages do no I/O, so a call into them can be restarted.
var calculating = strings.Fields(`strings strconv bytes unicode unicode/utf8 math math/bits math/big
	math/cmplx math/rand math/rand/v2 cmp slices maps sort errors regexp time net/netip path container/heap
	container/list encoding/hex encoding/binary crypto/sha256 hash/fnv`)

var calculatingAPI = pattern(`\.(KV|Some|None|OrElse|Value)$|Date|Decimal`)

// acts reports whether using obj may do something that must not be done twice.
// It is false for the user's own functions, which have summaries of their own.
func acts(cell *check.Cell, obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Builtin:
		return obj.Name() == "print" || obj.Name() == "println"
	case *types.Var:
		return !obj.IsField() && obj.Pkg().Path() != "main" && !slices.Contains(calculating, obj.Pkg().Path())
	case *types.Func:
		switch {
		case cell.Symbols[obj.Origin()] != nil || obj.Pkg() == nil:
			return false
		case obj.Pkg() == api.Package():
			return !calculatingAPI().MatchString(obj.FullName())
		case obj.Pkg().Path() == "fmt":
			return true // it recovers what a String method panics with
		}
		return !slices.Contains(calculating, obj.Pkg().Path()) || obj.Name() == "AfterFunc"
	}
	return false
}
