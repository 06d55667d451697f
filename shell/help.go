package shell

import (
	"context"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/api"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/interp/hint"
	"github.com/ferro/ferro/shell/display"
)

const introduction = `Type Go. Lambdas are short, Tab completes, and Ctrl-R searches the history:
  words := sc.TextFile("README.md").FlatMap(strings.Fields)
  words.Map(w => KV(w, 1)).ReduceByKey((a, b) => a + b).Show()`

func (sh *Shell) help(ctx context.Context, name string) error {
	if name != "" {
		c, err := findCommand(strings.TrimPrefix(name, ":"))
		if err != nil && api.Lookup(name) != nil {
			return sh.doc(ctx, name)
		}
		if err == nil {
			sh.out.say("%s\n  %s", c.synopsis(), c.summary)
		}
		return err
	}
	sh.out.say("%s", introduction)
	for _, group := range commandGroups() {
		table := display.NewTable()
		for _, c := range group.commands {
			table.Add(c.synopsis(), c.summary)
		}
		sh.out.say("\n%s\n%s", sh.out.Paint(display.Strong, group.title), table.Render(0, false))
	}
	sh.out.say("\nAny prefix that only one command has will do, such as :q.")
	return nil
}

func (sh *Shell) doc(_ context.Context, name string) error {
	name = strings.TrimSuffix(name, "()")
	qualifier, member := "", name
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		qualifier, member = name[:dot], name[dot+1:]
	}
	known := api.Package().Scope().Names()
	for _, value := range sh.session.Names() {
		if known = append(known, value.Name); value.Name == name {
			sh.out.say("%s", describeValue(sh.out, value))
			return nil
		}
	}
	if pkg := complete.Package(sh.session, qualifier); pkg != nil {
		return sh.docOfMember(pkg, member)
	}
	if pkg := complete.Package(sh.session, name); pkg != nil {
		sh.out.say("package %s\n%s", pkg.Path(), display.Fill(strings.Join(exportedNames(pkg), " "), sh.out.width()))
		return nil
	}
	if name == "sc" {
		member = "Context"
	}
	signature, doc, ok := api.Doc(member)
	if !ok {
		return unknownName(member, slices.DeleteFunc(known, func(name string) bool {
			return api.Package().Scope().Lookup(name) != nil && api.Lookup(name) == nil
		}))
	}
	sh.out.say("%s", sh.out.Highlight(signature))
	for paragraph := range strings.SplitSeq(doc, "\n\n") {
		if !strings.HasPrefix(paragraph, "\t") {
			paragraph = display.Fill(paragraph, max(sh.out.width()-2, 0))
		}
		sh.out.say("  %s", strings.ReplaceAll(paragraph, "\n", "\n  "))
	}
	return nil
}

func (sh *Shell) docOfMember(pkg *types.Package, name string) error {
	member := pkg.Scope().Lookup(name)
	if member == nil || !member.Exported() {
		return unknownName(name, exportedNames(pkg))
	}
	sh.out.say("%s", sh.out.Highlight(types.ObjectString(member, (*types.Package).Name)))
	sh.out.say("  https://pkg.go.dev/%s#%s", pkg.Path(), name)
	return nil
}

func exportedNames(pkg *types.Package) []string {
	return slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !pkg.Scope().Lookup(name).Exported() })
}

func unknownName(name string, known []string) error {
	if nearest := hint.Nearest(name, known); nearest != "" {
		return fmt.Errorf("nothing is called %s; did you mean %s?", name, nearest)
	}
	return fmt.Errorf("nothing is called %s", name)
}

func (sh *Shell) typeOf(_ context.Context, expr string) error {
	name, err := sh.session.TypeOf(expr)
	if err == nil {
		sh.out.say("%s", sh.out.Paint(display.Type, name))
	}
	return err
}

func (sh *Shell) listNames(context.Context, string) error {
	table := display.NewTable()
	for _, value := range sh.session.Names() {
		if value.Name != "sc" && value.Name != "args" {
			table.Add(value.Name, value.Type)
		}
	}
	sh.out.table(table, "nothing has been declared")
	return nil
}

func (sh *Shell) listImports(context.Context, string) error {
	imports := sh.session.Imports()
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		sh.out.say("import %s %q", name, imports[name])
	}
	automatic := strings.Join(slices.Sorted(maps.Values(api.AutoImports())), " ")
	sh.out.say("%s", display.Fill("in scope with no import: "+automatic, sh.out.width()))
	return nil
}
