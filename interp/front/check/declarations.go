package check

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/syntax"
)

func (c *checker) imports() error {
	for _, spec := range c.parsed.Imports {
		path := syntax.ImportPath(spec)
		if syntax.IsScript(path) {
			continue // Its declarations are in the scope already.
		}
		imported, err := c.Import(path)
		if err != nil {
			return c.errorAt(spec.Path, "cannot import %q here", path).WithHint("import it in a cell of its own")
		}
		name := imported.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "_" {
			continue
		}
		if name == "." {
			return c.errorAt(spec, "an import cannot be named %s here", name).WithHint("import it under its own name")
		}
		c.bound[name], c.Names[name] = types.NewPkgName(spec.Pos(), c.pkg, name, imported),
			c.Table.Import(imported.Name(), imported.Path())
	}
	return nil
}

// declarations checks the cell's types, constants and signatures, beside the earlier ones that it mentions.
func (c *checker) declarations() error {
	file := &ast.File{Name: ast.NewIdent(abi.Mark)}
	own := map[string]bool{}
	for _, item := range c.parsed.Items {
		if d, ok := item.(ast.Decl); ok {
			file.Decls = append(file.Decls, d)
			for _, name := range syntax.DeclaredNames(d) {
				own[name.Name] = true
			}
		}
	}
	for name := range c.bound {
		own[name] = true
	}
	mentioned := c.mentions(c.parsed.Items...)
	earlier, header := c.header(mentioned, own)
	headerFile, err := parser.ParseFile(c.Fset, "", header, parser.SkipObjectResolution)
	if err != nil {
		return fmt.Errorf("reading earlier declarations: %w", err)
	}
	err = c.checkBorrowing(headerFile, file, func(file *ast.File) {
		c.fill(slices.DeleteFunc(c.mentions(file), func(name string) bool {
			old := c.Scope.Names[name]
			return c.bound[name] == nil && (own[name] || old != nil && old.Kind != decl.Import)
		}))
		for _, s := range earlier {
			if s.Kind == decl.Import {
				imported, _ := imports.Import(s.Path)
				c.pkg.Scope().Insert(types.NewPkgName(token.NoPos, c.pkg, s.Ref(), imported))
			}
		}
	})
	if err != nil {
		return err
	}
	c.keep()
	c.adopt(earlier, own)
	return c.declareAll(file.Decls)
}

// header returns the earlier declarations that the mentioned names depend on, and a Go file that declares them without
// bodies. Leaving out all others keeps the cost of a cell from growing with the shell's age.
func (c *checker) header(mentioned []string, own map[string]bool) (earlier []*decl.Symbol, text string) {
	var roots []*decl.Symbol
	for _, name := range mentioned {
		if s := c.Scope.Names[name]; s != nil && !own[name] {
			roots = append(roots, s)
		}
	}
	earlier = decl.Reach(roots, func(s *decl.Symbol) []*decl.Symbol {
		standing := slices.DeleteFunc(slices.Clone(c.Scope.Methods.Of(s)), func(method *decl.Symbol) bool {
			return !c.Scope.Methods.IsCurrent(method) || c.headerName(s, own) == s.Name && c.declaresMethod(s.Name, method.Name)
		})
		return append(standing, s.HeaderUses...)
	})
	var out strings.Builder
	for _, s := range earlier {
		out.WriteString(s.Header + "\n")
	}
	return earlier, "package " + abi.Mark + "\n" + c.Table.Rename(out.String(), func(ref decl.Ref) string {
		if ref.Symbol == nil {
			return api.PackageName + "." + ref.Name
		}
		return c.headerName(ref.Symbol, own)
	})
}

// headerName is a symbol's plain name if no later declaration has taken that, and else its unique name. Plain names are
// preferred because an embedded field is named after its type.
func (c *checker) headerName(s *decl.Symbol, own map[string]bool) string {
	hidesPredeclared := s.Kind != decl.Type && types.Universe.Lookup(s.Name) != nil
	if s.Kind == decl.Method || s.Kind != decl.Import && c.Scope.Names[s.Name] == s && !own[s.Name] && !hidesPredeclared {
		return s.Name
	}
	return s.Ref()
}

func (c *checker) declaresMethod(typeName, method string) bool {
	return slices.ContainsFunc(c.parsed.Items, func(item ast.Node) bool {
		fn, ok := item.(*ast.FuncDecl)
		return ok && fn.Recv != nil && fn.Name.Name == method && slices.Contains(c.mentions(fn.Recv.List[0].Type), typeName)
	})
}

// adopt records which earlier symbol each object of the checked header stands for.
func (c *checker) adopt(earlier []*decl.Symbol, own map[string]bool) {
	for _, s := range earlier {
		if s.Kind == decl.Import {
			continue
		}
		if s.Kind == decl.Method {
			receiver := c.pkg.Scope().Lookup(c.headerName(s.Receiver, own)).Type()
			method, _, _ := types.LookupFieldOrMethod(receiver, true, c.pkg, s.Name)
			c.Symbols[method] = s
			continue
		}
		obj := c.pkg.Scope().Lookup(c.headerName(s, own))
		if c.Scope.Names[s.Name] == s && !own[s.Name] {
			obj = renamed(obj, s.Name)
			c.bound[s.Name] = obj
		}
		c.Symbols[obj] = s
	}
}

func renamed(obj types.Object, name string) types.Object {
	switch old := obj.(type) {
	case *types.Var:
		return types.NewVar(token.NoPos, old.Pkg(), name, old.Type())
	case *types.Const:
		return types.NewConst(token.NoPos, old.Pkg(), name, old.Type(), old.Val())
	case *types.Func:
		return types.NewFunc(token.NoPos, old.Pkg(), name, old.Signature())
	}
	return obj
}

func (c *checker) declareAll(decls []ast.Decl) error {
	for _, d := range decls {
		if group, ok := d.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				c.Types = append(c.Types, spec.(*ast.TypeSpec))
			}
		}
		for _, name := range syntax.DeclaredNames(d) {
			switch obj := c.Info.Defs[name].(type) {
			case *types.TypeName:
				c.declare(decl.Type, obj)
			case *types.Const:
				c.declare(decl.Constant, obj)
			case *types.Func:
				c.declare(decl.Function, obj)
			}
		}
	}
	var methods []*decl.Symbol
	for _, d := range decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv != nil {
			obj := c.Info.Defs[fn.Name].(*types.Func)
			receiver := types.Unalias(obj.Signature().Recv().Type())
			if pointer, ok := receiver.(*types.Pointer); ok {
				receiver = types.Unalias(pointer.Elem())
			}
			method := c.declare(decl.Method, obj)
			method.Receiver = c.Symbols[receiver.(*types.Named).Obj()]
			methods = append(methods, method)
		}
	}
	c.Methods = c.Scope.Methods.With(methods)
	return nil
}
