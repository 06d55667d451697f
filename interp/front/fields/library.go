package fields

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/interp/front/api"
)

// model stands for a function whose source the analysis does not have. The receiver is the first argument.
type model func(a *analysis, arguments []value, at kernel.Frame) value

// harmless is a function that has no effects and cannot panic.
func harmless(a *analysis, arguments []value, at kernel.Frame) value {
	a.read(record(arguments), at)
	return nil
}

// repeatable is a function that has no effects.
func repeatable(a *analysis, arguments []value, at kernel.Frame) value {
	a.mayPanic()
	return harmless(a, arguments, at)
}

var (
	harmlessNames = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(math\.|cmp\.|strconv\.(Atoi|Itoa|Parse|Quote)|unicode\.(Is[A-Z]|To[A-Z])` +
			`|unicode/utf8\.RuneCount|time\.Unix` +
			`|strings\.(Compare|Contains|Count|Cut|EqualFold|Fields|Has|Index|Join|LastIndex|Replace|Split|To|Trim)` +
			`|\(time\.Time\)\.(Add|Clock|Compare|Date|Day|Format|Hour|ISOWeek|IsZero|Minute|Month|Second|Sub|Truncate|UTC|Unix` +
			`|Weekday|YearDay)|\(time\.(Duration|Month|Weekday)\))`)
	})
	repeatableNames = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\(\*?)?((strings|strconv|bytes|slices|regexp|unicode|unicode/utf8|math/bits|path` +
			`|net/netip|encoding/hex|crypto/sha256|crypto/md5)\.|time\.(Time\)|Date|Parse|FixedZone)` +
			`|sort\.|errors\.New)`)
	})
	formatNames = []string{"fmt.Sprint", "fmt.Sprintf", "fmt.Sprintln", "fmt.Errorf"}
)

// libraryCall models a call into the API, the standard library or an imported package.
func (t *translator) libraryCall(callee *types.Func, e *ast.CallExpr) model {
	if callee.Pkg() == api.Package() {
		return apiCall(callee)
	}
	name := callee.FullName()
	if precise := t.preciseModel(name, e); precise != nil {
		return precise
	}
	switch {
	case slices.Contains(formatNames, name) && !slices.ContainsFunc(e.Args, t.mayHaveMethods):
		return harmless
	case slices.ContainsFunc(e.Args, t.mayRunUnseenCode):
	case harmlessNames().MatchString(name):
		return harmless
	case repeatableNames().MatchString(name) && !takesInterface(callee):
		return repeatable
	}
	return (*analysis).callUnknown
}

func apiCall(callee *types.Func) model {
	switch callee.Name() {
	case "KV":
		return func(_ *analysis, arguments []value, _ kernel.Frame) value { return record(arguments) }
	case "Some":
		return func(_ *analysis, arguments []value, _ kernel.Frame) value { return record{arguments[0], knownAs(true)} }
	case "OrElse":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			// An Option has its Value first, and then OK.
			isPresent := guard{}.and(a.test(a.part(arguments[0], 1), at))
			return a.either(returned{value: a.part(arguments[0], 0), guard: isPresent}, arguments[1], nil, at)
		}
	case "Cmp":
		return ordered
	case "Sign":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			return ordered(a, []value{arguments[0], knownDecimal(scalar.Decimal{})}, at)
		}
	case "None", "Float64", "DateAt":
		return harmless
	case "DateOf", "MustDate":
		return dateModel(callee)
	case "MustDecimal":
		return mustDecimal
	case "DecimalOf":
		return decimalOf
	case "ParseDate", "ParseDecimal":
		return repeatable
	}
	switch receiver := callee.Signature().Recv(); {
	case receiver == nil:
	case api.Is(receiver.Type(), "Shared") && callee.Name() == "Value":
		return broadcastValue
	case api.Is(receiver.Type(), "Date"):
		if precise := dateModel(callee); precise != nil {
			return precise
		}
		return harmless
	case api.Is(receiver.Type(), "Decimal"):
		return decimalMethod(callee.Name())
	}
	return (*analysis).callUnknown
}

func broadcastValue(a *analysis, arguments []value, at kernel.Frame) value {
	if shared, isKnown := arguments[0].(known); isKnown {
		return a.outside(a.env.Broadcast(shared.Value))
	}
	return harmless(a, arguments, at)
}

// preciseModel serves the functions that give bounds, or constants to compare with. It returns nil for the rest.
func (t *translator) preciseModel(name string, e *ast.CallExpr) model {
	switch name {
	case "(time.Time).Before":
		return comparing(scan.Less)
	case "(time.Time).After":
		return comparing(scan.Greater)
	case "(time.Time).Equal":
		return comparing(scan.Equal)
	case "(time.Time).Compare":
		return ordered
	case "(time.Time).Year":
		return year(false)
	case "time.Date", "(time.Time).Add", "(time.Time).AddDate":
		return timeArithmetic(name)
	case "strings.HasPrefix":
		return func(a *analysis, arguments []value, at kernel.Frame) value {
			a.read(record(arguments), at)
			return hasPrefix(arguments[0], arguments[1])
		}
	case "(*regexp.Regexp).MatchString":
		return matchString
	case "strings.Split", "strings.Fields":
		return splitting(name)
	case "slices.Contains":
		return t.containing(e)
	}
	return nil
}

func comparing(op scan.Op) model {
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		return a.compare(arguments[0], op, arguments[1], at)
	}
}

// containing models slices.Contains for elements of a basic type.
func (t *translator) containing(e *ast.CallExpr) model {
	slice, ok := t.Info.TypeOf(e.Args[0]).Underlying().(*types.Slice)
	if !ok || basicInfo(slice.Elem()) == 0 {
		return nil
	}
	kind := basicKind(slice.Elem())
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		a.read(record(arguments), at)
		c := contains(arguments[0], arguments[1])
		if c.steps != nil {
			return c
		}
		if elements, ok := a.elementsOf(arguments[0]); ok {
			return c.orSteps(isFound(a.find(elements, arguments[1], kind)))
		}
		return c.orSteps(computeCall("slices.Contains([]string)", arguments...))
	}
}

// mayRunUnseenCode reports whether an argument is a function whose body has not been analyzed where it stands.
func (t *translator) mayRunUnseenCode(argument ast.Expr) bool {
	_, isLiteral := argument.(*ast.FuncLit)
	typ := t.Info.TypeOf(argument)
	return !isLiteral && (is[*types.Signature](typ) || is[*types.Tuple](typ) || is[*types.Interface](typ))
}

func takesInterface(callee *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(callee.Signature().Params().Variables()), func(v *types.Var) bool {
		named, ok := types.Unalias(v.Type()).(*types.Named)
		return ok && types.IsInterface(named)
	})
}

// mayHaveMethods reports whether printing an argument may call a method of the user's.
func (t *translator) mayHaveMethods(argument ast.Expr) bool {
	switch typ := types.Unalias(t.Info.TypeOf(argument)).(type) {
	case *types.Basic:
		return false
	case *types.Named:
		return typ.Obj().Pkg() == nil || typ.Obj().Pkg().Path() != "time"
	}
	return true
}
