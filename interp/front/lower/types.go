package lower

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/unify"
)

// maxTypeText limits the text of a type, which can double in length with each line of a cell.
const maxTypeText = 1 << 16

// resolved follows the user's aliases to their types. A package's alias is kept, since it may be the only exported name
// of its type.
func resolved(t types.Type) types.Type {
	for {
		alias, ok := t.(*types.Alias)
		if !ok || alias.Obj().Pkg() == nil || alias.Obj().Pkg().Path() != "main" {
			return t
		}
		t = alias.Rhs()
	}
}

// isNameable reports whether a unit can write t.
func isNameable(t types.Type) bool {
	return !unify.Contains(t, func(part types.Type) bool {
		named, ok := part.(*types.Named)
		return ok && !isVisible(named.Obj())
	})
}

func isVisible(obj types.Object) bool {
	pkg := obj.Pkg()
	if pkg == nil || pkg.Path() == "main" {
		return true
	}
	// Only the go command keeps code out of a module's internal packages, and it does not build units.
	isInternal := slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
	return obj.Exported() && (!isInternal || imports.IsFromModule(pkg.Path()))
}

func (p *printer) typeText(t types.Type) string {
	if p.err != nil {
		return "any"
	}
	text := p.spell(resolved(t))
	if len(text) > maxTypeText {
		p.fail(p.pos, "declare a type for a part of it", "a type here takes more than %d characters to write", maxTypeText)
	}
	return text
}

func (p *printer) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return p.qualified(types.Unsafe.Scope().Lookup("Pointer"))
		}
		return types.Default(t).String()
	case *types.Alias:
		return p.instance(t.Obj(), t.TypeArgs())
	case *types.Named:
		return p.named(t)
	case *types.TypeParam:
		p.isOpen = true
		if p.isInner[t] {
			return "innerǁ" + strconv.Itoa(t.Index()) + decl.Local
		}
		if t.Obj().Name() == "_" {
			return p.blankName(t)
		}
		// A parameter from an earlier cell has the suffix already.
		return strings.TrimSuffix(t.Obj().Name(), decl.Local) + decl.Local
	case *types.Pointer:
		return "*" + p.typeText(t.Elem())
	case *types.Slice:
		return "[]" + p.typeText(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), p.typeText(t.Elem()))
	case *types.Map:
		return "map[" + p.typeText(t.Key()) + "]" + p.typeText(t.Elem())
	case *types.Chan:
		keyword := map[types.ChanDir]string{types.SendRecv: "chan", types.SendOnly: "chan<-",
			types.RecvOnly: "<-chan"}[t.Dir()]
		return keyword + " (" + p.typeText(t.Elem()) + ")"
	case *types.Signature:
		return "func" + p.signatureText(t)
	case *types.Struct:
		return p.structText(t)
	case *types.Union:
		var terms []string
		for term := range t.Terms() {
			text := p.typeText(term.Type())
			if term.Tilde() {
				text = "~" + text
			}
			terms = append(terms, text)
		}
		return strings.Join(terms, " | ")
	}
	var elements []string
	for embedded := range t.(*types.Interface).EmbeddedTypes() {
		elements = append(elements, p.typeText(embedded))
	}
	for method := range t.(*types.Interface).ExplicitMethods() {
		elements = append(elements, method.Name()+p.signatureText(method.Signature()))
	}
	return "interface{" + strings.Join(elements, "; ") + "}"
}

// blankName names a type parameter that was declared as _. A generic method's own are numbered from zero, and so are
// its receiver's.
func (p *printer) blankName(t *types.TypeParam) string {
	index := t.Index()
	if p.enclosing != nil {
		index = max(index, slices.Index(allTypeParameters(p.enclosing), t))
	}
	return "blankǁ" + strconv.Itoa(index) + decl.Local
}

func (p *printer) named(t *types.Named) string {
	if !isVisible(t.Obj()) {
		p.fail(p.pos, "declare the variable with an interface type that it implements, as in var order binary.ByteOrder = …",
			"the type %s has no name outside its package, and ferro needs to write it here", check.Show(p.table, t))
	}
	return p.instance(t.Obj(), t.TypeArgs())
}

func (p *printer) instance(name *types.TypeName, given *types.TypeList) string {
	arguments := slices.Collect(given.Types())
	if p.hoisted[name] != nil {
		for _, param := range slices.Backward(p.enclosingParameters()) {
			arguments = slices.Insert(arguments, 0, types.Type(param))
		}
	}
	return p.qualified(name) + p.typeArguments(arguments)
}

