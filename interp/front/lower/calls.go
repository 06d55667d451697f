package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/unify"
)

// standIns names the API's replacement for each function that would end the process, that Ctrl-C could not
// interrupt, or that parsing lines spends much of its time in.
var standIns = map[string]string{
	"os.Exit": "hostExit", "time.Sleep": "hostSleep",
	"log.Fatal": "logFatal", "log.Fatalf": "logFatalf", "log.Fatalln": "logFatalln",
	"testing.RunTests": "runTests", "strconv.Atoi": "hostAtoi",
}

// startGoroutine lists the functions whose last argument runs in a goroutine, where a panic would end the process.
var startGoroutine = []string{"(*sync.WaitGroup).Go", "time.AfterFunc", "context.AfterFunc"}

// callee writes the function of a call. It returns the hidden argument that must go before the user's arguments, or "".
// That is an operator's call site, or a generic function's type scopes.
func (p *printer) callee(e ast.Expr) (hidden string) {
	fn := p.namedFunction(e)
	switch lit, isLiteral := ast.Unparen(e).(*ast.FuncLit); {
	case isLiteral:
		p.literal(lit)
		return ""
	case p.Info.Types[e].IsType():
		p.bracketed("(", e, ")")
		return ""
	case fn == nil:
		p.expression(e)
		return ""
	case fn.Signature().Recv() != nil:
		return p.method(e)
	case standIns[fn.FullName()] != "":
		p.write(p.api(standIns[fn.FullName()]))
		return ""
	case p.brief[e] && briefSplitters[fn.FullName()] != "":
		p.write(p.api(briefSplitters[fn.FullName()]))
		return ""
	case p.describes && strings.HasPrefix(fn.FullName(), "fmt.Print"):
		p.write(p.qualified(fn.Pkg().Scope().Lookup("Fp" + fn.Name()[1:])))
		return p.api("hostStdout") + "()"
	}
	p.write(p.qualified(fn))
	hidden = p.instantiate(e)
	if api.IsOperator(fn) {
		position := p.Fset.Position(check.Callee(e).Pos())
		return strconv.Quote(fmt.Sprint(position.Filename, ":", position.Line, ":", position.Column) +
			abi.FormatFields(p.usedFields[e]))
	}
	return hidden
}

// instantiate writes the type arguments of the function or method that e names. It returns them as the hidden argument
// if that function takes one.
func (p *printer) instantiate(e ast.Expr) (hidden string) {
	fn, arguments := p.namedFunction(e), slices.Collect(p.Info.Instances[check.Callee(e)].TypeArgs.Types())
	if !slices.ContainsFunc(arguments, func(t types.Type) bool { return !isNameable(t) }) {
		p.write(p.typeArguments(arguments))
	}
	if s := p.Symbols[fn.Origin()]; s != nil && s.TakesTypeScopes {
		return p.typeScopesArgument(allTypeParameters(fn.Origin()), append(receiverTypeArguments(fn), arguments...))
	}
	return ""
}

// plainFunction writes a function value with the signature that the user sees, wrapping the function if it takes a
// hidden argument. The value does not describe itself to the host.
func (p *printer) plainFunction(e ast.Expr) {
	var hidden string
	text := p.text(func() { hidden = p.callee(e) })
	switch {
	case hidden == "":
		p.write(text)
	case p.isMethodValue(e):
		p.write(p.boundWithHidden(text, hidden, p.signatureOf(e)))
	default:
		p.write(p.withHidden(text, hidden, 0, p.signatureOf(e)))
	}
}

// withHidden returns a literal of the given signature that calls function, with hidden as its argument number at.
func (p *printer) withHidden(function, hidden string, at int, signature *types.Signature) string {
	params := p.tupleTexts(signature.Params(), signature.Variadic())
	arguments := make([]string, len(params))
	for i := range params {
		arguments[i] = fmt.Sprint("argument", i)
		params[i] = arguments[i] + " " + params[i]
	}
	call := function + "(" + strings.Join(slices.Insert(arguments, at, hidden), ", ")
	if signature.Variadic() {
		call += "..."
	}
	if signature.Results().Len() > 0 {
		call = "return " + call
	}
	return "func(" + strings.Join(params, ", ") + ")" + p.resultsText(signature) + " { " + call + ") }"
}

