package shell

import (
	"context"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/interp/godoc"
)

func (sh *Shell) doc(_ context.Context, name string) error {
	name = strings.TrimSuffix(name, "()")
	qualifier, member := "", name
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		qualifier, member = name[:dot], name[dot+1:]
	}
	known := api.Package().Scope().Names()
	for _, value := range sh.session.Names() {
		known = append(known, value.Name)
		if value.Name == name {
			sh.out.say("%s", describeValue(sh.out, value))
			if !strings.HasPrefix(value.Type, "type ") {
				sh.listMembers(name)
			}
			return nil
		}
	}
	if pkg := sh.session.Package(qualifier); pkg == api.Aggregates() && pkg.Scope().Lookup(member) != nil {
		member = name
	} else if pkg != nil {
		return sh.docOfMember(pkg, member)
	}
	if pkg := sh.session.Package(name); pkg != nil {
		sh.out.say("package %s", abi.Unmark(pkg.Path()))
		sh.sayComment(pkg, "")
		sh.out.say("%s", termtext.Fill(strings.Join(exportedNames(pkg), " "), sh.out.width()))
		return nil
	}
	if types.Universe.Lookup(name) != nil {
		sh.out.say("%s is part of Go\n  https://pkg.go.dev/builtin#%[1]s", name)
		return nil
	}
	signature, doc, ok := api.Doc(member)
	if !ok {
		return unknownName(member, slices.DeleteFunc(known, func(name string) bool {
			return api.Package().Scope().Lookup(name) != nil && api.Lookup(name) == nil
		}))
	}
	sh.out.say("%s", sh.out.fold(sh.out.Highlight(signature)))
	sh.sayParagraphs(doc)
	if example := exampleOf(sh.options.Reference, member); example != "" {
		sh.out.say("\n  %s", strings.ReplaceAll(example, "\n", "\n  "))
	}
	return nil
}

func (sh *Shell) sayParagraphs(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if !strings.HasPrefix(paragraph, "\t") {
			paragraph = termtext.Fill(paragraph, max(sh.out.width()-2, 0))
		}
		sh.out.say("  %s", strings.ReplaceAll(paragraph, "\n", "\n  "))
	}
}

// sayComment prints what the source of an imported package says of a name, or of the package if name is empty.
func (sh *Shell) sayComment(pkg *types.Package, name string) {
	if dir := sh.session.SourceDir(pkg); dir != "" {
		if entry, _ := godoc.Find(dir, "", name); entry.Doc != "" {
			sh.sayParagraphs(termtext.EscapeLines(entry.Doc))
		}
	}
}

// exampleOf finds the transcript in the reference's section on a name.
func exampleOf(reference, name string) string {
	_, section, _ := strings.Cut(reference, "\n### "+name+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	_, example, _ := strings.Cut(section, "\n\n```\n")
	example, _, _ = strings.Cut(example, "\n```")
	return example
}

// listMembers lists what completion would offer after a variable and a dot.
func (sh *Shell) listMembers(variable string) {
	var names []string
	_, candidates := complete.Code(sh.session, variable+".")
	for _, candidate := range candidates {
		names = append(names, strings.TrimSuffix(candidate.Text, "("))
	}
	sh.listWords("after a dot", names)
}

func (sh *Shell) listWords(label string, words []string) {
	if len(words) > 0 {
		sh.out.say("%s", sh.out.fold("  "+label+": "+strings.Join(words, " ")))
	}
}

// describeType leaves out the fields that only their package can use.
func (sh *Shell) describeType(named *types.Named) {
	var fields, methods []string
	heading := "type " + types.TypeString(named, (*types.Package).Name)
	if structure, ok := named.Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			if field.Exported() {
				fields = append(fields, field.Name())
			}
		}
	} else {
		heading = types.ObjectString(named.Obj(), (*types.Package).Name)
	}
	for method := range named.Methods() {
		if method.Exported() {
			methods = append(methods, method.Name())
		}
	}
	sh.out.say("%s", sh.out.Highlight(heading))
	sh.listWords("fields", fields)
	sh.listWords("methods", slices.Sorted(slices.Values(methods)))
}

func (sh *Shell) docOfMember(pkg *types.Package, name string) error {
	member := pkg.Scope().Lookup(name)
	if member == nil || !member.Exported() {
		return unknownName(name, exportedNames(pkg))
	}
	if named, ok := member.Type().(*types.Named); ok && named.Obj() == member {
		sh.describeType(named)
	} else {
		sh.out.say("%s", sh.out.Highlight(types.ObjectString(member, (*types.Package).Name)))
	}
	sh.sayComment(pkg, name)
	if sh.session.SourceDir(pkg) == "" {
		sh.out.say("  https://pkg.go.dev/%s#%s", pkg.Path(), name)
	}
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
