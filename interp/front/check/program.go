package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// isProgram reports whether the cell is an ordinary Go file, whose variables are initialised in Go's order before main
// runs.
func (c *checker) isProgram() bool {
	hasMain := false
	for _, item := range c.parsed.Items {
		switch item := item.(type) {
		case *ast.FuncDecl:
			hasMain = hasMain || isMain(item)
		case *ast.GenDecl, *ast.DeclStmt, *ast.EmptyStmt:
		default:
			return false
		}
	}
	return hasMain && (c.parsed.IsProgram || !c.Interactive)
}

func isMain(fn *ast.FuncDecl) bool {
	return fn.Recv == nil && fn.Name.Name == "main" && fn.Type.Params.NumFields() == 0
}

func isInit(fn *ast.FuncDecl) bool { return fn.Recv == nil && fn.Name.Name == "init" }

func (c *checker) call(fn *ast.FuncDecl) {
	name := &ast.Ident{NamePos: fn.Name.Pos(), Name: fn.Name.Name}
	c.Info.Uses[name] = c.Info.Defs[fn.Name]
	c.Info.Types[name] = types.TypeAndValue{Type: c.Info.Uses[name].Type()}
	c.Statements = append(c.Statements, &ast.ExprStmt{X: &ast.CallExpr{Fun: name}})
}

func (c *checker) program() error {
	variables := c.singleDeclarations()
	// A variable's type may come from a later variable, so they are checked in the order of their dependencies. Names are
	// matched by spelling alone, which can give a false cycle, so cycles are ignored until the types are known.
	declaring := map[string][]int{}
	for i, stmt := range variables {
		for _, name := range variablesOf(stmt) {
			declaring[name.Name] = append(declaring[name.Name], i)
		}
	}
	checkable, _ := inOrder(variables, func(i int) (needed []int) {
		for _, name := range c.mentions(variables[i]) {
			needed = append(needed, declaring[name]...)
		}
		return slices.DeleteFunc(needed, func(j int) bool { return j == i })
	})
	for _, stmt := range checkable {
		if err := c.statement(stmt, false); err != nil {
			return err
		}
	}
	for _, item := range c.parsed.Items {
		if fn, ok := item.(*ast.FuncDecl); ok {
			if err := c.function(fn); err != nil {
				return err
			}
		}
	}
	bodies := map[types.Object]ast.Node{}
	for _, fn := range c.Functions {
		bodies[c.Info.Defs[fn.Name]] = fn.Body
	}
	places := map[types.Object]int{}
	for i, stmt := range variables {
		for _, name := range variablesOf(stmt) {
			places[c.Info.Defs[name]] = i
		}
	}
	var cycle ast.Stmt
	c.Statements, cycle = inOrder(variables, func(i int) (needed []int) {
		for obj := range c.reachedFrom(variables[i], bodies) {
			if j, ok := places[obj]; ok {
				needed = append(needed, j)
			}
		}
		return needed
	})
	if cycle != nil {
		return c.errorAt(cycle, "initialization cycle: this variable depends on itself")
	}
	for _, wanted := range []func(*ast.FuncDecl) bool{isInit, isMain} {
		for _, fn := range c.Functions {
			if wanted(fn) && (isInit(fn) || !c.InGoOrder) {
				c.call(fn)
			}
		}
	}
	if !c.InGoOrder {
		c.Bindings = nil
	}
	return nil
}

// singleDeclarations splits the var declarations into the pieces that Go orders separately.
func (c *checker) singleDeclarations() (variables []ast.Stmt) {
	add := func(spec *ast.ValueSpec) {
		variables = append(variables, &ast.DeclStmt{
			Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}},
		})
	}
	for _, item := range c.parsed.Items {
		group, ok := item.(*ast.DeclStmt)
		if !ok {
			continue
		}
		for _, spec := range group.Decl.(*ast.GenDecl).Specs {
			spec := spec.(*ast.ValueSpec)
			if len(spec.Values) != len(spec.Names) {
				add(spec)
				continue
			}
			for i := range spec.Names {
				add(&ast.ValueSpec{Names: spec.Names[i : i+1], Type: spec.Type, Values: spec.Values[i : i+1]})
			}
		}
	}
	return variables
}

// inOrder sorts declarations as Go initialises them: the next is always the earliest one whose dependencies are done.
// If there is no such declaration there is a cycle. It then goes on with the earliest one left, and also returns that
// as cycle.
func inOrder(statements []ast.Stmt, needs func(i int) []int) (ordered []ast.Stmt, cycle ast.Stmt) {
	waits, neededBy := make([]int, len(statements)), make([][]int, len(statements))
	var ready []int // sorted
	for i := range statements {
		for _, j := range needs(i) {
			waits[i], neededBy[j] = waits[i]+1, append(neededBy[j], i)
		}
		if waits[i] == 0 {
			ready = append(ready, i)
		}
	}
	for earliest := 0; len(ordered) < len(statements); {
		if len(ready) == 0 {
			earliest += slices.IndexFunc(waits[earliest:], func(n int) bool { return n > 0 })
			ready, waits[earliest], cycle = []int{earliest}, 0, statements[earliest]
		}
		next := ready[0]
		ordered, ready = append(ordered, statements[next]), ready[1:]
		for _, i := range neededBy[next] {
			waits[i]--
			if waits[i] == 0 {
				at, _ := slices.BinarySearch(ready, i)
				ready = slices.Insert(ready, at, i)
			}
		}
	}
	return ordered, cycle
}

// reachedFrom finds what a statement refers to, directly or through the cell's functions and methods.
func (c *checker) reachedFrom(stmt ast.Stmt, bodies map[types.Object]ast.Node) map[types.Object]bool {
	reached := map[types.Object]bool{}
	for queue := []ast.Node{stmt}; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			name, _ := n.(*ast.Ident)
			obj := c.Info.Uses[name]
			if fn, ok := obj.(*types.Func); ok {
				obj = fn.Origin()
			}
			if obj == nil || reached[obj] {
				continue
			}
			reached[obj] = true
			if body := bodies[obj]; body != nil {
				queue = append(queue, body)
			}
		}
	}
	return reached
}