func (l *lowerer) signatureOf(e ast.Expr) *types.Signature {
	if instance, ok := l.Info.Instances[check.Callee(e)]; ok && l.namedFunction(e) != nil {
		signature := instance.Type.(*types.Signature)
		if selection := l.Info.Selections[check.Selector(e)]; selection != nil && selection.Kind() == types.MethodExpr {
			return withReceiverFirst(selection.Recv(), signature)
		}
		return signature
	}
	signature, _ := unify.Core(l.Info.TypeOf(e)).(*types.Signature)
	return signature
}

func (l *lowerer) spreadsResults(call *ast.CallExpr) bool {
	if len(call.Args) != 1 {
		return false
	}
	_, several := l.Info.TypeOf(call.Args[0]).(*types.Tuple)
	return several
}

func (p *printer) call(call *ast.CallExpr, isDeferred bool) {
	if builtin, ok := p.Info.Uses[check.Callee(call.Fun)].(*types.Builtin); ok &&
		builtin.Name() == "recover" && !isDeferred {
		p.write(p.api("hostRecovered"), "(recover())")
		return
	}
	if p.formatDay(call) {
		return
	}
	hidden := ""
	if p.spreadsResults(call) && p.makesFunction(call.Fun) {
		p.plainFunction(call.Fun)
	} else {
		hidden = p.callee(call.Fun)
	}
	p.at(call.Lparen)
	p.write("(")
	if hidden != "" {
		p.write(hidden, ", ")
	}
	for i := range call.Args {
		if i > 0 {
			p.write(", ")
		}
		p.argument(call, i)
	}
	if call.Ellipsis.IsValid() {
		p.write(" ...")
	}
	p.write(")")
}

func (p *printer) argument(call *ast.CallExpr, i int) {
	arg, fn := call.Args[i], p.namedFunction(call.Fun)
	if fn == nil {
		p.expression(arg)
		return
	}
	if slices.Contains(startGoroutine, fn.FullName()) && i == fn.Signature().Params().Len()-1 {
		p.write(p.api("hostGuarded"), "(")
		defer p.write(")")
	}
	if fn.FullName() == "(*testing.T).Run" && i == 1 {
		p.write(p.api("guardTest"), "(")
		defer p.write(")")
	}
	if !p.makesFunction(arg) {
		p.expression(arg)
		return
	}
	params := fn.Origin().Signature().Params()
	_, onlyCalls := params.At(min(i, params.Len()-1)).Type().Underlying().(*types.Signature)
	switch {
	case onlyCalls && api.IsOperator(fn):
		p.functionValue(arg, goesToTask)
	case onlyCalls && p.Symbols[fn.Origin()] == nil && (fn.Pkg().Path() != "main" || fn == api.Lookup("Try")):
		p.functionValue(arg, staysHere)
	default:
		p.functionValue(arg, mayEscape)
	}
}

// goStatement evaluates the function and its arguments, then has the host start the call where a panic can be caught.
func (p *printer) goStatement(call *ast.CallExpr) {
	p.write("{\n")
	var function, hidden string
	if fn := p.namedFunction(call.Fun); fn != nil && fn.Signature().Recv() == nil || p.Info.Types[call.Fun].IsBuiltin() {
		function = p.text(func() { hidden = p.callee(call.Fun) })
	} else {
		function = "function"
		p.write("function := ")
		hidden = p.callee(call.Fun)
		p.write("\n")
	}
	arguments := slices.DeleteFunc([]string{hidden}, func(text string) bool { return text == "" })
	for i, arg := range call.Args {
		tv := p.Info.Types[arg]
		if tv.Value != nil || tv.IsNil() {
			arguments = append(arguments, p.text(func() { p.expression(arg) }))
			continue
		}
		count, typed := 1, ""
		if tuple, ok := tv.Type.(*types.Tuple); ok {
			count = tuple.Len()
		} else if isNameable(tv.Type) {
			typed = p.typeText(tv.Type)
		}
		for j := range count {
			arguments = append(arguments, fmt.Sprint("argument", i+j))
		}
		p.write("var ", strings.Join(arguments[len(arguments)-count:], ", "), " ", typed, " = ")
		p.argument(call, i)
		p.write("\n")
	}
	p.at(call.Lparen)
	spread := ""
	if call.Ellipsis.IsValid() {
		spread = " ..."
	}
	p.write(p.api("hostGo"), "(func() { ", function, "(", strings.Join(arguments, ", "), spread, ") })\n}")
}