// qualified is the name in a unit of anything declared at the top level of a package.
func (p *printer) qualified(obj types.Object) string {
	typeName, _ := obj.(*types.TypeName)
	switch {
	case p.Symbols[obj] != nil:
		return p.ref(p.Symbols[obj])
	case p.hoisted[typeName] != nil:
		return p.ref(p.hoisted[typeName])
	case obj.Pkg() == nil:
		return obj.Name()
	case obj.Pkg() == api.Package():
		return p.api(obj.Name())
	}
	return p.ref(p.table.Import(obj.Pkg().Name(), obj.Pkg().Path())) + "." + obj.Name()
}

func (p *printer) typeArguments(arguments []types.Type) string {
	if len(arguments) == 0 {
		return ""
	}
	texts := make([]string, len(arguments))
	for i, t := range arguments {
		texts[i] = p.typeText(t)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (p *printer) typeParameters(params []*types.TypeParam) string {
	if len(params) == 0 {
		return ""
	}
	text := "["
	for _, param := range params {
		text += p.typeText(param) + " " + p.typeText(param.Constraint()) + ", "
	}
	return text + "]"
}

func (p *printer) tupleTexts(tuple *types.Tuple, variadic bool) []string {
	texts := make([]string, tuple.Len())
	for i := range texts {
		if t := tuple.At(i).Type(); variadic && i == len(texts)-1 {
			texts[i] = "..." + p.typeText(t.Underlying().(*types.Slice).Elem())
		} else {
			texts[i] = p.typeText(t)
		}
	}
	return texts
}

func (p *printer) signatureText(t *types.Signature) string {
	return "(" + strings.Join(p.tupleTexts(t.Params(), t.Variadic()), ", ") + ")" + p.resultsText(t)
}

func (p *printer) resultsText(t *types.Signature) string {
	if t.Results().Len() == 0 {
		return ""
	}
	return " (" + strings.Join(p.tupleTexts(t.Results(), false), ", ") + ")"
}

func (p *printer) structText(t *types.Struct) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		// An embedded alias gives the field its name, so it is not looked through.
		field := t.Field(i)
		switch pointer, isPointer := field.Type().(*types.Pointer); {
		case !field.Embedded():
			fields[i] = field.Name() + " " + p.typeText(field.Type())
		case isPointer:
			fields[i] = "*" + p.spell(pointer.Elem())
		default:
			fields[i] = p.spell(field.Type())
		}
		if t.Tag(i) != "" {
			fields[i] += " " + strconv.QuoteToASCII(t.Tag(i))
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (p *printer) fieldName(field *types.Var) string {
	t := field.Origin().Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && field.Embedded() &&
		named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "main" {
		return p.qualified(named.Obj())
	}
	return field.Name()
}

// constant writes a value exactly. Text is escaped, so that it can hold nothing that looks like a reference.
func (p *printer) constant(value constant.Value, t types.Type) string {
	basic, _ := t.Underlying().(*types.Basic)
	text := exactText(value)
	switch {
	case basic == nil:
	case basic.Kind() == types.UntypedRune:
		return `('\x00' + ` + text + ")"
	case basic.Kind() == types.UntypedFloat:
		return "(0.0 + " + text + ")"
	case basic.Kind() == types.UntypedComplex:
		return "(0i + " + text + ")"
	case basic.Info()&types.IsUntyped != 0 || t == types.Typ[types.String] || t == types.Typ[types.Bool]:
		return "(" + text + ")"
	case basic.Info()&types.IsFloat != 0:
		text = floatText(value)
	case basic.Info()&types.IsComplex != 0:
		text = fmt.Sprintf("complex(%s, %s)", floatText(constant.Real(value)), floatText(constant.Imag(value)))
	}
	if !isNameable(t) {
		return "(" + text + ")"
	}
	return p.typeText(t) + "(" + text + ")"
}

func floatText(value constant.Value) string {
	rounded, _ := constant.Float64Val(value)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

func exactText(value constant.Value) string {
	switch value.Kind() {
	case constant.String:
		return strconv.QuoteToASCII(constant.StringVal(value))
	case constant.Float:
		if exact := value.ExactString(); strings.Contains(exact, "p") {
			return exact
		}
		// Go limits the size of an integer constant, but not that of a floating-point one.
		return strings.Replace(value.ExactString(), "/", ".0/", 1) + ".0"
	case constant.Complex:
		return fmt.Sprintf("%s + (%s)*1i", exactText(constant.Real(value)), exactText(constant.Imag(value)))
	}
	return value.ExactString()
}
